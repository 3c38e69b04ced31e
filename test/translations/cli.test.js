import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { parse } from "csv-parse/sync";
import { readTranslations } from "../../dist/formats/translations/read.js";
import { startNode } from "../support/child.js";
import { cohereServer } from "../support/cohere-server.js";
import { oneFile } from "../support/one-file.js";
import { CLI } from "../support/paths.js";
import { scratch } from "../support/scratch.js";
import { lingrank, madeUpRows, tableFile } from "../support/translation-tables.js";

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
  assert.match(stdout, /^Solutions can be ranked in 3 of 4 languages\.$/m);
  assert.match(stdout, /^de +\[2Jtop line +this run$/m);
  assert.match(stdout, /^de +0\.\d+ \[.*\] +0\.534 +high enough +60 /m);
  assert.match(stdout, /^tk +cannot tell +-$/m);
  assert.match(stdout, /^ +2 +b +-?0\.\d\d ±0\.\d\d +0\.\d{3} +\d\.\d\d\nand 1 more/m);
  assert.match(stdout, /^low +2 +1 /m);
  assert.doesNotMatch(stdout.replace(/^lingrank:.*/m, ""), /outcome|\bpair|not run|disagrees/i);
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
    "20",
    "--dry-run",
  );
  assert.match(stdout, /1 language, 5 solutions, 100 translations[\s\S]*120 texts/);
  assert.equal(calls.length, 0);
});

test("the review sheet that --out writes ranks its language once it is filled in", async () => {
  const [input, out] = [tableFile(madeUpRows({ noise: 9 })), scratch()];
  await lingrank("translations", input, "--out", out);
  const sheet = join(out, "review/sheet-de.csv");
  writeFileSync(
    sheet,
    readFileSync(sheet, "utf8").replace(/ (\w),$/gm, (row, solution) => row + (solution.charCodeAt(0) - 50)),
  );
  const { stdout } = await lingrank("translations", input, "--human", join(out, "review"));
  assert.match(stdout, /^e is best in German, by people's ratings\./);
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

const TWO = { old: 0, new: 1 };

test("two files get a sentence to repeat, means, differences and the worst segments", async (t) => {
  const rows = madeUpRows({ levels: TWO });
  const { stdout } = await lingrank("translations", tableFile(rows));
  const gaps = Array.from({ length: 60 }, (_, segment) => {
    const [before, after] = rows.filter((row) => row.segment === segment);
    return { segment, kiwi: after["comet-kiwi"] - before["comet-kiwi"], metricx: before.metricx - after.metricx };
  });
  const [won, lost] = [1, -1].map((sign) => gaps.filter(({ kiwi, metricx }) => sign * kiwi > 0 && sign * metricx > 0));
  assert.ok(
    stdout.startsWith(
      `new is better than old in German. Against old, new wins ${won.length} segments and loses ${lost.length};`,
    ),
  );
  assert.match(stdout, /^Published results show .* from English into German/m);
  const gap = gaps.reduce((sum, { kiwi }) => sum + kiwi / 60, 0).toFixed(3);
  assert.match(stdout, new RegExp(`^old +${gap} \\[0\\.\\d+, 0\\.\\d+\\] +-\\d`, "m"));
  const [, worst] =
    /Where new is worst against old\n {2}Segment (\d+): Sentence \1\n.*: Satz \1 new\n.*: Satz \1 old\n/.exec(stdout);
  assert.ok(lost.some(({ segment }) => segment === Number(worst)));

  // Two embeddings could say nothing about two files, so nothing is bought.
  const { calls } = await cohereServer(t);
  const lines = (solution, key) => rows.flatMap((row) => (row.solution === solution ? row[key] : [])).join("\n");
  const folder = scratch({
    "en.txt": lines("old", "source"),
    "v1/de.txt": lines("old", "translation"),
    "v2/de.txt": lines("new", "translation"),
  });
  const [source, ...files] = ["en.txt", "v1/de.txt", "v2/de.txt"].map((name) => join(folder, name));
  const plain = await lingrank(
    "translations",
    "--source",
    source,
    "--language",
    "de",
    ...files,
    source,
    "--pairs",
    "similarity",
    "--json",
  );
  const [language] = JSON.parse(plain.stdout).languages;
  assert.deepEqual(
    [language.solutions.map(({ solution }) => solution), language.segments, calls.length],
    [["v1", "v2"], 60, 0],
  );
  assert.match(plain.stderr, /do not score de, where that could lead to no answer/);
});

test("a disputed lead is in the first lines", async () => {
  const rows = madeUpRows().map((row) => ({
    ...row,
    "GEMBA-DA": (row.solution === "a" ? 55 : 60) + row["comet-kiwi"],
  }));
  const { stdout } = await lingrank("translations", tableFile(rows));
  assert.match(
    stdout.split("\n")[1],
    /^a's lead is disputed in German: it scores higher than b, .* but GEMBA-DA finds the opposite\.$/,
  );
});

test("hidden solutions are named nowhere that people read, and faults are listed by segment", async () => {
  const levels = { secret: 3, a: 2, b: 1, c: 0 };
  const spoil = (row) => (row.segment === 4 && row.solution !== "a" ? { ...row, translation: "" } : row);
  const rows = madeUpRows({ levels, noise: 0.6 })
    .map(spoil)
    .filter(({ segment, solution }) => segment !== 9 || solution === "a" || solution === "b");
  const out = scratch();
  const { stdout, stderr } = await lingrank("translations", tableFile(rows), "--show", "a,b,c", "--out", out);
  const tables = ["gate", "rankings", "overall", "solutions", "differences", "faults"].map((name) => `${name}.csv`);
  for (const text of [
    stdout,
    stderr,
    ...["report.html", ...tables].map((name) => readFileSync(join(out, name), "utf8")),
  ]) {
    assert.doesNotMatch(text, /secret/);
  }
  const table = (name) => parse(readFileSync(join(out, name)), { bom: true, columns: true });
  assert.deepEqual(
    table("faults.csv").map(({ solution, segment, fault, source, empty }) =>
      [solution, segment, fault, source, empty].join(),
    ),
    ["c,9,missing,Sentence 9,0", "b,4,empty,Sentence 4,1", "c,4,empty,Sentence 4,1"],
  );
  assert.deepEqual(
    table("solutions.csv").map(({ solution, beats, missing }) => [solution, beats, missing].join()),
    ["a,b; c,0", "b,c,0", "c,,1"],
  );
});
