import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { startNode } from "../support/child.js";
import { corpusFolder, madeUpTexts } from "../support/made-up-corpus.js";
import { CLI, fixture } from "../support/paths.js";

const lingrank = (...args) => startNode([CLI, ...args]);
const LANGUAGES = ["languages", fixture("models/llama"), "--precision", "float32"];
const SMALL = [...LANGUAGES, "--languages", "de,Thai", "--limit", "12"];

test("the result goes to standard output as a table or as JSON, and progress to standard error", async () => {
  const { stdout, stderr, status } = await lingrank(...SMALL).ended;
  assert.equal(status, 0);
  assert.match(stdout, /Rank +Language +Id +Alignment +Surface +Parity +Bits per byte +Similarity/);
  assert.match(stdout, /quick demonstration/);
  assert.match(stderr, /Scoring 2 languages/);

  const { languages, signature } = JSON.parse((await lingrank(...SMALL, "--json").ended).stdout);
  const german = languages.find(({ id }) => id === "deu");
  assert.match(stdout, new RegExp(`German +deu +${german.alignment.value.toFixed(3)} ±`));
  assert.match(signature, /precision:float32\|code:\w{8}\|layers:1,2\|corpus:udhr@\w+\|baseline:eng\|limit:12/);
});

test("a dry run plans the 16 sample languages, whatever the baseline, and scores nothing", async () => {
  const { stdout, stderr } = await lingrank(...LANGUAGES, "--dry-run", "--baseline", "German").ended;
  assert.match(stdout, /^16 languages, 784 pairs.*\n\nModel +Download +Memory +Time/);
  assert.equal(stderr, "");
});

test("mistakes get one line, no stack, and exit code 2", async () => {
  const cases = [
    [[...SMALL, "--limit", "1.5"], /whole number/],
    [[...LANGUAGES, "--languages", "Elvish\x1b[31m"], /udhr has no language "Elvish\[31m"/],
    [["langauges"], /Did you mean languages/],
  ];
  for (const [args, message] of cases) {
    const { stdout, stderr, status } = await lingrank(...args).ended;
    assert.deepEqual([stdout, status], ["", 2]);
    assert.match(stderr, message);
    assert.doesNotMatch(stderr, /\n +at /);
  }
});

test("a reader that has left is no failure", async () => {
  const child = spawn(process.execPath, [CLI, ...SMALL, "--json"], { stdio: ["ignore", "pipe", "pipe"] });
  child.stdout.destroy();
  child.stderr.destroy();
  assert.deepEqual(await once(child, "close"), [0, null]);
});

test("Ctrl-C ends a run with exit code 130 and no result", { skip: process.platform === "win32" }, async () => {
  const run = lingrank(...LANGUAGES, "--corpus", corpusFolder(madeUpTexts(10_000)));
  await run.says(/Scoring/);
  const { stdout, stderr, status } = await run.kill("SIGINT");
  assert.deepEqual([stdout, status], ["", 130]);
  assert.match(stderr, /Interrupted/);
});
