import assert from "node:assert/strict";
import { test } from "node:test";
import { calibrate } from "../../dist/index.js";
import { thresholdsRecordSchema } from "../../dist/record/thresholds.js";
import { assertClose } from "../support/close.js";
import { first, madeUpRows, run, tableFile } from "../support/translation-tables.js";

const korean = madeUpRows({ language: "en-ko", noise: 1.5 });
const corpus = tableFile([
  ...madeUpRows({ language: "en-de" }),
  ...korean,
  ...madeUpRows({ language: "en-fr", segments: 10, noise: 9 }),
  ...madeUpRows({ language: "cs-uk", noise: 9 }),
]);

test("the minimum is the weakest reference language's agreement less 0.05, provisional where some are missing", async () => {
  const { pairs, warnings } = thresholdsRecordSchema.parse(await calibrate(corpus));
  assertClose(pairs.quality.minimum, (await first(korean)).pairs.quality.agreement.value - 0.05, 0.0005);
  assert.deepEqual(
    pairs.quality.languages.map(({ id }) => id),
    ["en-ko", "en-de"],
  );
  assert.deepEqual([pairs.quality.provisional, pairs.quality.missing.length], [true, 14]);
  assert.match(warnings.join(), /provisional.*French.*Czech/);
  assert.equal((await calibrate(corpus, { languages: ["de", "Korean"] })).pairs.quality.provisional, false);
  await assert.rejects(calibrate(corpus, { languages: ["sw"] }), /none of the reference languages/);
  await assert.rejects(calibrate(corpus, { languages: ["fr"] }), /No reference language has 20 segments/);
});

test("a calibrated minimum is frozen: other translations do not move it", async () => {
  const thresholds = await calibrate(corpus, { languages: ["de"] });
  for (const noise of [0.1, 0.9]) {
    const { minimum, verdict } = (await first(madeUpRows({ noise }), { thresholds })).pairs.quality;
    assert.deepEqual([minimum, verdict], [thresholds.pairs.quality.minimum, noise < 0.5 ? "agrees" : "disagrees"]);
  }
});

test("a minimum holds for its own models alone", async () => {
  const models = { "comet-kiwi": "Unbabel/wmt22-cometkiwi-da" };
  const thresholds = await calibrate(corpus, { models });
  assert.equal(thresholds.pairs.quality.metrics[0].model, models["comet-kiwi"]);
  assert.equal((await first(madeUpRows(), { thresholds, models })).outcome, "one");
  assert.match((await run(madeUpRows(), { thresholds })).warnings.join(), /derived for Unbabel\/wmt22-cometkiwi-da/);
  await assert.rejects(run(madeUpRows({ metrics: [] }), { thresholds }), /belongs to Unbabel\/wmt22/);
});

test("any two imported metrics make a pair once they are calibrated", async () => {
  const rows = madeUpRows({ metrics: ["xcomet", "metricx"] });
  const thresholds = await calibrate(tableFile(rows), { pairs: ["xcomet+metricx"] });
  const { pairs, rankedBy } = await first(rows, { thresholds });
  assert.deepEqual([rankedBy.pair, rankedBy.kind], ["xcomet+metricx", "quality"]);
  assert.ok(pairs["xcomet+metricx"].discrimination > 1.35);
});
