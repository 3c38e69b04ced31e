import assert from "node:assert/strict";
import { test } from "node:test";
import { logitsProgram } from "../../dist/engine/programs/logits.js";
import { commonPrefix, planAfterPrefix, planBatches } from "../../dist/engine/runtime/batch.js";
import { runReference } from "../../dist/engine/runtime/reference.js";
import { buildStages, weightBytes } from "../../dist/engine/runtime/stages.js";
import { DEVICE, openTinyModel, runOnce, SLOT, TINY_MODELS, worstError } from "../support/tiny-models.js";

const digits = (...texts) => texts.map((text) => Array.from(text, Number));

test("the common prefix leaves each sequence a token", () => {
  assert.deepEqual([digits("1234", "125"), digits("123", "12"), digits("12", "32")].map(commonPrefix), [2, 1, 0]);
});

test("a shared prefix is computed once", () => {
  const sequences = digits("1234", "125", "126");
  const tokensOf = (batches) => batches.map(({ tokens }) => tokens);
  assert.deepEqual(tokensOf(planAfterPrefix(sequences, 2)), [2, 2, 1, 1]);
  assert.deepEqual(tokensOf(planBatches(sequences, 512, 1, 2)), [6]);
});

test("a model runs in stages where its weights fit, but not the prefix that it would cache", async () => {
  const program = logitsProgram((await openTinyModel("llama")).model, [5]);
  const target = { device: "cpu", precision: "float32" };
  const limit = weightBytes(buildStages(program, target)[0].graph);
  assert.equal(buildStages({ ...program, sharesPrefix: false }, target, limit).length, 1);
  assert.ok(buildStages(program, target, limit).length > 1);
});

for (const name of TINY_MODELS) {
  const { model, ids, logits, logitTokens } = await openTinyModel(name);
  if (!logits) continue;

  // float32 shows a mistake on any device. bfloat16 keeps three digits, and its limit only shows that it runs.
  const limits = { float32: 0.0001, ...(DEVICE === "cuda" && { bfloat16: 0.05 * model.blocks }) };
  for (const [precision, limit] of Object.entries(limits)) {
    test(`${name} gives transformers' logits after a shared prefix, in ${precision}`, async () => {
      const program = logitsProgram(model, logitTokens);
      const target = { device: DEVICE, precision };
      // The first text has transformers' logits. The others part from it in its middle, and one is longer.
      const [text, ...others] = ids;
      const prefix = text.slice(0, text.length >> 1);
      const sequences = [...others.map((other) => [...prefix, ...other.slice(1)]), [...text, 5], text];
      const apart = await runOnce({ ...program, sharesPrefix: false }, target, sequences);
      const ways = {
        whole: await runOnce(program, target, sequences),
        "in stages": await runOnce(program, target, sequences, { ...SLOT, memoryBytes: 1 }),
        "within one batch, as on a GPU": await runReference(program, sequences, {}),
      };
      for (const [way, rows] of Object.entries(ways)) {
        const error = worstError(rows, apart.with(-1, logits[0]), logitTokens.length);
        assert.ok(error <= limit, `${way}: relative error ${error}`);
      }
    });
  }
}
