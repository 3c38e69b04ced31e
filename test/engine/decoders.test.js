import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { logitsProgram } from "../../dist/engine/programs/logits.js";
import { runReference } from "../../dist/engine/runtime/reference.js";
import {
  DEVICE,
  openTinyModel,
  openTinyModelFor,
  openVariant,
  runOnce,
  TINY_MODELS,
  variantsOf,
  worstError,
} from "../support/tiny-models.js";

for (const name of TINY_MODELS) {
  const { model, ids, logitTokens } = await openTinyModel(name);
  if (model.kind !== "decoder") continue;

  describe(`${name}, against transformers`, () => {
    const rough = DEVICE === "cpu" ? "int8" : "bfloat16";
    for (const [precision, limit] of [
      ["float32", 0.0001],
      [rough, 0.05 * model.blocks],
    ]) {
      test(`logits in ${precision}`, async () => {
        const { model, logits } = await openTinyModelFor(name, precision);
        const actual = await runOnce(logitsProgram(model, logitTokens), { device: DEVICE, precision }, ids);
        const error = worstError(actual, logits, logitTokens.length);
        assert.ok(error <= limit, `relative error ${error}`);
      });
    }

    for (const variant of Object.keys(variantsOf(name))) {
      test(`configured otherwise: ${variant}`, async () => {
        const tiny = await openVariant(name, variant);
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
