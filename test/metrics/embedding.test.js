import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { embeddingMetric } from "../../dist/metrics/embedding/metric.js";
import { PairCosines } from "../../dist/metrics/embedding/pair-cosines.js";
import { metered } from "../support/metered.js";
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
    const { values, truncated } = await metered(embeddingMetric(folder)).score(pairs, EXACT);
    for (const [index, { cosine }] of pairs.entries()) {
      assert.ok(Math.abs(values[index] - cosine) < 0.0002, `${values[index]} is not ${cosine}`);
    }
    assert.equal(truncated, 1);
  });

  test(`${variant} runs in int8`, async () => {
    const { folder, pairs } = sentenceModel(variant);
    const { values } = await metered(embeddingMetric(folder)).score(pairs, { precision: "int8" });
    for (const [index, { cosine }] of pairs.entries()) assert.ok(Math.abs(values[index] - cosine) < 0.01);
  });
}

test("a new translation is all that is scored again", async () => {
  const { folder, pairs } = sentenceModel("like-labse");
  const metric = metered(embeddingMetric(folder));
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
  await assert.rejects(metered(embeddingMetric(folder)).score(pairs, EXACT), /pooling_mode_max_tokens is true/);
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

test("a long run says beforehand what it will take, and a short one does not", async () => {
  const notices = [];
  const stop = new AbortController();
  const onProgress = ({ type, message }) => type === "notice" && notices.push(message) && stop.abort();
  const options = { device: "cpu", precision: "float32", signal: stop.signal, onProgress };
  const { folder, pairs } = sentenceModel("mean-lower-case");
  await metered(embeddingMetric(folder)).score(pairs, options);
  assert.deepEqual(notices, []);

  const config = JSON.parse(readFileSync(join(folder, "config.json"), "utf8"));
  writeFileSync(join(folder, "config.json"), JSON.stringify({ ...config, intermediate_size: 2 ** 23 }));
  const many = Array.from({ length: 50_000 }, (_, at) => ({
    source: "One",
    translation: `The ferry leaves at ${at}.`,
  }));
  await assert.rejects(metered(embeddingMetric(folder)).score(many, options), { name: "AbortError" });
  assert.match(
    notices[0],
    /^Running .* takes .* of memory, roughly \d.* of scoring\. --limit or --languages would shorten it\.$/,
  );
});
