import { Worker } from "node:worker_threads";
import type { Control, ProgressEvent } from "../control.js";
import { LingrankError } from "../errors.js";
import type { Seat } from "../record/engine.js";
import type { RunOptions } from "../run-options.js";
import { turnOffTelemetry } from "../telemetry.js";
import { type Failure, fromFailure } from "./failure.js";

export const THREAD_MARK = "lingrank thread";

export type Call =
  | ({ action: "prepare"; kind: string; task: unknown } & Pick<RunOptions, "device" | "precision">)
  | { action: "load"; kind: string; setup: unknown; seat: Seat }
  | { action: "run"; work: unknown };

export type Reply = { result: unknown } | { failure: Failure } | { event: ProgressEvent };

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
    this.#worker.on("message", (reply: Reply) => {
      if ("event" in reply) return this.#closing || onProgress?.(reply.event);
      // An idle thread does not keep the process alive.
      if (!this.#closing) this.#worker.unref();
      if ("failure" in reply) this.#caller?.reject(fromFailure(reply.failure));
      else this.#caller?.resolve(reply.result);
    });
    this.#worker.on("error", (error) => this.#end(error.message, error));
    this.#worker.on("exit", (code) => this.#end(`exit code ${code}`));
  }

  call(call: Call): Promise<unknown> {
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
