import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { loadTokenizer } from "../../dist/engine/model/tokenizer.js";
import { loadEngine } from "../../dist/engine/runtime/engine.js";
import { runReference } from "../../dist/engine/runtime/reference.js";
import { mean, sum } from "../../dist/stats/descriptive.js";
import {
  DEVICE,
  openTinyModel,
  openTinyModelFor,
  runOnce,
  SLOT,
  TINY_MODELS,
  worstError,
} from "../support/tiny-models.js";

/** Rounding to 8 bits costs a product about 1%, and a block has three in series. A mistake costs ten times that. */
const limitsFor = (blocks) =>
  ({
    cpu: { float32: 0.0001, mixed: 0.025 * blocks, int8: 0.03 * blocks },
    cuda: { float32: 0.0001, float16: 0.004 * blocks, bfloat16: 0.03 * blocks },
  })[DEVICE];

for (const name of TINY_MODELS) {
  describe(`${name}, against transformers`, async () => {
    const { model, program, texts, ids, expected } = await openTinyModel(name);
    const limits = limitsFor(model.blocks);

    function assertClose(actual, limit, wanted = expected) {
      const error = worstError(actual, wanted, model.width);
      assert.ok(error <= limit, `relative error ${error}`);
    }

    test("token ids", async () => {
      const tokenizer = await loadTokenizer(model.repository);
      assert.deepEqual((await tokenizer.encode(texts, { maxTokens: model.maxTokens })).ids, ids);
    });

    for (const [precision, limit] of Object.entries(limits)) {
      const target = { device: DEVICE, precision };

      test(`${precision}, batched and alone`, async () => {
        const { program, expected } = await openTinyModelFor(name, precision);
        const engine = await loadEngine(program, target, SLOT);
        assertClose(await engine.run(ids), limit, expected);
        const alone = [];
        for (const sequence of ids) alone.push(...(await engine.run([sequence])));
        await engine.release();
        assertClose(alone, limit, expected);
      });
    }

    test("a text's numbers do not depend on its batch", { skip: process.arch !== "x64" }, async () => {
      const target = { device: "cpu", precision: "int8" };
      assert.deepEqual(await runOnce(program, target, ids.slice(1)), (await runOnce(program, target, ids)).slice(1));
    });

    test("in stages, with the very same numbers", async () => {
      const target = { device: DEVICE, precision: Object.keys(limits).at(-1) };
      const staged = await runOnce(program, target, ids, { ...SLOT, memoryBytes: 1 });
      assert.deepEqual(staged, await runOnce(program, target, ids));
    });

    test("the self-check's reference", async () => assertClose(await runReference(program, ids, {}), limits.float32));
  });
}

test("mixed changes every family's numbers, and takes away a good part of int8's error", async (t) => {
  const shares = [];
  for (const name of TINY_MODELS) {
    const { program, ids, expected } = await openTinyModelFor(name, "int8");
    const squaredError = async (precision) => {
      const rows = await runOnce(program, { device: "cpu", precision }, ids);
      return sum(expected.flatMap((row, at) => Array.from(row, (value, i) => (value - rows[at][i]) ** 2)));
    };
    shares.push((await squaredError("mixed")) / (await squaredError("int8")));
    assert.notEqual(shares.at(-1), 1, name);
  }
  // The weights are rounded as before, and cause the rest. One tiny model's share is too noisy to judge.
  t.diagnostic(`${mean(shares)} of the squared error is left`);
  assert.ok(mean(shares) < 0.8);
});
