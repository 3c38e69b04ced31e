import type { RunOptions } from "../options.js";
import { type EngineSetup, engineSetupSchema, type ModelSource } from "../record/engine.js";
import { contentHash } from "../store/content-hash.js";
import { ScoreCache } from "../store/score-cache.js";
import { VERSION } from "../version.js";
import { type Handler, validate } from "./handler.js";
import { parseQueueAddress, type QueueAddress } from "./queue/address.js";

/**
 * Completes a handler's setup with its `engine`: the device and the precision. The handler's `prepare` chooses them
 * here or, with `options.queue`, on a worker, so that the coordinator needs no weights, memory or GPU.
 */
export async function prepareSetup<Setup extends { model: ModelSource; engine: EngineSetup }, Work, Result, Loaded>(
  handler: Handler<Setup, Work, Result, Loaded>,
  task: Omit<Setup, "engine">,
  options: RunOptions,
): Promise<Setup> {
  const engine =
    options.queue === undefined
      ? await handler.prepare!(task, options)
      : await askWorkers(
          parseQueueAddress(options.queue),
          handler.kind,
          task as Pick<Setup, "model"> & typeof task,
          options,
        );
  return { ...task, engine } as Setup;
}

/** The answer is remembered, so that a resumed run finds its scores whichever worker would answer first. */
async function askWorkers(
  address: QueueAddress,
  kind: string,
  task: { model: ModelSource },
  options: RunOptions,
): Promise<EngineSetup> {
  const { device = "auto", precision = "auto" } = options;
  const assignment = { action: "prepare", kind, task, device, precision } as const;
  const key = contentHash([VERSION, address.label, assignment]);
  const cache = new ScoreCache(task.model.name, options);
  try {
    let [engine] = await cache.getMany<EngineSetup>([key]);
    if (engine) {
      const message = `Using ${engine.precision} on ${engine.device}, as this queue's workers chose before (--no-cache asks them again).`;
      if (device === "auto") options.onProgress?.({ type: "notice", message });
      return engine;
    }
    const { openQueue } = await import("./queue/coordinator.js");
    const queue = await openQueue(address, assignment, { ...options, cache: false });
    engine = validate(engineSetupSchema, await queue.run(null).finally(() => queue.close()), "answer from a worker");
    await cache.putMany([[key, engine]]);
    return engine;
  } finally {
    await cache.close();
  }
}
