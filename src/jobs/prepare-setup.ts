import type { EngineSetup, ModelSource } from "../record/engine.js";
import type { RunOptions } from "../run-options.js";
import type { Handler } from "./handler.js";

/**
 * Completes a handler's setup with its `engine`: the device and the precision. The handler's `prepare` chooses them
 * here or, with `options.queue`, on a worker, so that the coordinator needs no weights, memory or GPU.
 */
export async function prepareSetup<Setup extends { model: ModelSource; engine: EngineSetup }, Work, Result, Loaded>(
  handler: Handler<Setup, Work, Result, Loaded>,
  task: Omit<Setup, "engine">,
  options: RunOptions,
): Promise<Setup> {
  const engine = await handler.prepare!(task, options);
  return { ...task, engine } as Setup;
}
