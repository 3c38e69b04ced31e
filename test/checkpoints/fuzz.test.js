// Set FUZZ_RUNS for a longer search.

import assert from "node:assert/strict";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { fixture } from "../support/paths.js";
import { scratch } from "../support/scratch.js";

const runs = Number(process.env.FUZZ_RUNS ?? 150);

for (const [format, name] of [
  ["pytorch", "pytorch/lightning.ckpt"],
  ["pytorch", "pytorch/legacy.bin"],
  ["safetensors", "models/bert/expected/states.safetensors"],
  ["sentencepiece", "sentencepiece/llama.model"],
  ["sentencepiece", "sentencepiece/mt5.model"],
]) {
  test(`damaged copies of ${name} are refused or read within bounds`, { timeout: runs * 200 }, async (context) => {
    const worker = new Worker(new URL("./fuzz-worker.js", import.meta.url), {
      workerData: { format, sample: fixture(name), path: join(scratch(), "damaged"), runs },
      resourceLimits: { maxOldGenerationSizeMb: 64 },
    });
    context.after(() => worker.terminate());
    assert.deepEqual(await once(worker, "exit"), [0]);
  });
}
