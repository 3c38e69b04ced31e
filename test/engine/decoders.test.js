import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { logitsProgram } from "../../dist/engine/programs/logits.js";
import { runReference } from "../../dist/engine/runtime/reference.js";
import { fixture } from "../support/paths.js";
import { DEVICE, openTinyModel, reconfigured, runOnce, TINY_MODELS, worstError } from "../support/tiny-models.js";

function variantsOf(name) {
  const path = fixture(`models/${name}/expected/variants.json`);
  return existsSync(path) ? Object.entries(JSON.parse(readFileSync(path, "utf8"))) : [];
}

for (const name of TINY_MODELS) {
  const { model, ids, logits, logitTokens } = await openTinyModel(name);
  if (model.kind !== "decoder") continue;

  describe(`${name}, against transformers`, () => {
    const rough = DEVICE === "cpu" ? "int8" : "bfloat16";
    for (const [precision, limit] of [
      ["float32", 0.0001],
      [rough, 0.05 * model.blocks],
    ]) {
      test(`logits in ${precision}`, async () => {
        const actual = await runOnce(logitsProgram(model, logitTokens), { device: DEVICE, precision }, ids);
        const error = worstError(actual, logits, logitTokens.length);
        assert.ok(error <= limit, `relative error ${error}`);
      });
    }

    for (const [variant, config] of variantsOf(name)) {
      test(`configured otherwise: ${variant}`, async () => {
        const tiny = await openTinyModel(
          name,
          reconfigured(`models/${name}`, () => config),
          variant,
        );
        const errors = [
          worstError(await runReference(tiny.program, ids, {}), tiny.expected, model.width),
          worstError(
            await runReference(logitsProgram(tiny.model, logitTokens), ids, {}),
            tiny.logits,
            logitTokens.length,
          ),
        ];
        assert.ok(Math.max(...errors) <= 0.0001, `relative errors ${errors}`);
      });
    }
  });
}
