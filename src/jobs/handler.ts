import type { z } from "zod";
import { type ErrorCode, LingrankError } from "../errors.js";
import type { Control, RunOptions } from "../options.js";
import type { EngineSetup, ModelSource, WorkerSlot } from "../record/engine.js";

/** What a worker loads: the model and settings that a command chose, and the device and precision that `prepare` did. */
export type Setup<Task> = Task & { engine: EngineSetup };

export interface ModelTask {
  model: ModelSource;
}

/** One kind of work. Its task, work and results are plain data, because they cross threads and machines. */
export interface Handler<Task extends ModelTask = ModelTask, Work = unknown, Result = unknown, Loaded = unknown> {
  /** Its name in the table of src/worker.ts. */
  kind: string;
  /** The `import.meta.url` of its file. Cached results are keyed to that code and to all that it imports. */
  module: string;
  task: z.ZodType<Task>;
  work: z.ZodType<Work>;
  /** Runs on a machine that will do the work. */
  prepare(task: Task, options: RunOptions): Promise<EngineSetup>;
  /** One thread is started per slot. */
  planWorkers(setup: Setup<Task>): Promise<WorkerSlot[]>;
  /** `control` lasts as long as the thread. */
  load(setup: Setup<Task>, slot: WorkerSlot, control: Control): Promise<Loaded>;
  /** A thread is never stopped by force, so long work should look at `control.signal` between its steps. */
  run(loaded: Loaded, work: Work, control: Control): Promise<Result>;
  unload?(loaded: Loaded): unknown;
}

/** By kind. Each is imported only when it is needed. */
export type HandlerTable = Record<string, () => Promise<Handler>>;

/** The module that threads start from. It exports its table as `HANDLERS` and passes it to `serveThread`. */
export const WORKER_ENTRY = new URL("../worker.js", import.meta.url);

export function findHandler(handlers: HandlerTable, kind: string): Promise<Handler> {
  if (Object.hasOwn(handlers, kind)) return handlers[kind]!();
  throw new LingrankError("queue", `This worker knows no work of the kind ${JSON.stringify(kind)}.`);
}

export function validate<T>(schema: z.ZodType<T>, data: unknown, what: string): T {
  const parsed = schema.safeParse(data);
  if (parsed.success) return parsed.data;
  const { path, message } = parsed.error.issues[0]!;
  throw new LingrankError("queue", `Invalid ${what}: ${[path.join("."), message].filter(Boolean).join(": ")}.`);
}

/** An error as plain data, to cross to another thread or machine. */
export interface Failure {
  message: string;
  /** Null for a bug. */
  code: ErrorCode | null;
  stack?: string;
}

export function toFailure(error: unknown): Failure {
  if (error instanceof LingrankError) return { message: error.message, code: error.code };
  if (error instanceof Error) return { message: error.message, code: null, stack: error.stack };
  return { message: String(error), code: null };
}

export function fromFailure({ message, code, stack }: Failure): Error {
  return code ? new LingrankError(code, message) : Object.assign(new Error(message), stack && { stack });
}

export interface UnitResult {
  /** How many the model read for this unit. */
  tokens: number;
}

/** Where units of work run: this machine's threads, a queue's workers or a service. */
export interface Backend<Work = unknown, Result = unknown> {
  /** How many units can run at once just now. */
  concurrency(): number;
  /** Whether the model is too large to stay in memory, and so is loaded again for each unit. */
  isStaged(): boolean;
  /** Resolves when `units` units of work could start without loading. */
  ready(units: number): Promise<void>;
  run(work: Work): Promise<Result>;
  close(): Promise<void>;
}

/** Settles as `promise` does, or rejects as soon as `signal` is aborted. */
export function abortable<T>(promise: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    else signal.addEventListener("abort", abort, { once: true });
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}
