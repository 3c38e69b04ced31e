import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue } from "bullmq";
import type { Control } from "../../control.js";
import { abortable } from "../abortable.js";
import { WORKER_ENTRY } from "../handler.js";
import { allThreadsEnded } from "../thread.js";
import { parseQueueAddress } from "./address.js";
import { type Announcement, announcementSchema, KEYS, type Status, statusSchema, TICK_MS } from "./protocol.js";
import { newId, Roster } from "./roster.js";
import { Server } from "./server.js";
import { Shift } from "./shift.js";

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

export async function serveQueue(options: WorkerOptions, entry = WORKER_ENTRY): Promise<void> {
  const server = await Server.connect(parseQueueAddress(options.queue), options);
  await new QueueWorker(server, entry, options).serve();
}

class QueueWorker {
  readonly #id = newId();
  readonly #name = `${hostname()}:${process.pid}`;
  readonly #runs;
  readonly #workers;
  readonly #refusals = new Map<string, { reason: string; time: number }>();
  readonly #stop = new AbortController();
  #shift: Shift | undefined;
  /** The last shift, until its memory is free. */
  #leaving: Promise<unknown> | undefined;
  #neededAt = 0;
  #wantedAt = Date.now();

  constructor(
    private readonly server: Server,
    private readonly entry: URL,
    private readonly options: WorkerOptions,
  ) {
    this.#runs = new Roster(server.redis, KEYS.runs, announcementSchema);
    this.#workers = new Roster(server.redis, KEYS.workers, statusSchema);
  }

  async serve(): Promise<void> {
    const { onProgress, idleSeconds = Number.POSITIVE_INFINITY } = this.options;
    onProgress?.({ type: "notice", message: `Worker ${this.#name} is serving ${this.server.address.label}.` });
    // On a timer of its own, because a step waits for as long as the server is away.
    const idleWatch = setInterval(
      () => Date.now() - this.#wantedAt > 1000 * idleSeconds && this.#stop.abort(),
      TICK_MS,
    );
    const signal = AbortSignal.any([this.#stop.signal, this.options.signal ?? this.#stop.signal]);
    for (let tick = 0; !signal.aborted; tick++) {
      await abortable(this.#step(tick, signal), signal).catch((error) => {
        if (!signal.aborted) onProgress?.({ type: "warning", message: this.server.explain(error).message });
      });
      await sleep(TICK_MS, null, { signal }).catch(() => {});
    }
    clearInterval(idleWatch);
    await Promise.all([this.#shift?.close(), this.server.briefly(this.#workers.leave(this.#id))]);
    this.server.close();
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
    if (!this.#shift?.fault) return;
    const { queue, fault: reason } = this.#shift;
    for (const [id, run] of runs) if (run.queue === queue) this.#refusals.set(id, { reason, time: Date.now() });
    this.options.onProgress?.({ type: "notice", message: `Refusing a run. ${reason}` });
    this.#leave();
  }

  /** Stays with the loaded model while that is needed, and otherwise takes the oldest run that waits. */
  #choose(runs: Announcement[]): void {
    if (runs.length > 0) this.#wantedAt = Date.now();
    const current = runs.filter((run) => run.queue === this.#shift?.queue);
    if (current.some((run) => run.busy)) this.#neededAt = Date.now();
    if (current.length > 0 && Date.now() - this.#neededAt < LOYALTY_MS) return;
    const next = runs.find((run) => run.busy);
    if (!next) return;
    if (this.#shift) this.#leave();
    else if (!this.#leaving) this.#shift = new Shift(this.server, next, this.entry, this.options);
  }

  #leave(): void {
    const left = this.#shift!.close().then(allThreadsEnded, allThreadsEnded);
    this.#shift = undefined;
    this.#leaving = left.then(() => (this.#leaving = undefined));
  }

  #status(): Status {
    const { queue = null, seats = 0, loading = null } = this.#shift ?? {};
    const refusals = Object.fromEntries([...this.#refusals].map(([id, { reason }]) => [id, reason]));
    return { name: this.#name, queue, seats, loading, refusals };
  }

  /** Removes the queues of runs that ended or were killed, and the users' texts in them. */
  async #sweep(): Promise<void> {
    const { redis, bullOptions } = this.server;
    for (const name of await redis.smembers(KEYS.queues)) {
      if (await redis.exists(KEYS.keep(name))) continue;
      const queue = new Queue(name, bullOptions).on("error", () => {});
      await queue.obliterate({ force: true }).finally(() => queue.close());
      await redis.srem(KEYS.queues, name);
    }
  }
}
