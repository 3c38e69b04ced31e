import { openBackend } from "../../dist/jobs/local-model.js";
import { ModelRun } from "../../dist/jobs/model-run.js";
import { Usage } from "../../dist/jobs/usage.js";
import { contentHash } from "../../dist/store/content-hash.js";
import { ENTRY, SETUP, timedWait } from "./timed-wait.js";

/** The pipeline on that handler, in threads or on `options.queue`. */
export function openWaitingRun(setup = SETUP, options = {}) {
  const key = (content) => contentHash([setup, content]);
  const model = { engine: setup.engine, key, open: () => openBackend(timedWait, setup, options, ENTRY) };
  return new ModelRun(setup.model.name, model, options, new Usage(), async () => {});
}
