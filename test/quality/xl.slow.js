// The XL shapes with random weights, from first conversion to scores. It needs about 40 GB of disk.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { generatedModel, submissions } from "../../bench/inputs.js";
import { measure } from "../../bench/measure.js";
import { needs, PYTHON } from "../support/needs.js";
import { CLI } from "../support/paths.js";

const WRITER = fileURLToPath(new URL("../../bench/random_quality_model.py", import.meta.url));

for (const metric of ["comet-kiwi", "metricx"]) {
  test(`${metric} XL converts and runs in under 12 GiB`, {
    skip: process.platform !== "linux" || needs("python").skip,
  }, async (context) => {
    const model = generatedModel(`${metric}-xl`, (folder) => [PYTHON, WRITER, metric, folder]);
    const { table } = submissions({ pair: "en-de", segments: 1 }, 700);
    const flags = ["--metrics", metric, "--models", `${metric}=${model}`, "--device", "cpu", "--json"];
    const { result, peakBytes, wholeSeconds } = await measure([process.execPath, CLI, "score", table, ...flags]);
    context.diagnostic(`${(peakBytes / 2 ** 30).toFixed(1)} GiB, ${Math.round(wholeSeconds)} s, ${result.signature}`);
    assert.ok(result.rows.every((row) => Number.isFinite(row[metric])));
    assert.ok(peakBytes < 12 * 2 ** 30);
  });
}
