import { setMaxListeners } from "node:events";
import { Worker } from "node:worker_threads";
import { LingrankError } from "../../errors.js";
import type { Control, ProgressEvent, RunOptions } from "../../options.js";
import { formatBytes } from "../../present/format.js";
import type { WorkerSlot } from "../../record/engine.js";
import { sum } from "../../stats/descriptive.js";
import { turnOffTelemetry } from "../../telemetry.js";
import {
  abortable,
  type Backend,
  type Failure,
  fromFailure,
  type Handler,
  type ModelTask,
  type Setup,
} from "../handler.js";

export async function openThreadPool(
  handler: Handler,
  setup: Setup<ModelTask>,
  control: Control,
  entry: URL,
): Promise<ThreadPool> {
  const slots = await handler.planWorkers(setup);
  const staged = slots.find(({ staged }) => staged);
  if (staged) {
    const advice = setup.engine.device === "cpu" ? " If more is to be had, set LINGRANK_MEMORY, in GiB." : "";
    const message = `${setup.model.name} does not fit in ${formatBytes(staged.memoryBytes)}, so it runs in stages, which is slower.${advice}`;
    control.onProgress?.({ type: "notice", message });
  }
  return new ThreadPool({ kind: handler.kind, setup, slots, entry }, control);
}

/** The first `count` slots, which share the cores of those that would stay empty. */
function fewerSlots(slots: WorkerSlot[], count: number): WorkerSlot[] {
  const cores = sum(slots.map(({ threads }) => threads));
  return slots.slice(0, count).map((slot, index) => ({ ...slot, threads: Math.floor((cores + index) / count) }));
}

/** One thread per slot, each started when there is work for it and then keeping its model loaded. */
class ThreadPool implements Backend {
  readonly #threads: Thread[] = [];
  readonly #loads: Promise<void>[] = [];
  readonly #idle: Thread[] = [];
  readonly #waiting: ((thread: Thread) => void)[] = [];
  readonly #stop = new AbortController();
  readonly #onAbort = () => this.#halt(this.control.signal?.reason);

  constructor(
    private readonly plan: { kind: string; setup: Setup<ModelTask>; slots: WorkerSlot[]; entry: URL },
    private readonly control: Control,
  ) {
    control.signal?.throwIfAborted();
    control.signal?.addEventListener("abort", this.#onAbort);
    setMaxListeners(0, this.#stop.signal);
  }

  concurrency(): number {
    return this.plan.slots.length;
  }

  isStaged(): boolean {
    return this.plan.slots.some(({ staged }) => staged);
  }

  async ready(units: number): Promise<void> {
    this.#stop.signal.throwIfAborted();
    if (this.#threads.length === 0 && units < this.concurrency()) this.plan.slots = fewerSlots(this.plan.slots, units);
    while (this.#threads.length < Math.min(units, this.concurrency())) this.#startThread();
    await abortable(Promise.all(this.#loads), this.#stop.signal);
    this.#stop.signal.throwIfAborted();
  }

  async run(work: unknown): Promise<unknown> {
    const { signal } = this.#stop;
    signal.throwIfAborted();
    if (this.#idle.length === 0 && this.#threads.length < this.concurrency()) this.#startThread();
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
    const { kind, setup, slots, entry } = this.plan;
    const slot = slots[this.#threads.length]!;
    const thread = new Thread(entry, this.control.onProgress);
    this.#threads.push(thread);
    const loading = thread.call({ action: "load", kind, setup, slot });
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

export const THREAD_MARK = "lingrank thread";

export type ThreadCall =
  | ({ action: "prepare"; kind: string; task: unknown } & Pick<RunOptions, "device" | "precision">)
  | { action: "load"; kind: string; setup: Setup<ModelTask>; slot: WorkerSlot }
  | { action: "run"; work: unknown };

export type ThreadReply = { result: unknown } | { failure: Failure } | { event: ProgressEvent };

const endings = new Set<Promise<unknown>>();

/** Waits for the threads that were asked to stop, and so for their models' memory. */
export function allThreadsEnded(): Promise<unknown> {
  return Promise.all(endings);
}

/** A worker thread that takes one call at a time. */
export class Thread {
  readonly #worker: Worker;
  readonly #exited: Promise<unknown>;
  #caller: { resolve(result: unknown): void; reject(error: unknown): void } | undefined;
  #ended: Error | undefined;
  #closing = false;

  constructor(entry: URL, onProgress: Control["onProgress"]) {
    turnOffTelemetry();
    // The caller's own flags, such as --input-type, could stop a thread from starting.
    this.#worker = new Worker(entry, { workerData: THREAD_MARK, execArgv: [] });
    this.#exited = new Promise((resolve) => this.#worker.once("exit", resolve));
    this.#worker.on("message", (reply: ThreadReply) => {
      if ("event" in reply) return this.#closing || onProgress?.(reply.event);
      // An idle thread does not keep the process alive.
      if (!this.#closing) this.#worker.unref();
      if ("failure" in reply) this.#caller?.reject(fromFailure(reply.failure));
      else this.#caller?.resolve(reply.result);
    });
    this.#worker.on("error", (error) => this.#end(error.message, error));
    this.#worker.on("exit", (code) => this.#end(`exit code ${code}`));
  }

  call(call: ThreadCall): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.#ended) throw this.#ended;
      this.#caller = { resolve, reject };
      this.#worker.postMessage(call);
      this.#worker.ref();
    });
  }

  /** Asks the thread to stop. Terminating it inside onnxruntime would crash the whole process. */
  async close(): Promise<void> {
    if (!this.#closing) this.#worker.postMessage("close");
    this.#closing = true;
    this.#worker.ref();
    endings.add(this.#exited);
    await this.#exited;
    endings.delete(this.#exited);
  }

  #end(reason: string, cause?: Error): void {
    this.#ended ??= new LingrankError("device", `A worker thread stopped (${reason}).`, { cause });
    this.#caller?.reject(this.#ended);
  }
}
