import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readTranslations } from "../../dist/formats/translations/read.js";
import { startNode } from "../support/child.js";
import { cohereServer } from "../support/cohere-server.js";
import { oneFile } from "../support/one-file.js";
import { CLI } from "../support/paths.js";
import { scratch } from "../support/scratch.js";
import { madeUpRows, tableFile } from "../support/translation-tables.js";

async function lingrank(...args) {
  const { status, stdout, stderr } = await startNode([CLI, ...args]).ended;
  assert.equal(status, 0, stderr);
  return { stdout, stderr };
}
const saved = (name, contents) => join(scratch({ [name]: contents }), name);

test("translations prints verdicts, rankings and summaries, and users' names stay text", async () => {
  const levels = { "\x1b[2Jtop\nline": 2, b: 0, c: -2 };
  const rows = [
    ...["de", "fr", "ja"].flatMap((language) => madeUpRows({ language, levels })),
    ...madeUpRows({ language: "tk", levels, noise: 9 }),
  ];
  const { stdout, stderr } = await lingrank(
    "translations",
    tableFile(rows),
    "--top",
    "2",
    "--resources",
    "fr=low,ja=medium",
  );
  assert.match(stdout, /in 3 of 4 languages\. Not run: similarity/);
  assert.match(stdout, /^de +quality +0\.\d+ \[.*\] +0\.534 +agrees +60 .* one +\[2Jtop line$/m);
  assert.match(stdout, /^tk .* neither +cannot tell$/m);
  assert.match(stdout, /^ +2 +b +-?0\.\d\d ±0\.\d\d\nand 1 more/m);
  assert.match(stdout, /^low +2 +0 +1 +1 /m);
  assert.match(stderr, /does not cover Turkmen/);
  assert.ok(!(stdout + stderr).includes("\x1b"));
});

test("the table that score prints, and the record that calibrate prints, are read by translations", async (t) => {
  await cohereServer(t);
  const input = tableFile(
    madeUpRows({ metrics: ["labse"], segments: 20 }).map(({ solution, ...row }) => ({
      ...row,
      "Tool, version": solution,
    })),
  );
  const { stdout: table, stderr } = await lingrank(
    "score",
    input,
    "--metrics",
    "cohere",
    "--columns",
    "solution=Tool, version",
  );
  assert.match(stderr, /Sending 120 texts to Cohere/);
  const scored = saved("scored.csv", table);
  const thresholds = (await lingrank("calibrate", scored, "--json")).stdout;
  const { stdout } = await lingrank(
    "translations",
    scored,
    "--thresholds",
    saved("minimums.json", thresholds),
    "--json",
  );
  const { minimum, languages } = JSON.parse(thresholds).pairs.similarity;
  const result = JSON.parse(stdout).languages[0].pairs.similarity;
  assert.deepEqual([result.minimum, result.agreement], [minimum, languages[0].agreement]);
});

test("a dry run states the API volume and sends nothing", async (t) => {
  const { calls } = await cohereServer(t);
  const { stdout } = await lingrank(
    "translations",
    tableFile(madeUpRows({ metrics: ["labse"] })),
    "--pairs",
    "similarity",
    "--limit",
    "10",
    "--dry-run",
  );
  assert.match(stdout, /1 language, 5 solutions, 50 translations[\s\S]*60 texts/);
  assert.equal(calls.length, 0);
});

test("the review sheet that --out writes ranks its language once it is filled in", async () => {
  const [input, out] = [tableFile(madeUpRows({ noise: 9 })), scratch()];
  await lingrank("translations", input, "--out", out);
  const sheet = join(out, "review/sheet-de.csv");
  writeFileSync(
    sheet,
    readFileSync(sheet, "utf8").replace(/ (\w),$/gm, (row, solution) => row + solution.charCodeAt(0)),
  );
  const { stdout } = await lingrank("translations", input, "--human", join(out, "review"));
  assert.match(stdout, /^de .* neither +e, say people$/m);
});

test("redirected, score's table holds the texts as they were scored, and reads back the same", async (t) => {
  await cohereServer(t);
  const texts = ["a\ttab", "an \u001b[31m escape \u202e", "- a dash", "'- Hello,' he said", "=1+1"];
  const rows = texts.map((translation, segment) => ({
    language: "de",
    segment,
    solution: "a",
    source: "One",
    translation,
  }));
  const input = oneFile("input.jsonl", rows.map((row) => JSON.stringify(row)).join("\n"));
  const { stdout } = await startNode([CLI, "score", input, "--metrics", "cohere"]).ended;
  assert.deepEqual((await readTranslations(oneFile("scored.csv", stdout))).languages[0].translations, texts);
});
