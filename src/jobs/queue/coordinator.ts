import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { LingrankError } from "../../errors.js";
import type { Control, RunOptions } from "../../options.js";
import { buildId } from "../../store/code-hash.js";
import { contentHash } from "../../store/content-hash.js";
import { abortable, type Backend } from "../handler.js";
import type { QueueAddress } from "./address.js";
import { RedisConnection } from "./connection.js";
import { Dispatcher } from "./dispatcher.js";
import {
  type Assignment,
  announcementSchema,
  KEEP_SECONDS,
  KEYS,
  newId,
  Presence,
  type Status,
  statusSchema,
  TICK_MS,
} from "./protocol.js";

const RECONCILE_TICKS = 4;
const KEEP_AFTER_CLOSE_SECONDS = 60;

export async function openQueue(address: QueueAddress, assignment: Assignment, options: RunOptions): Promise<Backend> {
  return new Coordinator(await RedisConnection.connect(address, options), assignment, options);
}

/** The side of a queue that hands out work. */
class Coordinator implements Backend {
  readonly #id = newId();
  readonly #queue: string;
  readonly #runs;
  readonly #monitor: WorkerMonitor;
  readonly #dispatcher: Dispatcher;
  readonly #started: Promise<void>;
  readonly #stop = new AbortController();
  readonly #onAbort = () => this.#stop.abort(this.options.signal?.reason);
  readonly #watchdog = setInterval(() => this.#countSilence(), 1000);
  #silentSeconds = 0;
  #awaitingWorkers = 0;
  #scoring = false;

  constructor(
    private readonly connection: RedisConnection,
    private readonly assignment: Assignment,
    private readonly options: RunOptions,
  ) {
    this.#queue = contentHash([buildId(), assignment]);
    this.#runs = new Presence(connection.redis, KEYS.runs, announcementSchema);
    this.#monitor = new WorkerMonitor(
      { id: this.#id, queue: this.#queue, address: connection.address.label },
      options.onProgress,
    );
    this.#dispatcher = new Dispatcher(connection, this.#queue, options.cache === false ? this.#id : "");
    setMaxListeners(0, this.#stop.signal);
    options.signal?.addEventListener("abort", this.#onAbort);
    this.#started = this.#dispatcher.start().catch((error) => this.#stop.abort(connection.explain(error)));
    this.#started.then(() => this.#keepInTouch()).catch((error) => this.#stop.abort(connection.explain(error)));
  }

  concurrency(): number {
    return this.#monitor.concurrency;
  }

  isStaged(): boolean {
    return this.#monitor.staged;
  }

  /** Waits for the first worker. The others join as they can. */
  async ready(): Promise<void> {
    this.#awaitingWorkers++;
    try {
      while (this.concurrency() === 0) await abortable(sleep(TICK_MS / 5), this.#stop.signal);
    } finally {
      this.#awaitingWorkers--;
    }
  }

  async run(work: unknown): Promise<unknown> {
    await abortable(this.#started, this.#stop.signal);
    this.#scoring = this.assignment.action === "run" && this.concurrency() > 0;
    return abortable(this.#dispatcher.run(work), this.#stop.signal);
  }

  async close(): Promise<void> {
    this.#stop.abort(new Error("The runner is closed."));
    this.options.signal?.removeEventListener("abort", this.#onAbort);
    clearInterval(this.#watchdog);
    const { redis } = this.connection;
    const farewell = [this.#runs.leave(this.#id), redis.expire(KEYS.keep(this.#queue), KEEP_AFTER_CLOSE_SECONDS)];
    await Promise.all([this.connection.briefly(Promise.all(farewell)), this.#dispatcher.close()]);
    this.connection.close();
  }

  async #keepInTouch(): Promise<void> {
    const { redis } = this.connection;
    const { signal } = this.#stop;
    const workers = new Presence(redis, KEYS.workers, statusSchema);
    for (let tick = 0; !signal.aborted; tick++) {
      const busy = tick === 0 || this.#dispatcher.pending + this.#awaitingWorkers > 0;
      const [statuses] = await Promise.all([
        workers.list(),
        this.#runs.renew(this.#id, { version: buildId(), queue: this.#queue, assignment: this.assignment, busy }),
        redis.set(KEYS.keep(this.#queue), "", "EX", KEEP_SECONDS),
        redis.sadd(KEYS.queues, this.#queue),
      ]);
      this.#silentSeconds = 0;
      signal.throwIfAborted();
      this.#monitor.update([...statuses.values()], { busy, scoring: this.#scoring });
      if (tick % RECONCILE_TICKS === 0) await this.#dispatcher.reconcile();
      await sleep(TICK_MS, null, { signal });
    }
  }

  /** Counts timer calls, not time, so that a suspended or blocked process does not blame the server. */
  #countSilence(): void {
    const patience = Number(process.env.LINGRANK_QUEUE_PATIENCE) || 120;
    if (++this.#silentSeconds <= patience) return;
    const silence = `The queue at ${this.connection.address.label} has not answered for ${patience} s.`;
    this.#stop.abort(new LingrankError("queue", `${silence} Finished work is kept: run the same command again.`));
  }
}

/** Workers take a moment to notice a run, or to come back after the server has restarted. */
const QUIET_TICKS = 2000 / TICK_MS;

/** One run's view of the workers. It tells the user why the run waits, and ends a run that none of them will serve. */
export class WorkerMonitor {
  concurrency = 0;
  staged = false;
  readonly #refusers = new Set<string>();
  #waiting = { reason: "", ticks: 0 };

  constructor(
    private readonly run: { id: string; queue: string; address: string },
    private readonly onProgress: Control["onProgress"],
  ) {}

  /** While a run is `scoring`, its own progress is shown rather than that of a worker still loading. */
  update(workers: Status[], { busy, scoring }: { busy: boolean; scoring: boolean }): void {
    const joined = workers.filter((worker) => worker.queue === this.run.queue);
    this.concurrency = joined.reduce((sum, worker) => sum + worker.seats, 0);
    this.staged = joined.some((worker) => worker.staged);
    if (!busy) return;
    this.#reportRefusals(workers);
    this.#reportWait(joined.length > 0 ? "" : this.#whyNobodyJoined(workers));

    const loader = joined.find((worker) => worker.loading);
    if (loader?.loading && !scoring) {
      this.onProgress?.({ type: "progress", ...loader.loading, label: `${loader.loading.label} on ${loader.name}` });
    }
  }

  #reportRefusals(workers: Status[]): void {
    const refusing = workers.filter((worker) => worker.refusals[this.run.id]);
    const reasonOf = (worker: Status) => `${worker.name}: ${worker.refusals[this.run.id]}`;
    if (refusing.length > 0 && refusing.length === workers.length) {
      const distinct = new Map(refusing.map((worker) => [worker.refusals[this.run.id], reasonOf(worker)]));
      const reasons = [...distinct.values()].join("\n  ");
      throw new LingrankError("queue", `No worker on ${this.run.address} can do this work.\n  ${reasons}`);
    }
    for (const worker of refusing.filter(({ name }) => !this.#refusers.has(name))) {
      this.#refusers.add(worker.name);
      this.onProgress?.({ type: "warning", message: `A worker refuses this run. ${reasonOf(worker)}` });
    }
  }

  #whyNobodyJoined(workers: Status[]): string {
    const { address } = this.run;
    if (workers.length > 0) return `The workers on ${address} are busy with other runs. Waiting for one.`;
    return `No workers are serving ${address}. Waiting; start one with: lingrank worker --queue ${address}`;
  }

  #reportWait(reason: string): void {
    if (reason !== this.#waiting.reason) this.#waiting = { reason, ticks: 0 };
    if (reason && ++this.#waiting.ticks === QUIET_TICKS) this.onProgress?.({ type: "notice", message: reason });
  }
}
