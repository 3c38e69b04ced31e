import assert from "node:assert/strict";
import { test } from "node:test";
import { assertClose } from "../support/close.js";
import { madeUpRows, order, run as runWith, tableFile } from "../support/translation-tables.js";

const run = (rows, options) => runWith(rows, { evidence: "none", ...options });
const first = async (rows, options) => (await run(rows, options)).languages[0];

const ratingsOf = (rows, rate) =>
  tableFile(
    rows.map((row) => ({ language: "German", segment: row.segment, solution: row.solution, rating: rate(row) })),
  );
const TASTE = { a: 10, b: 30, c: 50, d: 70, e: 90 };
/** Plays a reviewer, who sees the text alone. Made-up translations end in their solution's name. */
const fillIn = (sheet) => sheet.rows.map((row, i) => ({ ...row, rating: TASTE[row.translation.at(-1)] + (i % 7) }));

test("metrics and the ranking are compared with people, who do not replace a qualified ranking", async () => {
  const rows = madeUpRows();
  const language = await first(rows, {
    human: [ratingsOf(rows, ({ solution }) => ({ a: 80, b: 90, c: 50, d: 30, e: 10 })[solution])],
  });
  // One swap of neighbours among five: 1 - 6 * 2 / 120, and 9 of 10 pairs.
  const match = { spearman: 0.9, pairwiseAccuracy: 0.9 };
  assertClose(
    language.human,
    {
      solutions: 5,
      segments: 60,
      metrics: { metricx: match, "comet-kiwi": match },
      ranking: { ...match, claimed: 10, reversed: 1 },
    },
    1e-12,
  );
  assert.equal(order(language), "abcde");
});

test("being rated on easy segments is no advantage", async () => {
  const rows = madeUpRows({ noise: 9 });
  const rated = rows.filter(({ solution, segment }) => solution !== "a" || segment < 10);
  const language = await first(rows, {
    human: [ratingsOf(rated, ({ solution, segment }) => TASTE[solution] / 10 + (segment < 10 ? 80 : 0))],
  });
  assert.equal(order(language), "edcba");
});

test("ratings of whole solutions give an order and claim no differences", async () => {
  const human = [tableFile(Object.entries(TASTE).map(([solution, rating]) => ({ language: "de", solution, rating })))];
  const { ranking } = await first(madeUpRows({ noise: 9 }), { human });
  assert.deepEqual(ranking[0], {
    solution: "e",
    rank: { best: 1, worst: 5 },
    score: { value: 90, low: null, high: null },
  });
});

test("a blind sheet, once filled in, ranks a language that failed the gate", async () => {
  const rows = madeUpRows({ noise: 9 });
  const { review } = await first(rows);
  assert.equal(review.rows.length, 25 * 5);
  assert.ok(review.rows.every(({ solution }) => !(solution in TASTE)));
  const openers = review.rows.filter((_, i) => i % 5 === 0).map(({ translation }) => translation.at(-1));
  assert.equal(new Set(openers).size, 5);

  const filled = fillIn(review)
    .reverse()
    .map((row, i) => (i % 20 === 0 ? { ...row, rating: null } : row));
  const {
    languages: [language],
    overall,
  } = await run(rows, { human: [tableFile(filled)], limit: 10 });
  assert.deepEqual(
    [order(language), language.outcome, language.rankedBy.kind, language.review],
    ["edcba", "neither", "human", null],
  );
  assert.deepEqual(language.ranking[0].rank, { best: 1, worst: 1 });
  assert.match(language.explanation, /people's ratings on 25 segments/);
  assert.equal(order({ ranking: overall }), "edcba");
});

test("a shared translation is rated once and counts for the solutions on the sheet only", async () => {
  const shares = ({ solution, segment }) => solution === "d" || (solution === "a" && segment % 4 === 0);
  const rows = madeUpRows({ noise: 9, segments: 19 }).map((row) =>
    shares(row) ? { ...row, translation: `Satz ${row.segment} e` } : row,
  );
  const { review } = await first(rows, { show: ["b", "d", "e"] });
  assert.equal(review.rows.length, 19 * 2);
  assert.equal(order(await first(rows, { human: [tableFile(fillIn(review))] })), "deb");
});

test("ratings that fit nothing are refused, and those of changed translations are left out", async () => {
  const rows = madeUpRows({ noise: 9, segments: 25 });
  const human = [tableFile(fillIn((await first(rows)).review))];
  const edited = (isEdited) =>
    rows.map((row) => (isEdited(row) ? { ...row, translation: `${row.translation}!` } : row));
  const { languages, warnings } = await run(
    edited(({ solution }) => solution === "e"),
    { human },
  );
  assert.equal(order(languages[0]), "dcba");
  assert.match(warnings.join(), /25 ratings left out/);
  await assert.rejects(
    run(
      edited(() => true),
      { human },
    ),
    { code: "bad-input", message: /review sheet/ },
  );
});
