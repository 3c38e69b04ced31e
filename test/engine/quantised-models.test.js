// test/oracles/tiny_quantised.py wrote the models, and their logits from mlx-lm, transformers or peft.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openModel } from "../../dist/engine/model/model.js";
import { logitsProgram } from "../../dist/engine/programs/logits.js";
import { fixture } from "../support/paths.js";
import { reconfigured, runOnce, worstError } from "../support/tiny-models.js";

async function assertLogits(folder) {
  const { ids, logits } = JSON.parse(readFileSync(join(folder, "expected.json"), "utf8"));
  const tokens = [...logits[0].keys()];
  const program = logitsProgram(await openModel(folder), tokens);
  const actual = await runOnce(program, { device: "cpu", precision: "float32" }, ids);
  const expected = logits.map((row) => Float32Array.from(row));
  const error = worstError(actual, expected, tokens.length);
  assert.ok(error <= 0.0001, `relative error ${error}`);
}

for (const name of readdirSync(fixture("quantised/models"))) {
  test(`${name} gives its library's logits`, () => assertLogits(fixture(`quantised/models/${name}`)));
}

test("a LoRA adapter applies to a quantised base", () => {
  const rebased = (config) => ({ ...config, base_model_name_or_path: fixture(config.base_model_name_or_path) });
  return assertLogits(reconfigured("quantised/adapter", rebased, "adapter_config.json"));
});
