// The terminal, the report and the CSV files of one run, set against each other.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { parse } from "csv-parse/sync";
import { startNode } from "../support/child.js";
import { corpusFolder, madeUpTexts } from "../support/made-up-corpus.js";
import { CLI, fixture } from "../support/paths.js";
import { scratch } from "../support/scratch.js";
import { madeUpRows, tableFile, withoutTexts } from "../support/translation-tables.js";

async function views(...args) {
  const out = scratch();
  const { status, stdout, stderr } = await startNode([CLI, ...args, "--out", out]).ended;
  assert.equal(status, 0, stderr);
  const html = readFileSync(join(out, "report.html"), "utf8").replace(/<(style|script)[\s\S]*?<\/\1>/g, "");
  return {
    terminal: stdout,
    html,
    report: html
      .replace(/<\/t[dh]>/g, "  ")
      .replace(/<\/tr>|<\/h\d>/g, "\n")
      .replace(/<[^>]+>/g, "")
      .replace(/[−–]/g, "-"),
    csv: (name) => parse(readFileSync(join(out, name)), { bom: true, columns: true }),
  };
}

test("they count the same ranked languages, with people's ratings among them", async () => {
  const rows = [...madeUpRows(), ...["fr", "tk"].flatMap((language) => madeUpRows({ language, noise: 9 }))];
  rows[3].translation = "";
  const ratings = rows.flatMap(({ language, segment, solution }) =>
    language === "fr" ? { language, segment, solution, rating: solution.charCodeAt(0) + (segment % 3) } : [],
  );
  const { terminal, report, csv } = await views("translations", tableFile(rows), "--human", tableFile(ratings));
  assert.equal(new Set(csv("rankings.csv").map(({ language }) => language)).size, 2);
  const [{ agreement, agreementLow, agreementHigh }] = csv("gate.csv");
  const [value, low, high] = [agreement, agreementLow, agreementHigh].map((figure) => Number(figure).toFixed(3));
  for (const view of [terminal, report]) {
    assert.match(view, /Solutions can be ranked in 2 of 3 languages/);
    assert.ok(view.includes(`${value} [${low}, ${high}]`));
    assert.match(view, /Faulty segments[\s\S]*Empty/);
    assert.match(view, /a is best in German\./);
    assert.match(view, /e is best in French, by people's ratings\./);
    assert.match(view, /Overall/);
  }
});

test("neither shows scores or an order that embeddings cannot support", async () => {
  const rows = madeUpRows({ metrics: ["labse", "cohere"], levels: { z: 2.1, y: 2, c: 0, d: -2 } }).map(withoutTexts);
  const { terminal, html, report, csv } = await views("translations", tableFile(rows));
  assert.deepEqual(
    csv("rankings.csv").map(({ solution }) => solution),
    ["y", "z", "c", "d"],
  );
  assert.match(terminal, /^y and z share the lead[\s\S]*^Rank +Solution +labse +cohere\n.*\n +1-2 +y .*\n +1-2 +z /m);
  assert.match(report, /y and z share the lead/);
  assert.doesNotMatch(html, /standard deviations/);
});

test("they give a model's languages the same figures", async () => {
  const corpus = corpusFolder(madeUpTexts(30));
  const { terminal, report, csv } = await views("languages", fixture("models/llama"), "--corpus", corpus);
  assert.equal(csv("languages.csv").length, 3);
  for (const { name, alignment, alignmentHigh, mexa } of csv("languages.csv")) {
    const figures = `${Number(alignment).toFixed(3)} ±${(alignmentHigh - alignment).toFixed(3)} .* ${Number(mexa).toFixed(2)} `;
    for (const view of [terminal, report]) assert.match(view, new RegExp(`${name} .* ${figures}`));
  }
});
