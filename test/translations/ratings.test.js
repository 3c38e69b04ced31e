import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { readTable } from "../../dist/formats/table/read.js";
import { rankTranslations, saveRun } from "../../dist/index.js";
import { assertClose } from "../support/close.js";
import { normals } from "../support/numbers.js";
import { oneFile } from "../support/one-file.js";
import { fixture } from "../support/paths.js";
import { refuses } from "../support/refuses.js";
import { filesIn, scratch } from "../support/scratch.js";
import { first, lingrank, madeUpRows, order, run, tableFile, wins } from "../support/translation-tables.js";

// These model-written sheets are in the form that version 0.1.0 wrote.
const caseOf = (name) => fixture(`cases/ratings/${name}`);
const rated = (path, options) => rankTranslations(caseOf("in.csv"), { human: [path], ...options });
const language = ({ languages }, wanted) => languages.find(({ id }) => id === wanted);
const german = async (name, options) => language(await rated(caseOf(name), options), "de");
/** Maasai has no standing, so people alone can rank it. */
const unrankable = (options) => madeUpRows({ language: "mas", noise: 9, ...options });

test("a partly rated sheet ranks all of its solutions, also without the unrated rows", async () => {
  for (const name of ["sheet-de.csv", "half-rated.csv"]) {
    const shortened = oneFile(name, readFileSync(caseOf(name), "utf8").replace(/^.*,\r?\n/gm, ""));
    for (const path of [caseOf(name), shortened]) {
      const result = language(await rated(path), "de");
      assert.deepEqual([order(result), result.rankedBy.kind], ["AlphaBetaGammaDelta", "human"]);
    }
  }
});

test("85% is 85, and a rating off the scale is refused with its line", async () => {
  const plain = oneFile("plain.csv", readFileSync(caseOf("percent.csv"), "utf8").replaceAll("%", ""));
  assert.deepEqual((await german("percent.csv")).ranking, language(await rated(plain), "de").ranking);
  await refuses(german("typo.csv"), /line 5: the rating "3535" is not between 0 and 100/);
  const own = unrankable().map((row, index) => ({ ...row, rating: index === 8 ? 44 : 1 + (index % 5) }));
  await refuses(run(unrankable(), { human: [tableFile(own)] }), /line 10: the rating "44" is far above/);
});

test("two rated segments tell nothing apart", async () => {
  assert.equal(wins(await german("two-segments.csv")), "");
  const { ranking, review } = await german("two-segments.csv", { evidence: "none" });
  assert.deepEqual([ranking, review.round, review.solutions.length], [null, 2, 4]);
});

test("folders are read in depth, and each skipped file and label is named", async () => {
  for (const name of ["review", "review-sub"]) {
    assert.equal(language(await rated(caseOf(name)), "fr").rankedBy.kind, "human");
  }
  assert.match((await rated(caseOf("own.csv"))).warnings.join(), /"Französisch" match no language/);
  const folder = scratch({
    ...filesIn(caseOf("review")),
    "notes.txt": "Done, thanks",
    "sheet-it.ods": "x",
    "hours.csv": "name,hours\nA,2",
  });
  assert.match((await rated(folder)).warnings.join(), /Not read.*hours\.csv.*notes\.txt.*sheet-it\.ods/);
  const spellings = readFileSync(caseOf("own.csv"), "utf8")
    .replace(/^Französisch,(?=\d,)/gm, "French,")
    .replaceAll("Französisch", "fr");
  assert.equal(language(await rated(oneFile("own.csv", spellings)), "fr").human.segments, 40);
});

test("Google's MQM averages are read as they lie, and --columns reaches ratings", async () => {
  const check = async (path, columns) =>
    (await rankTranslations(caseOf("mqm-averages/scores.csv"), { human: [path], language: "de", columns })).languages[0]
      .human.ranking;
  const expected = { spearman: 1, pairwiseAccuracy: 1, claimed: 3, reversed: 0 };
  for (const name of ["avg_seg_scores.tsv", "tabs_only.tsv"])
    assertClose(await check(caseOf(`mqm-averages/${name}`)), expected, 1e-12);
  const penalties = readFileSync(caseOf("mqm-averages/tabs_only.tsv"), "utf8").replaceAll("-", "");
  await refuses(check(oneFile("a.tsv", penalties)), /above 0.*--columns rating=-mqm_avg_score/);
  assertClose(
    await check(oneFile("a.tsv", penalties.replace("mqm_avg_score", "Fehler")), { rating: "-Fehler" }),
    expected,
    1e-12,
  );
});

test("raters' strictness is fitted as statsmodels fits it, from a column or from their files", async () => {
  // By test/oracles/clusters.py.
  const { rows, behindA } = JSON.parse(readFileSync(fixture("gate/clusters.json"), "utf8")).ratings;
  const files = ["strict", "lenient"].map((name) =>
    tableFile(rows.flatMap(({ rater, ...row }) => (rater === name ? row : []))),
  );
  for (const human of [[tableFile(rows)], files]) {
    const result = await first(unrankable({ levels: { a: 0, b: 0, c: 0 } }), { human, language: "mas" });
    const [a, b, c] = result.ranking.map(({ score }) => score.value);
    assertClose({ b: a - b, c: a - c }, behindA, 1e-6);
    assert.deepEqual([wins(result), result.human.raters], ["a>b a>c b>c", 2]);
  }
});

test("raters who contradict each other, or share no solution, prove nothing", async () => {
  const normal = normals(1);
  const rows = unrankable({ levels: { a: 0, b: 0 } });
  const by = (rater, lead, some = rows) =>
    some.map((row) => ({ ...row, rater, rating: 50 + (row.solution === "a" ? lead : 0) + 3 * normal() }));
  const result = (...ratings) => run(rows, { human: [tableFile(ratings.flat())] });
  const split = await result(by("one", 30), by("two", -8));
  assert.deepEqual(
    [wins(split.languages[0]), split.languages[0].solutions[0].disputed],
    ["", [{ solution: "b", by: "two" }]],
  );
  assert.match(split.warnings.join(), /contradict each other\. a is better than b for one, and worse for two/);
  assert.equal(wins((await result(by("one", 30), by("two", -8), by("three", 20))).languages[0]), "a>b");

  const apart = await result(
    ..."ab".split("").map((name) =>
      by(
        `rater ${name}`,
        30,
        rows.filter(({ solution }) => solution === name),
      ),
    ),
  );
  assert.equal(wins(apart.languages[0]), "");
  assert.match(apart.warnings.join(), /no rater links a and b/);
});

test("a further round spends the ratings that the lead needs on the solutions still in question", async () => {
  const normal = normals(3);
  const taste = { a: 72, b: 66, c: 30, d: 25, e: 20 };
  const fill = ({ rows }) =>
    tableFile(
      rows.map((row) => ({
        ...row,
        rating: Math.max(0, Math.min(100, taste[row.translation.at(-1)] + 10 * normal())),
      })),
    );
  const rows = unrankable({ segments: 400 });
  const { review } = await first(rows, { reviewSize: 12 });
  assert.equal(review.rows.length, 12 * 5);
  const human = [fill(review)];
  const second = await first(rows, { human });
  assert.deepEqual(
    [second.review.round, second.review.solutions, second.review.rows.length],
    [2, ["a", "b"], second.human.needed.ratings],
  );
  assert.ok(second.review.rows.every(({ source }) => !review.rows.some((row) => row.source === source)));
  const out = scratch();
  const { stdout } = await lingrank("translations", tableFile(rows), "--human", human[0], "--out", out);
  assert.match(
    stdout,
    new RegExp(`About ${second.human.needed.ratings} more ratings, on \\d+ segments, would settle the lead`),
  );
  assert.deepEqual(readdirSync(join(out, "review")), ["sheet-mas-round2.csv", "sheet-mas-round2.xlsx"]);

  const last = await first(rows, { human: [...human, fill(second.review)] });
  assert.deepEqual([last.human.contenders, last.review, last.ranking.length], [["a"], null, 5]);
  await refuses(run(rows, { reviewSize: 0 }), /reviewSize/);
});

test("the workbook holds users' text as text, and is read back with ratings typed as percentages", async () => {
  const odd = '=1+1 <b> & "_x000A_" \u000b\n😀';
  const rows = unrankable({ segments: 25 }).map((row) => ({
    ...row,
    source: `${odd} ${row.source}`.replace("<b>", "<"),
  }));
  const [record, out] = [await run(rows), scratch()];
  await saveRun(record, out);
  const path = join(out, "review/sheet-mas.xlsx");
  const sheet = record.languages[0].review.rows;
  assert.deepEqual(
    (await readTable(path, ["source"])).rows,
    sheet.map((row) => [...Object.values(row), ""]),
  );

  const parts = unzipSync(readFileSync(path));
  const edit = (name, change) => Object.assign(parts, { [name]: strToU8(change(strFromU8(parts[name]))) });
  const rating = (row) => 10 * "abcde".indexOf(sheet[row - 2].translation.at(-1)) + 29;
  edit("xl/styles.xml", (xml) => xml.replace("</cellXfs>", '<xf numFmtId="9"/></cellXfs>'));
  edit("xl/sheet2.xml", (xml) =>
    xml.replace(/<c r="F(\d+)" s="1"\/>/g, (_, row) =>
      row % 2 ? `<c r="F${row}"><v>${rating(row)}</v></c>` : `<c r="F${row}" s="3"><v>${rating(row) / 100}</v></c>`,
    ),
  );
  writeFileSync(path, zipSync(parts));
  const { ranking } = await first(rows, { human: [out] });
  assertClose(
    ranking.map(({ score }) => score.value),
    [69, 59, 49, 39, 29],
    1e-9,
  );
});

test("no further round is asked for once the gap is known to be tiny", async () => {
  const normal = normals(2);
  const rows = unrankable({ levels: { a: 0, b: 0 }, segments: 400 });
  const human = [tableFile(rows.slice(0, 600).map((row) => ({ ...row, rating: 50 + 10 * normal() })))];
  const { human: check, review } = await first(rows, { human });
  assert.deepEqual([check.contenders.length, check.needed.ratings, review], [2, 0, null]);
  assert.ok(check.needed.gap < 3.5);
});
