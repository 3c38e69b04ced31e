import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { planBatches } from "../../dist/engine/batch.js";
import { lastTokens } from "../../dist/engine/layers/tokens.js";
import { planAfterPrefix, sharedTokens } from "../../dist/engine/prefix.js";
import { blockSteps, hiddenStates } from "../../dist/engine/program.js";
import { runReference } from "../../dist/engine/reference.js";
import { DEVICE, openTinyModel, runOnce, SEAT, TINY_MODELS, worstError } from "../support/tiny-models.js";

test("the common prefix leaves each sequence a token", () => {
  assert.equal(
    sharedTokens({ sharesPrefix: true }, [
      [1, 2, 3, 4],
      [1, 2, 5],
    ]),
    2,
  );
  assert.equal(
    sharedTokens({ sharesPrefix: true }, [
      [1, 2, 3],
      [1, 2],
    ]),
    1,
  );
  assert.equal(
    sharedTokens({ sharesPrefix: true }, [
      [1, 2],
      [3, 2],
    ]),
    0,
  );
});

test("a shared prefix is computed once", () => {
  const sequences = [
    [1, 2, 3, 4],
    [1, 2, 5],
    [1, 2, 6],
  ];
  for (const batches of [planAfterPrefix(sequences, 2), planBatches(sequences, 512, 1, 2)]) {
    assert.equal(
      batches.reduce((sum, { tokens }) => sum + tokens, 0),
      6,
    );
  }
});

for (const name of TINY_MODELS) {
  const { model, ids, expected } = await openTinyModel(name);
  if (model.kind !== "decoder") continue;

  describe(`${name}, with a shared prefix`, () => {
    const output = (graph, { x }) => ({ output: hiddenStates(model, graph, x) });
    const steps = [...blockSteps(model, model.blocks, lastTokens), output];
    const program = { model, name: "last token", steps, sharesPrefix: true };
    const [precision, limit] = DEVICE === "cpu" ? ["float32", 0.0001] : ["bfloat16", 0.03 * model.blocks];
    const target = { device: DEVICE, precision };
    // The first text has transformers' states. The others part from it in its middle.
    const prefix = ids[0].slice(0, ids[0].length >> 1);
    const sequences = [...ids.slice(1).map((other) => [...prefix, ...other.slice(1)]), ids[0]];
    const wanted = expected[0].subarray(-3 * model.width, -2 * model.width);

    async function assertClose(actual) {
      assert.ok(worstError([actual.at(-1)], [wanted], model.width) <= limit);
      const apart = await runOnce({ ...program, sharesPrefix: false }, target, sequences);
      assert.ok(worstError(actual, apart, model.width) <= limit);
    }

    test("whole", async () => assertClose(await runOnce(program, target, sequences)));

    test("in stages", async () => assertClose(await runOnce(program, target, sequences, { ...SEAT, memoryBytes: 1 })));

    test("within one batch, as on a GPU and in the self-check", async () => {
      await assertClose(await runReference(program, sequences, {}));
    });
  });
}
