import type { z } from "zod";
import type { Control } from "../control.js";
import { LingrankError } from "../errors.js";
import type { EngineSetup, Seat } from "../record/engine.js";
import type { RunOptions } from "../run-options.js";

/** One kind of work. Its setup, work and results are plain data, because they cross threads and machines. */
export interface Handler<Setup = unknown, Work = unknown, Result = unknown, Loaded = unknown> {
  /** Its name in the table of src/worker.ts. */
  kind: string;
  setup: z.ZodType<Setup>;
  work: z.ZodType<Work>;
  /**
   * For a setup that is an object with an `engine` field: chooses that field from the others, on a machine that will
   * do the work. Callers reach it through `prepareSetup`.
   */
  prepare?(task: Omit<Setup, "engine">, options: RunOptions): Promise<EngineSetup>;
  /** One thread is started per seat. Default: one seat with the whole machine. */
  crew?(setup: Setup): Promise<Seat[]>;
  /** `control` lasts as long as the thread. */
  load(setup: Setup, seat: Seat, control: Control): Promise<Loaded>;
  /** A thread is never stopped by force, so long work should look at `control.signal` between its steps. */
  run(loaded: Loaded, work: Work, control: Control): Promise<Result>;
  unload?(loaded: Loaded): unknown;
}

export function defineHandler<Setup, Work, Result, Loaded>(
  handler: Handler<Setup, Work, Result, Loaded>,
): Handler<Setup, Work, Result, Loaded> {
  return handler;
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
