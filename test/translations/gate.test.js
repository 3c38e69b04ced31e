import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import fc from "fast-check";
import { rankTranslations } from "../../dist/index.js";
import { translationsRecordSchema } from "../../dist/record/translations.js";
import { assertClose } from "../support/close.js";
import { fixture } from "../support/paths.js";
import { first, madeUpRows, run, tableFile, withoutTexts } from "../support/translation-tables.js";

const EQUALS = { a: 0, b: 0, c: 0, d: 0, e: 0, f: 0 };

test("agreement, discrimination, scores, means and who beats whom match SciPy and statsmodels", async () => {
  // By test/oracles/agreement_gate.py, on a table with repeats, failed outputs and segments to skip.
  const expected = JSON.parse(readFileSync(fixture("gate/expected.json"), "utf8"));
  const record = await rankTranslations(fixture("gate/table.csv"));
  const [{ pairs, ranking, solutions }] = translationsRecordSchema.parse(JSON.parse(JSON.stringify(record))).languages;
  assertClose(pairs.quality, expected.quality, 1e-9);
  for (const { solution, means, beats, disputed } of solutions) {
    const { beats: wins, disputed: contested, ...figures } = expected.solutions[solution];
    assertClose({ ...ranking.find((entry) => entry.solution === solution), means }, figures, 1e-9);
    assert.deepEqual([beats.sort(), disputed.map((rival) => rival.solution).sort()], [wins, contested]);
  }
  assert.deepEqual(solutions.map(({ empty, copied }) => `${empty}${copied}`).join(" "), "10 01 00 00 00 00 00");
});

test("each verdict has its cause, and a failure says what would help", async () => {
  const flat = (row) => ({ ...row, metricx: 10 + row.metricx / 10 });
  for (const [verdict, rows, advice] of [
    ["disagrees", madeUpRows({ noise: 1.6, segments: 400 }), /agree too little \(.*\); have speakers/],
    ["disagrees", madeUpRows({ levels: EQUALS, metrics: ["labse", "cohere"], noise: 1 }), /closely matched/],
    ["inconclusive", madeUpRows({ segments: 19 }), /20 segments .* not 19/],
    ["inconclusive", madeUpRows({ levels: { a: 1, b: 0 } }), /three or more solutions/],
    ["inconclusive", madeUpRows({ noise: 1.4, segments: 21 }), /would take about \d+ usable segments/],
    ["undiscriminating", madeUpRows().map(flat), /hardly separates/],
  ]) {
    const { pairs, outcome, ranking, explanation } = await first(rows, { evidence: "none" });
    assert.deepEqual([Object.values(pairs)[0].verdict, outcome, ranking], [verdict, "neither", null], explanation);
    assert.match(explanation, advice);
  }
  assert.equal((await first(madeUpRows({ segments: 20 }))).pairs.quality.verdict, "agrees");
});

test("the outcome counts the kinds of pair that agree, and summaries follow it", async () => {
  const metrics = ["comet-kiwi", "metricx", "labse", "cohere", "minilm"];
  const spoil = (metric) => (row, i) => ({ ...row, [metric]: (i * 7919) % 13 });
  const { languages, summary } = await run(
    [
      ...madeUpRows({ language: "tk", metrics }).map(spoil("labse")).map(spoil("metricx")),
      ...madeUpRows({ language: "sw", metrics }).map(spoil("metricx")),
      ...madeUpRows({ language: "ru", metrics }).map(spoil("labse")),
      ...madeUpRows({ language: "de", metrics, levels: { a: 2, b: 0, c: -1, d: -2 } }),
    ],
    { resources: { Swahili: "high" } },
  );
  const found = languages.map(({ id, outcome, rankedBy }) => `${id} ${outcome} ${rankedBy?.pair}`);
  assert.deepEqual(found, ["de both quality", "sw one similarity", "ru one quality", "tk neither undefined"]);
  assert.deepEqual(summary.medianSolutions, { both: 4, one: 5, neither: 5 });
  assert.deepEqual(Object.fromEntries(summary.byResource.map(({ name, outcomes }) => [name, outcomes])), {
    high: { both: 1, one: 2, neither: 0 },
    low: { both: 0, one: 0, neither: 1 },
  });
  const russian = languages[2].pairs.quality.agreement.value;
  assert.deepEqual(summary.byScript.find(({ name }) => name === "Cyrl").agreement.quality, {
    mean: russian,
    median: russian,
  });
  const short = summary.shortfalls.filter(({ pair }) => pair === "quality");
  assert.deepEqual(
    short.map(({ language, qualifies }) => `${language} ${qualifies}`),
    ["sw true", "tk false"],
  );
  assert.deepEqual(languages[3].unlistedBy, ["comet-kiwi", "metricx", "minilm"]);
});

test("a pair without scores is named as not run, and nothing is computed for it", async () => {
  const { languages, pairs } = await run([...madeUpRows(), ...madeUpRows({ language: "fr", metrics: [] })]);
  assert.deepEqual([pairs.quality.ran, pairs.similarity.ran], [true, false]);
  assert.deepEqual(
    languages.map(({ pairs }) => `${pairs.quality.verdict} ${pairs.similarity.verdict}`),
    ["agrees not-run", "not-run not-run"],
  );
  assert.equal(languages[1].pairs.quality.agreement, null);
});

test("copies of a solution do not move agreement, with or without texts", async () => {
  const lazy = (row) => (row.solution === "e" && row.segment % 3 === 0 ? { ...row, translation: row.source } : row);
  const cases = fc.record({
    seed: fc.nat(999),
    name: fc.constantFrom(..."abcde"),
    copies: fc.integer({ min: 1, max: 8 }),
    hasTexts: fc.boolean(),
  });
  const holds = async ({ seed, name, copies, hasTexts }) => {
    const rows = madeUpRows({ seed, segments: 22, noise: 1 }).map(hasTexts ? lazy : withoutTexts);
    const extra = rows
      .filter(({ solution }) => solution === name)
      .flatMap((row) => Array.from({ length: copies }, (_, i) => ({ ...row, solution: `0-${i}` })));
    assertClose(
      (await first([...rows, ...extra])).pairs.quality.agreement,
      (await first(rows)).pairs.quality.agreement,
      1e-12,
    );
  };
  await fc.assert(fc.asyncProperty(cases, holds), { seed: 1, numRuns: 25 });
});

test("the segments where the metrics disagree most come with their texts", async () => {
  const rows = madeUpRows().map((row) => (row.segment === 7 ? { ...row, metricx: 10 * row["comet-kiwi"] } : row));
  const [{ segment, source, correlation, favourites }] = (await first(rows)).disagreements;
  const byKiwi = rows.filter((row) => row.segment === 7).sort((a, b) => b["comet-kiwi"] - a["comet-kiwi"]);
  assert.deepEqual([segment, source, correlation], ["7", "Sentence 7", -1]);
  assert.deepEqual(
    favourites.map(({ translation }) => translation),
    [byKiwi[0].translation, byKiwi[4].translation],
  );
});

test("negated MetricX is refused, and another version is named", async () => {
  await assert.rejects(run(madeUpRows().map((row) => ({ ...row, metricx: -row.metricx }))), {
    code: "bad-input",
    message: /sign/,
  });
  const called = (name) => run(madeUpRows().map(({ metricx, ...row }) => ({ ...row, [name]: metricx })));
  assert.match((await called("MetricX-23-QE")).warnings.join(), /come from MetricX-23-QE/);
  assert.doesNotMatch((await called("MetricX-24-Hybrid-XL")).warnings.join(), /come from/);
});

test("bad options are refused by name, and a run can be cancelled", async () => {
  const input = tableFile(madeUpRows());
  for (const [options, message] of [
    [{ pairs: ["best"] }, /no pair "best"/],
    [{ pairs: ["labse+labse"] }, /two different metrics/],
    [{ pairs: ["labse+metricx"] }, /no minimum.*calibrate/],
    [{ models: { metricx: "google/metricx-24-hybrid-large-v2p6" } }, /belongs to google\/metricx-24-hybrid-xl/],
    [{ models: { kiwi: "Unbabel/wmt22-cometkiwi-da" } }, /names kiwi, which is not among/],
    [{ show: ["z"] }, /no solution "z"/],
    [{ exclude: [..."abcde"] }, /no translations/],
    [{ rankWith: "bleu" }, /"bleu" is neither/],
    [{ resources: { de: "rich" } }, /high, medium or low/],
    [{ limit: 0 }, /limit/],
  ]) {
    await assert.rejects(rankTranslations(input, options), { code: "bad-option", message });
  }
  await assert.rejects(rankTranslations(input, { signal: AbortSignal.abort() }), { name: "AbortError" });
});
