import assert from "node:assert/strict";
import { test } from "node:test";
import { calibrate, planTranslations, rankTranslations, renderReport, scoreTranslations } from "../../dist/index.js";
import { chrfMetric } from "../../dist/metrics/chrf.js";
import { translationsRecordSchema } from "../../dist/record/translations.js";
import { fixture } from "../support/paths.js";
import { assertScores, expectedScores, PAIRS } from "../support/quality.js";
import { madeUpRows, wins } from "../support/translation-tables.js";

/** From sacrebleu, by test/oracles/chrf_scores.py. */
const CHRF = expectedScores(fixture("quality"), "chrf.json");
const SOME = [0, 1, 2, 8, 9, 11];
const rowsOf = (solution, text, places = SOME) =>
  places.map((at) => ({
    language: "de",
    segment: at,
    solution,
    source: PAIRS[at].source,
    translation: PAIRS[at][text],
  }));
const [ENGINE, REFERENCE] = [rowsOf("engine", "translation"), rowsOf("reference", "reference")];
const chrfOf = async (rows, options) => {
  const record = await scoreTranslations(rows, { metrics: ["chrf"], ...options });
  return { ...record, values: record.rows.map(({ chrf }) => chrf) };
};

test("chrf equals sacrebleu", async () => {
  assertScores((await chrfMetric.score(PAIRS, {})).values, CHRF, 0.0001);
});

test("the input's reference reaches each metric, and is no solution", async () => {
  const models = { comet: fixture("quality/comet") };
  const { rows, warnings } = await scoreTranslations(
    [...REFERENCE, ...ENGINE].filter(({ segment }) => segment < 8),
    { metrics: ["comet", "chrf"], models, precision: "float32" },
  );
  assertScores(
    rows.map(({ comet }) => comet),
    expectedScores(models.comet).slice(0, 3),
    0.0001,
  );
  assertScores(
    rows.map(({ chrf }) => chrf),
    CHRF.slice(0, 3),
    0.0001,
  );
  assert.deepEqual(warnings, []);
});

test("a second reference fills the first one's gaps, and can be chosen", async () => {
  const rows = [...ENGINE, ...rowsOf("refA", "translation", [0, 1]), ...rowsOf("refB", "reference", [0, 1, 2])];
  const both = await chrfOf(rows);
  assert.deepEqual(both.values.with(2, Math.round(both.values[2])), [100, 100, Math.round(CHRF[2]), null, null, null]);
  assert.match(both.warnings.join(), /no reference for 3 segments.*is refA and refB; --exclude refA/);
  const second = await chrfOf(rows, { exclude: ["refA"] });
  assertScores(second.values.slice(0, 3), CHRF.slice(0, 3), 0.0001);
  assert.notEqual(second.signature, both.signature);
});

test("segments whose ids start anew in each document, or that have no ids, keep their own references", async () => {
  const renumbered = (row, at) => ({ ...row, document: `d${Math.floor(at / 2)}`, segment: at % 2 });
  const withoutId = ({ segment, ...row }) => row;
  for (const change of [renumbered, withoutId]) {
    const { values } = await chrfOf([
      ...ENGINE.map(change),
      ...REFERENCE.map((row, at) => ({ ...change(row, at), translation: ENGINE[at].translation })),
    ]);
    assert.deepEqual(
      values,
      SOME.map(() => 100),
    );
  }
});

test("without a reference, or with it as a solution, the run stops before any model is opened", async () => {
  const rows = [...ENGINE, ...rowsOf("other", "source")];
  await assert.rejects(
    planTranslations(rows, { pairs: ["reference"] }),
    /comet needs reference translations.*"reference"/,
  );
  await assert.rejects(chrfOf([...rows, ...REFERENCE], { references: true }), /ranked as solutions here/);
});

test("a run that has references and does not use them says how to", async () => {
  const rows = madeUpRows({});
  const references = rows
    .filter(({ solution }) => solution === rows[0].solution)
    .map((row) => ({ ...row, solution: "ref" }));
  assert.match((await rankTranslations([...rows, ...references])).warnings.join(), /--pairs reference judges by them/);
});

const renamed = (first, second) =>
  madeUpRows({ language: "en-de" }).map(({ "comet-kiwi": quality, metricx, ...row }) => ({
    ...row,
    [first]: quality,
    [second]: metricx,
  }));

for (const [pair, columns] of Object.entries({
  reference: ["comet", "metricx-ref"],
  "metricx+judge": ["judge", "metricx"],
})) {
  test(`${pair} gives means and wins at once, and a ranking after calibrate`, async () => {
    const rows = renamed(...columns);
    const [ranked] = (await rankTranslations(madeUpRows({ language: "en-de" }))).languages;
    const record = translationsRecordSchema.parse(await rankTranslations(rows));
    const [language] = record.languages;
    assert.deepEqual(
      [language.ranking, language.pairs[pair].verdict, record.pairs[pair].minimum],
      [null, "uncalibrated", null],
    );
    assert.deepEqual(Object.keys(language.solutions[0].means).sort(), columns);
    assert.ok(language.solutions.some(({ beats }) => beats.length > 0));
    assert.deepEqual(wins(language), wins(ranked));
    assert.match(await renderReport([record]), /lingrank calibrate --pairs/);

    const thresholds = await calibrate(rows, { pairs: [pair] });
    const [after] = (await rankTranslations(rows, { thresholds })).languages;
    assert.deepEqual(
      after.ranking.map(({ rank }) => rank),
      ranked.ranking.map(({ rank }) => rank),
    );
  });
}

test("scores that saw a reference never stand in for MetricX without one", async () => {
  const { metrics } = await rankTranslations(renamed("COMET-22-refA", "MetricX-23-refA"), { pairs: ["reference"] });
  assert.deepEqual(
    metrics.map(({ id, model }) => `${id} ${model}`),
    ["comet Unbabel/wmt22-comet-da", "metricx-ref MetricX-23-refA"],
  );
});

test("the judge needs a model, and a warning says where it is one of the solutions", async () => {
  await assert.rejects(planTranslations(madeUpRows({}), { pairs: ["metricx+judge"] }), /--models judge=openai:<model>/);
  const rows = renamed("judge", "metricx");
  const named = rows.map((row) => (row.solution === rows[0].solution ? { ...row, solution: "GPT-4.1" } : row));
  const warningsWith = async (judge) =>
    (await rankTranslations(named, { pairs: ["metricx+judge"], models: { judge } })).warnings.join();
  assert.match(await warningsWith("openai:gpt-4.1-2025-04-14"), /one of the solutions \(GPT-4.1\)/);
  assert.doesNotMatch(await warningsWith("openai:gpt-5"), /one of the solutions/);
});
