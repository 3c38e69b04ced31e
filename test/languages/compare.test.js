import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { compareRuns } from "../../dist/index.js";
import { compareRecordSchema } from "../../dist/record/compare.js";
import { startNode } from "../support/child.js";
import { assertClose } from "../support/close.js";
import { madeUpRun } from "../support/made-up-runs.js";
import { CLI } from "../support/paths.js";
import { scratch } from "../support/scratch.js";

// Sentences differ far more than the models do, so only a paired test can see the changes.
const SENTENCES = [0.0, 0.3, -0.2, 0.1, -0.3, 0.2, -0.1, 0.0];
const NOISE = [0.01, -0.01, 0.0, 0.02, -0.02, 0.01, -0.01, 0.0];
const scores = (level, noise = 0) => SENTENCES.map((value, index) => level + value + noise * NOISE[index]);
const BASE = { deu: scores(0.5), fra: scores(0.47), tha: scores(0.3), swh: scores(0.1) };
const TUNED = { deu: scores(0.45, 1), fra: scores(0.46, 1), tha: scores(0.4, 1), swh: scores(0.085, 1) };
const [base, tuned] = [madeUpRun("base", BASE), madeUpRun("tuned", TUNED)];

test("gains and losses equal SciPy's ttest_rel with statsmodels' Holm correction", () => {
  const record = compareRecordSchema.parse(compareRuns([base, tuned]));
  const [{ languages, validated }] = record.changes;
  assert.deepEqual(
    languages.map(({ id, verdict, paired }) => [id, verdict, paired]),
    [
      ["deu", "loss", true],
      ["swh", "loss", true],
      ["fra", "unclear", true],
      ["tha", "gain", true],
    ],
  );
  assertClose(
    languages.map(({ p }) => p),
    [3.8531e-5, 0.02849151, 0.06758329, 4.594e-7],
    1e-7,
  );
  assertClose(languages[0].difference, { value: -0.05, low: -0.060946, high: -0.039054 }, 1e-6);
  assertClose(record.pairs[0], { languages: 4, commonSublist: 0.75, spearman: 0.8, kendall: 2 / 3 }, 1e-9);
  assert.deepEqual([validated, record.warnings, record.maxDrop], [true, [], null]);
});

test("only a loss that is both significant and larger than `maxDrop` exceeds it", () => {
  const exceeded = (maxDrop) => compareRuns([base, tuned], { maxDrop }).maxDrop.exceeded.map(({ id }) => id);
  assert.deepEqual([exceeded(0), exceeded(0.02), exceeded(0.06)], [["deu", "swh"], ["deu"], []]);
});

test("`maxDrop` refuses runs that it cannot check", () => {
  const check = (run) => () => compareRuns([base, run], { maxDrop: 0.01 });
  assert.throws(check(madeUpRun("b", TUNED, { settings: { layers: [6] } })), /differ in layers \(5 against 6\)/);
  assert.throws(check(madeUpRun("b", TUNED, { textHash: "other" })), /differ in the texts of deu/);
  assert.throws(check(madeUpRun("b", { deu: TUNED.deu })), /b lacks fra, tha, swh/);
  assert.throws(() => compareRuns([base, tuned], { maxDrop: 5 }), /own units/);
  assert.throws(() => compareRuns([base]), /two runs/);
});

test("other spellings join, other texts are unpaired, and differing settings and unrelated models are flagged", () => {
  const other = madeUpRun(
    "base",
    { de: TUNED.deu, th: TUNED.tha, ig: scores(0) },
    { textHash: "other", model: { family: "gemma" }, settings: { precision: "int8" } },
  );
  const { runs, languages, changes, warnings } = compareRuns([base, other]);
  assert.deepEqual(
    runs.map(({ label }) => label),
    ["base #1", "base #2"],
  );
  assert.deepEqual(
    languages.map(({ id, scores }) => `${id} ${scores.map((score) => (score ? "+" : "-")).join("")}`),
    ["deu ++", "fra +-", "tha ++", "swh +-", "ig -+"],
  );
  assert.ok(
    !changes[0].validated && changes[0].languages.every(({ paired, verdict }) => !paired && verdict === "unclear"),
  );
  assert.match(warnings[0], /^Alignment cannot be compared between unrelated models/);
  assert.match(warnings[1], /precision \(float32 against int8\); the texts of deu, tha/);
});

test("a model of the same shape with another tokenizer is unrelated", () => {
  const other = { ...tuned, languages: tuned.languages.map((language) => ({ ...language, tokenRatio: 1.2 })) };
  assert.equal(compareRuns([base, other]).changes[0].validated, false);
});

test("ranks span the languages that a paired test cannot tell apart", () => {
  const { languages } = madeUpRun("m", { deu: scores(0.5), fra: scores(0.495, 1), tha: scores(0.45, -1) });
  assert.deepEqual(
    languages.map(({ rank }) => [rank.best, rank.worst]),
    [
      [1, 2],
      [1, 2],
      [3, 3],
    ],
  );
});

test("the command reads folders and JSON files, and exits with 3 on a loss", async () => {
  const folder = scratch({ "base/run.json": JSON.stringify(base), "tuned.json": JSON.stringify(tuned) });
  const compare = (drop) =>
    startNode([CLI, "compare", join(folder, "base"), join(folder, "tuned.json"), "--max-drop", drop]).ended;
  const [failed, passed] = await Promise.all([compare("0.02"), compare("0.1")]);
  assert.deepEqual([failed.status, passed.status], [3, 0]);
  assert.match(failed.stdout, /German +deu +-0\.050 \[-0\.061, -0\.039\] +<0\.001 +yes +loss/);
  assert.match(failed.stdout, /Failed: .* in deu \(#2, alignment\)/);
});
