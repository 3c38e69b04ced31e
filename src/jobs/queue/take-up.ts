import { z } from "zod";
import type { Control } from "../../control.js";
import { LingrankError } from "../../errors.js";
import { type EngineSetup, engineSetupSchema, PRECISIONS } from "../../record/engine.js";
import { VERSION } from "../../version.js";
import { abortable } from "../abortable.js";
import type { Backend } from "../backend.js";
import { findHandler, type HandlerTable, validate } from "../handler.js";
import { type Call, Thread } from "../thread.js";
import { openThreadPool } from "../thread-pool.js";
import { type Announcement, assignmentSchema } from "./protocol.js";

/** What this machine does for a run. */
export interface Duty {
  /** For the worker's log. */
  description: string;
  backend: Omit<Backend, "ready">;
  /** Whether this error of a unit is the machine's own, so that another worker may do better. */
  isOwnFault(error: unknown): boolean;
}

const OWN_FAULTS = ["device", "disk-full", "network", "gated", "not-found"];
const namedSchema = z.object({ model: z.object({ name: z.string() }) });

/** Loads what a run asks for, or fails with the reason why this machine cannot match it. */
export async function takeUp(run: Announcement, entry: URL, control: Control): Promise<Duty> {
  if (run.version !== VERSION) {
    throw new LingrankError("queue", `It has lingrank ${VERSION}, and the run needs ${run.version}.`);
  }
  const assignment = validate(assignmentSchema, run.assignment, "assignment");
  const { HANDLERS }: { HANDLERS: HandlerTable } = await import(entry.href);
  const handler = await findHandler(HANDLERS, assignment.kind);
  if (assignment.action === "prepare") {
    const backend = { seats: () => 1, run: () => callOnce(assignment, entry, control), close: async () => {} };
    return {
      description: `the self-check of ${describe(assignment.task, handler.kind)}`,
      backend,
      isOwnFault: () => true,
    };
  }

  const setup = validate(handler.setup, assignment.setup, "setup");
  if (handler.prepare) {
    const { engine, ...task } = validate(z.looseObject({ engine: engineSetupSchema }), setup, "setup");
    const precision = assignment.selfChecked ? "auto" : engine.precision;
    const call = { action: "prepare", kind: handler.kind, task, device: engine.device, precision } as const;
    requireMatch(engine, (await callOnce(call, entry, control)) as EngineSetup);
  }
  const backend = await openThreadPool(handler, setup, control, entry);
  await backend.ready(backend.seats()).catch(async (error) => {
    await backend.close();
    throw error;
  });
  const isOwnFault = (error: unknown) => error instanceof LingrankError && OWN_FAULTS.includes(error.code);
  return { description: describe(setup, handler.kind), backend, isOwnFault };
}

function requireMatch(planned: EngineSetup, own: EngineSetup): void {
  const refuse = (reason: string) => new LingrankError("device", reason);
  if (own.model.revision !== planned.model.revision) {
    throw refuse(`It has revision ${own.model.revision}, and the run needs ${planned.model.revision}.`);
  }
  if (own.device !== planned.device) throw refuse(`It runs on ${own.device}, and the run needs ${planned.device}.`);
  // The list goes from the fastest to the safest.
  if (PRECISIONS.indexOf(own.precision) > PRECISIONS.indexOf(planned.precision)) {
    throw refuse(`${planned.precision} is not exact enough on it. To use it, run with --precision ${own.precision}.`);
  }
}

/** In a thread, because this one must go on telling the server that the worker is alive. */
async function callOnce(call: Call, entry: URL, { signal, onProgress }: Control): Promise<unknown> {
  const thread = new Thread(entry, onProgress);
  try {
    return await abortable(thread.call(call), signal);
  } finally {
    await abortable(thread.close(), signal);
  }
}

function describe(setup: unknown, kind: string): string {
  const name = namedSchema.safeParse(setup).data?.model.name;
  return name ? `${name} (${kind})` : kind;
}
