import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { first, madeUpRows, order, run, withoutTexts } from "../support/translation-tables.js";

const entry = ({ ranking }, name) => ranking.find(({ solution }) => solution === name);
const ranges = ({ ranking }) => ranking.map(({ rank }) => `${rank.best}-${rank.worst}`).join(" ");

test("clear gaps give single ranks, and equals share a range", async () => {
  assert.equal(ranges(await first(madeUpRows({ levels: { a: 2, b: 0, c: 0, d: -2 } }))), "1-1 2-3 2-3 4-4");
});

test("withholding its worst segments never helps a solution", async () => {
  const cases = fc.record({
    seed: fc.nat(999),
    name: fc.constantFrom(..."abcde"),
    count: fc.integer({ min: 2, max: 25 }),
  });
  const holds = async ({ seed, name, count }) => {
    const rows = madeUpRows({ seed, segments: 30, levels: { a: 2, b: 0.1, c: 0, d: -0.1, e: -2 }, noise: 0.1 });
    const withheld = rows
      .filter(({ solution }) => solution === name)
      .sort((a, b) => b.metricx - a.metricx)
      .slice(0, count);
    const [whole, partial] = [await first(rows), await first(rows.filter((row) => !withheld.includes(row)))];
    assert.ok(order(partial).indexOf(name) >= order(whole).indexOf(name));
    assert.equal(partial.solutions.find(({ solution }) => solution === name).missing, count);
  };
  await fc.assert(fc.asyncProperty(cases, holds), { seed: 1, numRuns: 25 });
});

test("the cost of missing segments is stated, and shared segments can be asked for instead", async () => {
  const rows = madeUpRows().filter(({ solution, segment }) => solution !== "a" || segment % 3 !== 0);
  const { languages, warnings } = await run(rows);
  assert.equal(order(languages[0])[0], "b");
  assert.match(warnings.join(), /Missing segments .* a in de \(20\)/);
  const shared = await first(rows, { sharedSegments: true });
  assert.deepEqual([shared.segments, order(shared)], [40, "abcde"]);
});

test("segments that only one solution has count for nobody", async () => {
  const language = await first(
    madeUpRows({ segments: 300 }).filter(({ solution, segment }) => segment < 40 || solution === "e"),
  );
  assert.deepEqual([order(language), language.rankedBy.segments], ["abcde", 40]);
});

test("a copy of the source loses, however well the embeddings like it", async () => {
  const rows = madeUpRows({ metrics: ["labse", "cohere"] });
  const copies = rows
    .filter(({ solution }) => solution === "a")
    .map((row) => ({ ...row, solution: "z", translation: row.source, labse: 1, cohere: 1 }));
  const language = await first([...rows, ...copies]);
  assert.equal(order(language), "abcdez");
  assert.deepEqual(language.pairs.similarity.agreement, (await first(rows)).pairs.similarity.agreement);
  assert.equal(language.solutions.at(-1).copied, 60);
});

test("a solution without scores is named, not ranked last", async () => {
  const { languages, warnings } = await run(
    madeUpRows().map((row) => (row.solution === "a" ? { ...row, metricx: null } : row)),
  );
  assert.equal(order(languages[0]), "bcde");
  assert.match(warnings.join(), /lack of scores: a in de/);
});

test("a shortlist is ranked while the whole field decides the gate", async () => {
  const rows = madeUpRows();
  const shown = await first(rows, { show: ["d", "b"] });
  assert.deepEqual(shown.pairs, (await first(rows)).pairs);
  assert.deepEqual([order(shown), ranges(shown)], ["bd", "1-1 2-2"]);
  assert.equal((await first(rows, { solutions: ["d", "b"], evidence: "none" })).ranking, null);
  assert.equal(order(await first(rows, { exclude: ["a"] })), "bcde");
});

test("another metric can order what an embedding pair lets through, and nothing else", async () => {
  const metrics = ["labse", "cohere"];
  const rows = [...madeUpRows({ metrics }), ...madeUpRows({ metrics, language: "fr", noise: 9 })];
  const [german, french] = (
    await run(
      rows.map((row) => ({ ...row, metricx: 10 * row.labse })),
      { rankWith: "metricx", pairs: ["similarity"] },
    )
  ).languages;
  assert.deepEqual(
    [order(german), german.rankedBy.kind, german.rankedBy.pair, french.ranking],
    ["edcba", "metric", "similarity", null],
  );
});

test("embeddings alone claim no small difference, however significant", async () => {
  const close = { levels: { a: 2.15, b: 2, c: 0, d: -2 }, segments: 800, noise: 0.1 };
  assert.equal(entry(await first(madeUpRows(close).map(withoutTexts)), "b").rank.best, 2);
  const language = await first(madeUpRows({ ...close, metrics: ["labse", "cohere"] }).map(withoutTexts));
  assert.deepEqual([ranges(language), language.rankedBy.kind], ["1-2 1-2 3-3 4-4", "embedding"]);
});

test("the overall order rests on head-to-head results, not on where a solution appears", async () => {
  const strong = ["de", "fr"].flatMap((language) => madeUpRows({ language, levels: { a: 2, b: 0, c: -2 } }));
  // Here c wins, with the highest raw scores of all, but only against solutions that are weaker still.
  const weak = ["es", "it", "pt"].flatMap((language) => madeUpRows({ language, levels: { c: 5, x: 3, y: 1 } }));
  const { overall } = await run([...strong, ...weak]);
  assert.equal(order({ ranking: overall }), "abcxy");
  const { strength, ...counts } = overall[2];
  assert.deepEqual(counts, { solution: "c", wins: 6, ties: 0, losses: 4, languages: 5, unbeatenIn: 3 });
});

test("a limit takes a fixed sample, and the signature tells runs apart", async () => {
  const [one, again, all] = await Promise.all([25, 25, undefined].map((limit) => run(madeUpRows(), { limit })));
  assert.equal(one.languages[0].segments, 25);
  assert.deepEqual([one.languages, one.signature], [again.languages, again.signature]);
  assert.notEqual(one.signature, all.signature);
});

test("lost placeholders and the wrong script are counted per solution", async () => {
  const texts = { a: "Привет, {name}", b: "Здравствуйте", c: "Privet, {name}", d: "Эй, {name}" };
  const rows = madeUpRows({ language: "ru", levels: { a: 1, b: 0, c: 0, d: 0 }, segments: 3 }).map((row) =>
    row.segment === 0
      ? { ...row, source: "iPhone", translation: `iPhone ${row.solution}` }
      : { ...row, source: `Hello, {name} ${row.segment}`, translation: texts[row.solution] },
  );
  const { solutions } = await first(rows);
  assert.deepEqual(
    solutions.map(({ lostPlaceholders }) => lostPlaceholders),
    [0, 2, 0, 0],
  );
  assert.deepEqual(
    solutions.map(({ wrongScript }) => wrongScript),
    [0, 0, 2, 0],
  );
});
