import { setMaxListeners } from "node:events";
import { availableParallelism, freemem } from "node:os";
import type { Control } from "../control.js";
import type { Seat } from "../record/engine.js";
import { sum } from "../stats/descriptive.js";
import { abortable } from "./abortable.js";
import type { Backend } from "./backend.js";
import type { Handler } from "./handler.js";
import { Thread } from "./thread.js";

export async function openThreadPool(
  handler: Handler,
  setup: unknown,
  control: Control,
  entry: URL,
): Promise<ThreadPool> {
  const seats = (await handler.crew?.(setup)) ?? [{ threads: availableParallelism(), gpu: 0, memoryBytes: freemem() }];
  return new ThreadPool({ kind: handler.kind, setup, seats, entry }, control);
}

/** The first `count` seats, which share the cores of those that would stay empty. */
function fewerSeats(seats: Seat[], count: number): Seat[] {
  const cores = sum(seats.map(({ threads }) => threads));
  return seats.slice(0, count).map((seat, index) => ({ ...seat, threads: Math.floor((cores + index) / count) }));
}

/** One thread per seat, each started when there is work for it and then keeping its model loaded. */
export class ThreadPool implements Backend {
  readonly #threads: Thread[] = [];
  readonly #loads: Promise<void>[] = [];
  readonly #idle: Thread[] = [];
  readonly #waiting: ((thread: Thread) => void)[] = [];
  readonly #stop = new AbortController();
  readonly #onAbort = () => this.#halt(this.control.signal?.reason);

  constructor(
    private readonly crew: { kind: string; setup: unknown; seats: Seat[]; entry: URL },
    private readonly control: Control,
  ) {
    control.signal?.throwIfAborted();
    control.signal?.addEventListener("abort", this.#onAbort);
    setMaxListeners(0, this.#stop.signal);
  }

  seats(): number {
    return this.crew.seats.length;
  }

  async ready(units: number): Promise<void> {
    this.#stop.signal.throwIfAborted();
    if (this.#threads.length === 0 && units < this.seats()) this.crew.seats = fewerSeats(this.crew.seats, units);
    while (this.#threads.length < Math.min(units, this.seats())) this.#startThread();
    await abortable(Promise.all(this.#loads), this.#stop.signal);
    this.#stop.signal.throwIfAborted();
  }

  async run(work: unknown): Promise<unknown> {
    const { signal } = this.#stop;
    signal.throwIfAborted();
    if (this.#idle.length === 0 && this.#threads.length < this.seats()) this.#startThread();
    const thread =
      this.#idle.pop() ?? (await abortable(new Promise<Thread>((take) => this.#waiting.push(take)), signal));
    try {
      return await abortable(thread.call({ action: "run", work }), signal);
    } finally {
      this.#release(thread);
    }
  }

  /** Waits until the models are freed, except after an abort: the threads then end once their step is done. */
  async close(): Promise<void> {
    const ended = this.#halt(new Error("The runner is closed."));
    this.control.signal?.removeEventListener("abort", this.#onAbort);
    await abortable(ended, this.control.signal).catch(() => {});
  }

  #startThread(): void {
    const { kind, setup, seats, entry } = this.crew;
    const seat = seats[this.#threads.length]!;
    const thread = new Thread(entry, this.control.onProgress);
    this.#threads.push(thread);
    const loading = thread.call({ action: "load", kind, setup, seat });
    this.#loads.push(
      loading.then(
        () => this.#release(thread),
        (error) => void this.#halt(error),
      ),
    );
  }

  #release(thread: Thread): void {
    const take = this.#waiting.shift();
    if (take) take(thread);
    else this.#idle.push(thread);
  }

  #halt(reason: unknown): Promise<unknown> {
    this.#stop.abort(reason);
    return Promise.all(this.#threads.map((thread) => thread.close()));
  }
}
