import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { gradeAnswers, rankAccuracies } from "../../dist/accuracy/results.js";
import { compareRuns } from "../../dist/index.js";
import { startNode } from "../support/child.js";
import { assertClose } from "../support/close.js";
import { madeUpRun } from "../support/made-up-runs.js";
import { CLI } from "../support/paths.js";
import { scratch } from "../support/scratch.js";

const HUNDRED = Array.from({ length: 100 }, (_, index) => index);

/** A run that answers the questions numbered from `first` to under `end` rightly, by language. */
function accuracyRun(name, rightRanges, { asked = HUNDRED, textHash = "same" } = {}) {
  const questions = asked.map((n) => ({ id: `q${n}`, options: [..."wxyz"], answer: 0 }));
  const results = Object.entries(rightRanges).map(([id, [first, end]]) =>
    gradeAnswers(
      { id, examples: [], questions, textHash },
      asked.map((n) => ({ letter: n >= first && n < end ? 0 : 1, shots: 0, tokens: 1 })),
    ),
  );
  return {
    ...madeUpRun(name, {}, { model: { revision: name, family: name } }),
    kind: "accuracy",
    task: { name: "made-up", hash: textHash, design: "paired" },
    settings: { device: "cpu", precision: "float32", shots: 4, limit: 100, seed: 1 },
    languages: rankAccuracies(results, true),
  };
}

// In Thai 10 points are too few for an unpaired test. In German the same 10 points are not steady.
const TUNED = { en: [0, 68], de: [20, 90], th: [0, 50] };
const base = accuracyRun("base", { en: [0, 80], de: [0, 60], th: [0, 40] });
const tuned = accuracyRun("tuned", TUNED);
const winnersOf = ({ languages }) => Object.fromEntries(languages.map(({ id, winners }) => [id, winners]));

test("a language has statsmodels' Wilson interval, and a rank from paired tests", () => {
  assertClose(base.languages[0].accuracy, { value: 0.8, low: 0.7111708, high: 0.8666331 }, 1e-6);
  assert.deepEqual(
    tuned.languages.map(({ id, rank }) => [id, rank.best, rank.worst]),
    [
      ["de", 1, 2],
      ["en", 1, 2],
      ["th", 3, 3],
    ],
  );
});

test("winners and changes come from SciPy's ttest_rel with statsmodels' Holm correction", () => {
  const record = compareRuns([base, tuned]);
  assert.deepEqual(winnersOf(record), { en: ["base"], de: ["base", "tuned"], th: ["tuned"] });
  const [{ validated, languages }] = record.changes;
  const change = (id) => languages.find((language) => language.id === id);
  assertClose(
    ["en", "de", "th"].map((id) => change(id).p),
    [0.0011619, 0.1583399, 0.0025497],
    1e-6,
  );
  assert.deepEqual(
    ["en", "de", "th"].map((id) => change(id).verdict),
    ["loss", "unclear", "gain"],
  );
  assert.deepEqual([record.score, validated, record.warnings], ["accuracy", true, []]);
});

test("runs are paired by question, and name no winner on other questions", () => {
  const fewer = accuracyRun("tuned", TUNED, { asked: HUNDRED.slice(20).reverse() });
  const thai = compareRuns([base, fewer]).changes[0].languages.find(({ id }) => id === "th");
  assertClose(thai.difference.value, 10 / 80, 1e-9);

  const other = accuracyRun("tuned", TUNED, { textHash: "other" });
  assert.deepEqual(winnersOf(compareRuns([base, other])), { en: null, de: null, th: null });
  assert.throws(() => compareRuns([base, other], { maxDrop: 0.5 }), /cannot check/);
  assert.throws(() => compareRuns([base, tuned], { by: "alignment" }), /An accuracy run has no alignment/);
});

test("beside languages runs, accuracy runs add English's own accuracy, which --max-drop checks too", async () => {
  const ranking = (name) => madeUpRun(name, { deu: HUNDRED.map((n) => n / 100) }, { model: { revision: name } });
  const runs = [ranking("base"), ranking("tuned"), tuned, base];
  const { score, changes } = compareRuns(runs);
  const { before, after, verdict } = changes[0].english;
  assert.deepEqual([score, before.value, after.value, verdict], ["alignment", 0.8, 0.68, "loss"]);
  assert.throws(() => compareRuns([ranking("base"), base]), /languages --against/);

  const folder = scratch(Object.fromEntries(runs.map((run, index) => [`${index}.json`, JSON.stringify(run)])));
  const paths = runs.map((_, index) => join(folder, `${index}.json`));
  const compare = (...args) => startNode([CLI, "compare", ...args]).ended;
  const mixed = await compare(...paths, "--max-drop", "0.1", "--out", join(folder, "out"));
  assert.equal(mixed.status, 3, mixed.stderr);
  assert.match(mixed.stdout, /English \(accuracy\) +en +-0\.120/);
  const alone = await compare(paths[3], paths[2], "--max-drop", "0.15");
  assert.equal(alone.status, 0, alone.stderr);
  assert.match(alone.stdout, /Thai +th +40\.0% \[30\.9%, 49\.8%\] +50\.0% \[40\.4%, 59\.6%\] +tuned/);
});
