import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { loadRun, measureAccuracy, rankLanguages, saveRun } from "../../dist/index.js";
import { startNode } from "../support/child.js";
import { corpusFolder, madeUpTexts } from "../support/made-up-corpus.js";
import { CLI, fixture } from "../support/paths.js";
import { scratch } from "../support/scratch.js";

const MODEL = fixture("models/llama");
const task = fixture("accuracy/m_arc");
const lingrank = (...args) => startNode([CLI, ...args]).ended;

test("the command prints a table, says what did not fit the context, and keeps the run", async () => {
  const out = join(scratch(), "run");
  const { status, stdout, stderr } = await lingrank("accuracy", MODEL, "--task", task, "--out", out);
  assert.equal(status, 0, stderr);
  assert.match(stdout, /German +de +19 +\d+\.\d% \[\d+\.\d%, \d+\.\d%\] +25\.0%/);
  assert.match(stderr, /after fewer examples, to fit 512 tokens: \w\w \(1\), \w\w \(1\)/);
  assert.match(stderr, /longer than 512 tokens by themselves/);
  assert.match(readFileSync(join(out, "report.html"), "utf8"), /German/);

  const saved = await loadRun(out, ["accuracy"]);
  for (const { correct, perQuestion, shortened, tooLong } of saved.languages) {
    assert.equal(correct, [...perQuestion.picked].filter((letter, at) => letter === perQuestion.answers[at]).length);
    assert.deepEqual([shortened, tooLong], [1, 1]);
  }
  const again = await measureAccuracy(MODEL, { task });
  assert.deepEqual([again.timing.tokens, again.languages, again.signature], [0, saved.languages, saved.signature]);
  assert.equal((await measureAccuracy(MODEL, { task, cache: false })).timing.tokens, saved.timing.tokens);
});

test("a dry run counts the work", async () => {
  const { stdout } = await lingrank("accuracy", MODEL, "--task", task, "--limit", "7", "--dry-run", "--json");
  assert.match(JSON.parse(stdout).summary, /^2 languages, 14 questions, about [\d,]+ tokens/);
});

test("an encoder and bad options are refused", async () => {
  await assert.rejects(measureAccuracy(fixture("models/bert"), { task }), { code: "unsupported-model" });
  await assert.rejects(measureAccuracy(MODEL, { task, shots: 1.5 }), { code: "bad-option", message: /shots/ });
  await assert.rejects(measureAccuracy(MODEL, { task, languages: ["Thai"] }), /no language "Thai". It has de, en/);
});

test("a saved run, as a folder or as JSON, serves as --against", async () => {
  const run = await measureAccuracy(MODEL, { task, shots: 0, precision: "float32" });
  const folder = join(scratch(), "run");
  await saveRun(run, folder);
  const corpus = corpusFolder(madeUpTexts(10));
  const german = run.languages.find(({ id }) => id === "de").accuracy.value;
  for (const path of [folder, join(folder, "run.json")]) {
    const { against } = await rankLanguages(MODEL, { corpus, precision: "float32", against: path });
    assert.deepEqual([against.points, against.unused], [[{ id: "deu", label: "de", value: german }], ["en"]]);
  }
});
