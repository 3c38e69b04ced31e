import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue } from "bullmq";
import { z } from "zod";
import { CONTROL_OPTIONS, type Control, checkOptions, checkValue } from "../../options.js";
import { abortable, WORKER_ENTRY } from "../handler.js";
import { allThreadsEnded } from "../threads/pool.js";
import { parseQueueAddress } from "./address.js";
import { RedisConnection } from "./connection.js";
import { QueueConsumer } from "./consumer.js";
import {
  type Announcement,
  announcementSchema,
  KEYS,
  newId,
  Presence,
  type Status,
  statusSchema,
  TICK_MS,
} from "./protocol.js";

export interface WorkerOptions extends Control {
  /** A `redis://` or `rediss://` URL. */
  queue: string;
  /** Return after this many seconds without a run to serve. Default: never. */
  idleSeconds?: number;
}

/** A run that pauses between two steps keeps its workers for this long, since loading another model is costly. */
const LOYALTY_MS = 5000;
/** The cause of a refusal may pass, as a hub's bad minute does. */
const RECONSIDER_MS = 120_000;
const SWEEP_TICKS = 60_000 / TICK_MS;

export async function runWorker(options: WorkerOptions, entry = WORKER_ENTRY): Promise<void> {
  checkOptions({ ...CONTROL_OPTIONS, queue: z.string(), idleSeconds: z.number().nonnegative() }, options);
  checkValue("queue", z.string(), options.queue);
  const connection = await RedisConnection.connect(parseQueueAddress(options.queue), options);
  await new QueueWorker(connection, entry, options).serve();
}

class QueueWorker {
  readonly #id = newId();
  readonly #name = `${hostname()}:${process.pid}`;
  readonly #runs;
  readonly #workers;
  readonly #refusals = new Map<string, { reason: string; time: number }>();
  readonly #stop = new AbortController();
  #consumer: QueueConsumer | undefined;
  /** The last consumer, until its memory is free. */
  #leaving: Promise<unknown> | undefined;
  #neededAt = 0;
  #wantedAt = Date.now();

  constructor(
    private readonly connection: RedisConnection,
    private readonly entry: URL,
    private readonly options: WorkerOptions,
  ) {
    this.#runs = new Presence(connection.redis, KEYS.runs, announcementSchema);
    this.#workers = new Presence(connection.redis, KEYS.workers, statusSchema);
  }

  async serve(): Promise<void> {
    const { onProgress, idleSeconds = Number.POSITIVE_INFINITY } = this.options;
    // On a timer of its own, because a step waits for as long as the server is away.
    const idleWatch = setInterval(
      () => Date.now() - this.#wantedAt > 1000 * idleSeconds && this.#stop.abort(),
      TICK_MS,
    );
    const signal = AbortSignal.any([this.#stop.signal, this.options.signal ?? this.#stop.signal]);
    for (let tick = 0; !signal.aborted; tick++) {
      await abortable(this.#step(tick, signal), signal).catch((error) => {
        if (!signal.aborted) onProgress?.({ type: "warning", message: this.connection.explain(error).message });
      });
      // Only now can a run see it, so only now is it safe to stop another worker.
      if (tick === 0)
        onProgress?.({ type: "notice", message: `Worker ${this.#name} is serving ${this.connection.address.label}.` });
      await sleep(TICK_MS, null, { signal }).catch(() => {});
    }
    clearInterval(idleWatch);
    await Promise.all([this.#consumer?.close(), this.connection.briefly(this.#workers.leave(this.#id))]);
    this.connection.close();
  }

  async #step(tick: number, signal: AbortSignal): Promise<void> {
    const runs = await this.#runs.list();
    signal.throwIfAborted();
    this.#noteRefusals(runs);
    this.#choose([...runs].flatMap(([id, run]) => (this.#refusals.has(id) ? [] : run)));
    await this.#workers.renew(this.#id, this.#status());
    if (tick % SWEEP_TICKS === 0) await this.#sweep();
  }

  #noteRefusals(runs: Map<string, Announcement>): void {
    for (const [id, { time }] of this.#refusals) if (Date.now() - time > RECONSIDER_MS) this.#refusals.delete(id);
    if (!this.#consumer?.fault) return;
    const { queue, fault: reason } = this.#consumer;
    for (const [id, run] of runs) if (run.queue === queue) this.#refusals.set(id, { reason, time: Date.now() });
    this.options.onProgress?.({ type: "notice", message: `Refusing a run. ${reason}` });
    this.#leave();
  }

  /** Stays with the loaded model while that is needed, and otherwise takes the oldest run that waits. */
  #choose(runs: Announcement[]): void {
    if (runs.length > 0) this.#wantedAt = Date.now();
    const current = runs.filter((run) => run.queue === this.#consumer?.queue);
    if (current.some((run) => run.busy)) this.#neededAt = Date.now();
    if (current.length > 0 && Date.now() - this.#neededAt < LOYALTY_MS) return;
    const next = runs.find((run) => run.busy);
    if (!next) return;
    if (this.#consumer) this.#leave();
    else if (!this.#leaving) this.#consumer = new QueueConsumer(this.connection, next, this.entry, this.options);
  }

  #leave(): void {
    const left = this.#consumer!.close().then(allThreadsEnded, allThreadsEnded);
    this.#consumer = undefined;
    this.#leaving = left.then(() => (this.#leaving = undefined));
  }

  #status(): Status {
    const { queue = null, concurrency = 0, staged = false, loading = null } = this.#consumer ?? {};
    const refusals = Object.fromEntries([...this.#refusals].map(([id, { reason }]) => [id, reason]));
    return { name: this.#name, queue, seats: concurrency, staged, loading, refusals };
  }

  /** Removes the queues of runs that ended or were killed, and the users' texts in them. */
  async #sweep(): Promise<void> {
    const { redis, bullOptions } = this.connection;
    for (const name of await redis.smembers(KEYS.queues)) {
      if (await redis.exists(KEYS.keep(name))) continue;
      const queue = new Queue(name, bullOptions).on("error", () => {});
      await queue.obliterate({ force: true }).finally(() => queue.close());
      await redis.srem(KEYS.queues, name);
    }
  }
}
