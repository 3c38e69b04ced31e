import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { rankTranslations, scoreTranslations } from "../../dist/index.js";
import { oneFile } from "../support/one-file.js";
import { fixture } from "../support/paths.js";
import { refuses } from "../support/refuses.js";
import { scratch } from "../support/scratch.js";
import { first, madeUpRows, order, run, tableFile, wins, withoutTexts } from "../support/translation-tables.js";

const TWO = { a: 1, b: 0 };
const caseOf = (name) => fixture(`cases/statistics/${name}`);
const entry = ({ solutions }, name) => solutions.find(({ solution }) => solution === name);

test("a difference needs both metrics", async () => {
  const rows = madeUpRows({ levels: { a: 0, b: 0 }, segments: 80 });
  const pleasing = (...metrics) =>
    rows.map((row) => {
      const raised = { "comet-kiwi": row["comet-kiwi"] + 0.1, metricx: row.metricx / 2 };
      return row.solution === "b" ? row : { ...row, ...Object.fromEntries(metrics.map((id) => [id, raised[id]])) };
    });
  assert.equal(wins(await first(pleasing("comet-kiwi"))), "");
  assert.equal(wins(await first(pleasing("metricx"))), "");
  assert.equal(wins(await first(pleasing("comet-kiwi", "metricx"))), "a>b");
});

test("a witness turns a win into a dispute, and makes no win of its own", async () => {
  const against = (row) => (row.solution === "a" ? 60 : 70) + ((row.segment * row.metricx) % 9);
  const rows = madeUpRows({ levels: TWO });
  const judged = rows.map((row) => ({ ...row, judge: against(row), "GEMBA reason": "fluent", other: -against(row) }));
  const language = await first(judged);
  assert.deepEqual([wins(language), entry(language, "a").disputed], ["", [{ solution: "b", by: "judge" }]]);
  assert.deepEqual(
    language.ranking.map(({ rank }) => rank.best),
    [1, 1],
  );
  assert.equal(wins(await first(judged, { witness: "none" })), "a>b");
  assert.equal(wins(await first(judged, { witness: ["other"] })), "a>b");
  assert.equal(wins(await first(judged, { witness: ["other"], columns: { other: "-other" } })), "");
  await refuses(run(judged, { witness: ["absent"] }), /"absent" is neither a column/);
  await refuses(run(judged.with(7, { ...judged[7], judge: "timeout" })), /line 9: "timeout" in column "judge"/);

  const human = [tableFile(rows.map((row) => ({ ...row, rating: against(row) })))];
  const rated = await first(rows, { human });
  assert.deepEqual(
    [rated.rankedBy.kind, wins(rated), entry(rated, "a").disputed],
    ["quality", "", [{ solution: "b", by: "human" }]],
  );
  assert.deepEqual([rated.human.ranking.reversed, rated.human.contenders], [1, ["b"]]);
});

test("equal solutions do not differ because each had luck with whole documents", async () => {
  const { languages } = await rankTranslations(caseOf("clustered.csv"));
  assert.deepEqual(
    languages.map((language) => [language.documents, wins(language)]),
    Array(6).fill([10, ""]),
  );
  const unnamed = oneFile("a.csv", readFileSync(caseOf("clustered.csv"), "utf8").replace("document", "note"));
  const naive = (await rankTranslations(unnamed)).languages;
  assert.ok(naive.every(({ documents }) => documents === null) && naive.some(wins));
});

test("documents come from a column, a pattern or XLIFF's files, and pass through score", async () => {
  const rows = madeUpRows({ levels: TWO }).map((row) => ({ ...row, document: `d${Math.floor(row.segment / 10)}` }));
  const { solutions, documents } = await first(rows);
  assert.equal(documents, 6);
  const restarting = rows.map((row) => ({ ...row, segment: row.segment % 10 }));
  assert.deepEqual((await first(restarting)).solutions, solutions);
  assert.deepEqual(
    (await first((await scoreTranslations(tableFile(restarting), { metrics: [] })).rows)).solutions,
    solutions,
  );
  assert.match((await first(rows.slice(0, 60))).explanation, /only 3 documents, the result holds for these alone/);

  const file = (name, solution) =>
    `<file original="${name}" source-language="fr" target-language="de"><body><trans-unit id="1"><source>${name}</source><target>${solution}</target></trans-unit></body></file>`;
  const xliff = (solution, ...names) =>
    `<xliff version="1.2">${names.map((name) => file(name, solution)).join("")}</xliff>`;
  const folder = scratch(
    Object.fromEntries(
      ["a", "b"].flatMap((s) => [
        [`${s}/one.xlf`, xliff(s, "x", "y")],
        [`${s}/two.xlf`, xliff(s, "z")],
      ]),
    ),
  );
  const [language] = (await rankTranslations(join(folder, "{solution}/{document}.xlf"))).languages;
  assert.deepEqual([language.documents, language.sourceLanguage], [3, "fra"]);
});

test("blank scores are left out and counted", async () => {
  const { languages, warnings } = await rankTranslations(caseOf("blank.csv"));
  assert.deepEqual([order(languages[0]), entry(languages[0], "Alpha").unscored], ["AlphaBetaGammaDelta", 40]);
  assert.match(wins(languages[0]), /Alpha>Beta/);
  assert.match(warnings.join(), /without a score .* Alpha in de \(40\)/);
  assert.match(wins((await rankTranslations(caseOf("na.xlsx"))).languages[0]), /Alpha>Beta/);
});

test("nobody wins by a rival's missing rows, nor by its own", async () => {
  assert.doesNotMatch(wins((await rankTranslations(caseOf("missing.csv"))).languages[0]), /Beta>Alpha|Alpha>Beta/);
  const holds = async (seed, count) => {
    const rows = madeUpRows({ seed, levels: { a: 0, b: 0 }, segments: 40 });
    const gap = (row) => row.metricx - rows[2 * row.segment + 1].metricx;
    const withheld = rows
      .filter(({ solution }) => solution === "a")
      .sort((x, y) => gap(y) - gap(x))
      .slice(0, count);
    const [whole, partial] = [await first(rows), await first(rows.filter((row) => !withheld.includes(row)))];
    assert.ok(wins(partial) === "" || wins(partial) === wins(whole));
  };
  await fc.assert(fc.asyncProperty(fc.nat(999), fc.integer({ min: 1, max: 25 }), holds), { seed: 1, numRuns: 25 });
});

test("ids that differ between solutions are refused with that cause", async () => {
  await refuses(rankTranslations(caseOf("ids-001-vs-1.csv")), /different ids: "1" for Alpha is "001" for Beta/);
  const floats = madeUpRows()
    .map(withoutTexts)
    .map((row) => (row.solution === "e" ? { ...row, segment: `${row.segment}.0` } : row));
  await refuses(run(floats), /different ids: "0" for a is "0.0" for e/);
});

test("repeated rows count once", async () => {
  const [header, ...lines] = readFileSync(caseOf("once.csv"), "utf8").trimEnd().split("\n");
  const thrice = await rankTranslations(oneFile("thrice.csv", [header, ...lines, ...lines, ...lines].join("\n")));
  assert.deepEqual(thrice.languages, (await rankTranslations(caseOf("once.csv"))).languages);
  assert.match(thrice.warnings.join(), /count once: 80 repeats in de/);
});

test("a third solution's changing output does not make repeats count for two others", async () => {
  const once = madeUpRows({ levels: { a: 0.15, b: 0, c: 0 }, segments: 30 });
  const repeated = Array.from({ length: 8 }, (_, copy) =>
    once.map((row) => ({
      ...row,
      segment: `${row.segment}-${copy}`,
      translation: row.translation + (row.solution === "c" ? copy : ""),
    })),
  );
  assert.equal(wins(await first(repeated.flat())), wins(await first(once)));
});

test("a handful of differing segments is no evidence", async () => {
  const rows = madeUpRows({ levels: { a: 3, b: 0 }, noise: 0 });
  const differingIn = (count) =>
    rows.map((row) => (row.segment < count ? row : { ...rows[2 * row.segment], solution: row.solution }));
  assert.deepEqual([wins(await first(differingIn(5))), wins(await first(differingIn(12)))], ["", "a>b"]);
});

test("names, handles and single words may stay as they are, and sentences may not", async () => {
  const kept = [
    "Dashboard",
    "@user44 #MondayMood",
    "Bank of America",
    "iPhone 15 Pro",
    "https://example.org/a b",
    "{count} MB",
    "東京",
  ];
  const failed = [
    "Save your changes",
    "Please Try Again In A Few More Minutes",
    "今天天气很好",
    "Mail me at a@example.org today",
  ];
  const rows = [...kept, ...failed].flatMap((source, segment) =>
    madeUpRows({ levels: { a: 0, b: 0, c: 0 }, segments: 1 }).map((row) => ({
      ...row,
      segment,
      source,
      translation: row.solution === "a" ? source : `${row.solution} ${/\{.*\}|$/.exec(source)}`,
    })),
  );
  const others = madeUpRows({ levels: { a: 0, b: 0, c: 0 } }).map((row) => ({ ...row, segment: `x${row.segment}` }));
  const { faults } = await first([...rows, ...others]);
  assert.deepEqual(
    faults.map(({ kind, source }) => `${kind} ${source}`),
    failed.map((source) => `copied ${source}`),
  );
});

test("of two solutions, the one that leaves sentences untranslated loses", async () => {
  const rows = madeUpRows({ levels: { a: 0, b: 0 } }).map((row) => {
    const source = `This is the sentence ${row.segment}`;
    return {
      ...row,
      source,
      ...(row.solution === "a" && row.segment % 2 && { translation: source, "comet-kiwi": 0.9, metricx: 0 }),
    };
  });
  const language = await first(rows);
  assert.deepEqual([wins(language), entry(language, "a").copied], ["b>a", 30]);
});
