import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { LingrankError } from "../../errors.js";
import type { RunOptions } from "../../run-options.js";
import { contentHash } from "../../store/content-hash.js";
import { VERSION } from "../../version.js";
import { abortable } from "../abortable.js";
import type { Backend } from "../backend.js";
import type { QueueAddress } from "./address.js";
import { Dispatcher } from "./dispatcher.js";
import { Fleet } from "./fleet.js";
import { type Assignment, announcementSchema, KEEP_SECONDS, KEYS, statusSchema, TICK_MS } from "./protocol.js";
import { newId, Roster } from "./roster.js";
import { Server } from "./server.js";

const RECONCILE_TICKS = 4;
const KEEP_AFTER_CLOSE_SECONDS = 60;

export async function openQueue(address: QueueAddress, assignment: Assignment, options: RunOptions): Promise<Backend> {
  return new Coordinator(await Server.connect(address, options), assignment, options);
}

/** The side of a queue that hands out work. */
class Coordinator implements Backend {
  readonly #id = newId();
  readonly #queue: string;
  readonly #runs;
  readonly #fleet: Fleet;
  readonly #dispatcher: Dispatcher;
  readonly #started: Promise<void>;
  readonly #stop = new AbortController();
  readonly #onAbort = () => this.#stop.abort(this.options.signal?.reason);
  readonly #watchdog = setInterval(() => this.#countSilence(), 1000);
  #silentSeconds = 0;
  #awaitingWorkers = 0;
  #scoring = false;

  constructor(
    private readonly server: Server,
    private readonly assignment: Assignment,
    private readonly options: RunOptions,
  ) {
    this.#queue = contentHash([VERSION, assignment]);
    this.#runs = new Roster(server.redis, KEYS.runs, announcementSchema);
    this.#fleet = new Fleet({ id: this.#id, queue: this.#queue, address: server.address.label }, options.onProgress);
    this.#dispatcher = new Dispatcher(server, this.#queue, options.cache === false ? this.#id : "");
    setMaxListeners(0, this.#stop.signal);
    options.signal?.addEventListener("abort", this.#onAbort);
    this.#started = this.#dispatcher.start().catch((error) => this.#stop.abort(server.explain(error)));
    this.#started.then(() => this.#keepInTouch()).catch((error) => this.#stop.abort(server.explain(error)));
  }

  seats(): number {
    return this.#fleet.seats;
  }

  /** Waits for the first worker. The others join as they can. */
  async ready(): Promise<void> {
    this.#awaitingWorkers++;
    try {
      while (this.seats() === 0) await abortable(sleep(TICK_MS / 5), this.#stop.signal);
    } finally {
      this.#awaitingWorkers--;
    }
  }

  async run(work: unknown): Promise<unknown> {
    await abortable(this.#started, this.#stop.signal);
    this.#scoring = this.assignment.action === "run" && this.seats() > 0;
    return abortable(this.#dispatcher.run(work), this.#stop.signal);
  }

  async close(): Promise<void> {
    this.#stop.abort(new Error("The runner is closed."));
    this.options.signal?.removeEventListener("abort", this.#onAbort);
    clearInterval(this.#watchdog);
    const { redis } = this.server;
    const farewell = [this.#runs.leave(this.#id), redis.expire(KEYS.keep(this.#queue), KEEP_AFTER_CLOSE_SECONDS)];
    await Promise.all([this.server.briefly(Promise.all(farewell)), this.#dispatcher.close()]);
    this.server.close();
  }

  async #keepInTouch(): Promise<void> {
    const { redis } = this.server;
    const { signal } = this.#stop;
    const workers = new Roster(redis, KEYS.workers, statusSchema);
    for (let tick = 0; !signal.aborted; tick++) {
      const busy = tick === 0 || this.#dispatcher.pending + this.#awaitingWorkers > 0;
      const [statuses] = await Promise.all([
        workers.list(),
        this.#runs.renew(this.#id, { version: VERSION, queue: this.#queue, assignment: this.assignment, busy }),
        redis.set(KEYS.keep(this.#queue), "", "EX", KEEP_SECONDS),
        redis.sadd(KEYS.queues, this.#queue),
      ]);
      this.#silentSeconds = 0;
      signal.throwIfAborted();
      this.#fleet.update([...statuses.values()], { busy, scoring: this.#scoring });
      if (tick % RECONCILE_TICKS === 0) await this.#dispatcher.reconcile();
      await sleep(TICK_MS, null, { signal });
    }
  }

  /** Counts timer calls, not time, so that a suspended or blocked process does not blame the server. */
  #countSilence(): void {
    const patience = Number(process.env.LINGRANK_QUEUE_PATIENCE) || 120;
    if (++this.#silentSeconds <= patience) return;
    const silence = `The queue at ${this.server.address.label} has not answered for ${patience} s.`;
    this.#stop.abort(new LingrankError("queue", `${silence} Finished work is kept: run the same command again.`));
  }
}
