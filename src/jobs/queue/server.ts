import { once } from "node:events";
import { Redis } from "ioredis";
import type { Control } from "../../control.js";
import { LingrankError } from "../../errors.js";
import { errorCode } from "../../store/disk.js";
import { abortable } from "../abortable.js";
import type { QueueAddress } from "./address.js";

const CONNECT_MS = 10_000;
const RECONNECT_MS = 500;
const FAREWELL_MS = 2000;

/** A connection to Redis or Valkey. Once made, it is made again whenever it drops, and commands wait for that. */
export class Server {
  readonly redis: Redis;
  readonly #connections: Redis[] = [];
  #closed = false;

  private constructor(readonly address: QueueAddress) {
    this.redis = this.newConnection();
    // BullMQ revives its own connection if that is closed while the server is away, and the process then never ends.
    this.redis.duplicate = (() => this.newConnection()) as Redis["duplicate"];
  }

  static async connect(address: QueueAddress, { signal, onProgress }: Control): Promise<Server> {
    const server = new Server(address);
    const { redis } = server;
    try {
      await abortable(once(redis, "ready", { signal: AbortSignal.timeout(CONNECT_MS) }), signal);
    } catch (error) {
      server.close();
      signal?.throwIfAborted();
      throw server.#cannotConnect(error);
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
    return server;
  }

  newConnection(): Redis {
    const connection = new Redis({
      ...this.address.options,
      maxRetriesPerRequest: null,
      retryStrategy: () => (this.#closed ? null : RECONNECT_MS),
      keepAlive: 10_000,
      disconnectTimeout: 100,
    });
    this.#connections.push(connection);
    // A failure shows as the first connection's error, or later as a lost connection.
    return connection
      .on("error", () => {})
      .on("ready", () => this.#closed && connection.disconnect())
      .setMaxListeners(Number.POSITIVE_INFINITY);
  }

  close(): void {
    this.#closed = true;
    for (const connection of this.#connections) connection.disconnect();
  }

  /** The options of every BullMQ queue and worker. Its version check is off because it prints. */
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
