import type { WorkerOptions } from "./queue/serve.js";

export type { WorkerOptions };

/** Does the scoring for the runs on a queue, until `signal` is aborted or `idleSeconds` have passed without a run. */
export async function runWorker(options: WorkerOptions): Promise<void> {
  await (await import("./queue/serve.js")).serveQueue(options);
}
