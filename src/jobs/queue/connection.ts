import { once } from "node:events";
import { Redis } from "ioredis";
import { errorCode, LingrankError } from "../../errors.js";
import type { Control } from "../../options.js";
import { abortable } from "../handler.js";
import type { QueueAddress } from "./address.js";
import { checkServer } from "./server-check.js";

const CONNECT_MS = 10_000;
const RECONNECT_MS = 500;
const FAREWELL_MS = 2000;

/** A connection to Redis or Valkey. Once made, it is made again whenever it drops, and commands wait for that. */
export class RedisConnection {
  readonly redis: Redis;
  readonly #clients: Redis[] = [];
  #closed = false;

  private constructor(readonly address: QueueAddress) {
    this.redis = this.newClient();
    // BullMQ revives its own connection if that is closed while the server is away, and the process then never ends.
    this.redis.duplicate = (() => this.newClient()) as Redis["duplicate"];
  }

  static async connect(address: QueueAddress, { signal, onProgress }: Control): Promise<RedisConnection> {
    const client = new RedisConnection(address);
    const { redis } = client;
    const patience = AbortSignal.timeout(CONNECT_MS);
    try {
      await abortable(once(redis, "ready", { signal: patience }), signal);
      // A server may forbid the command.
      const info = abortable(redis.info(), patience).catch(() => "");
      checkServer(await abortable(info, signal), address.label, { onProgress });
    } catch (error) {
      client.close();
      signal?.throwIfAborted();
      throw error instanceof LingrankError ? error : client.#cannotConnect(error);
    }
    let lost = false;
    redis.on("reconnecting", () => {
      if (!lost) onProgress?.({ type: "notice", message: `Lost the connection to ${address.label}; trying again.` });
      lost = true;
    });
    redis.on("ready", () => {
      onProgress?.({ type: "notice", message: `Connected to ${address.label} again.` });
      lost = false;
    });
    return client;
  }

  newClient(): Redis {
    const client = new Redis({
      ...this.address.options,
      maxRetriesPerRequest: null,
      retryStrategy: () => (this.#closed ? null : RECONNECT_MS),
      keepAlive: 10_000,
      disconnectTimeout: 100,
    });
    this.#clients.push(client);
    // A failure shows as the first connection's error, or later as a lost connection.
    return client
      .on("error", () => {})
      .on("ready", () => this.#closed && client.disconnect())
      .setMaxListeners(Number.POSITIVE_INFINITY);
  }

  close(): void {
    this.#closed = true;
    for (const client of this.#clients) client.disconnect();
  }

  /** The options of every BullMQ queue and worker. Its own check of the server prints, so `checkServer` replaces it. */
  get bullOptions() {
    return { connection: this.redis, prefix: "lingrank", skipVersionCheck: true };
  }

  /** The client's own errors hold the command that failed, and with it the password, so they never go further. */
  explain(error: unknown): LingrankError {
    if (error instanceof LingrankError) return error;
    return new LingrankError("queue", `The queue at ${this.address.label} failed: ${this.#describe(error)}`);
  }

  /** Gives last commands a moment to get through. They only tidy up, so a server that is gone is not waited for. */
  async briefly(commands: Promise<unknown>): Promise<void> {
    const patience = this.redis.status === "ready" ? AbortSignal.timeout(FAREWELL_MS) : AbortSignal.abort();
    await abortable(commands, patience).catch(() => {});
  }

  #cannotConnect(error: unknown): LingrankError {
    const reason = errorCode(error) === "ABORT_ERR" ? "no answer" : this.#describe(error);
    let advice = "Check that the server runs, and that the URL starts with rediss:// only if it uses TLS.";
    if (/NOAUTH|WRONGPASS/.test(reason)) advice = "Give its password in the URL or in LINGRANK_QUEUE_PASSWORD.";
    if (/certificate/i.test(reason)) advice = "To trust a private authority, set NODE_EXTRA_CA_CERTS to its file.";
    return new LingrankError("queue", `Cannot use the queue at ${this.address.label} (${reason}). ${advice}`);
  }

  #describe(error: unknown): string {
    const text = (error instanceof Error && error.message) || errorCode(error) || String(error);
    const { password } = this.address.options;
    return password ? text.replaceAll(password, "***") : text;
  }
}
