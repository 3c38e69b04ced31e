import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { embeddingMetric } from "../../dist/metrics/embedding/metric.js";
import { PairCosines } from "../../dist/metrics/embedding/pair-cosines.js";
import { fixture } from "../support/paths.js";
import { scratch } from "../support/scratch.js";
import { DEVICE } from "../support/tiny-models.js";

const EXACT = { device: DEVICE, precision: "float32" };

function sentenceModel(variant) {
  const folder = scratch();
  for (const part of ["models/bert", `sentence/${variant}`]) cpSync(fixture(part), folder, { recursive: true });
  return { folder, pairs: JSON.parse(readFileSync(join(folder, "expected.json"), "utf8")) };
}

for (const variant of ["like-labse", "mean-lower-case"]) {
  test(`${variant} gives the cosines of sentence-transformers`, async () => {
    const { folder, pairs } = sentenceModel(variant);
    const { values, truncated } = await embeddingMetric("tiny", folder).score(pairs, EXACT);
    for (const [index, { cosine }] of pairs.entries()) {
      assert.ok(Math.abs(values[index] - cosine) < 0.0002, `${values[index]} is not ${cosine}`);
    }
    assert.equal(truncated, 1);
  });

  test(`${variant} runs in int8`, async () => {
    const { folder, pairs } = sentenceModel(variant);
    const { values } = await embeddingMetric("tiny", folder).score(pairs, { precision: "int8" });
    for (const [index, { cosine }] of pairs.entries()) assert.ok(Math.abs(values[index] - cosine) < 0.01);
  });
}

test("a new translation is all that is scored again", async () => {
  const { folder, pairs } = sentenceModel("like-labse");
  const metric = embeddingMetric("tiny", folder);
  const before = await metric.score(pairs, EXACT);
  const totals = new Set();
  const onProgress = ({ phase, total }) => phase === "score" && totals.add(total);
  const after = await metric.score([...pairs, { source: pairs[0].source, translation: "new" }], {
    ...EXACT,
    onProgress,
  });
  assert.deepEqual([...totals], ["new".length]);
  assert.deepEqual(after.values.slice(0, -1), before.values);
});

test("a pooling mode that is not implemented is refused by name", async () => {
  const { folder, pairs } = sentenceModel("like-labse");
  writeFileSync(join(folder, "1_Pooling/config.json"), JSON.stringify({ pooling_mode_max_tokens: true }));
  await assert.rejects(embeddingMetric("tiny", folder).score(pairs, EXACT), /pooling_mode_max_tokens is true/);
});

test("cosines do not depend on the order in which vectors arrive", () => {
  const vectors = { a: [1, 0], bb: [0, 1], ccc: [0.5, 0.75 ** 0.5] };
  const pairs = ["a bb", "a ccc", "bb a", "a a", "a ccc"].map((pair) => pair.split(" "));
  for (const order of ["012", "210", "120"]) {
    const cosines = new PairCosines(pairs.map(([source, translation]) => ({ source, translation })));
    for (const index of order) cosines.add(Number(index), Float32Array.from(vectors[cosines.texts[index]]));
    assert.deepEqual([...cosines.values], [0, 0.5, 0, 1, 0.5]);
  }
});
