import assert from "node:assert/strict";
import { test } from "node:test";
import { planTranslations, saveRun } from "../../dist/index.js";
import { cohereServer } from "../support/cohere-server.js";
import { normals } from "../support/numbers.js";
import { refuses } from "../support/refuses.js";
import { scratch } from "../support/scratch.js";
import { first, madeUpRows, run, tableFile, wins } from "../support/translation-tables.js";

const two = (language, options) => madeUpRows({ language, levels: { a: 1, b: 0 }, ...options });
const outcome = (language) =>
  `${language.qualifiedBy} ${language.ranking ? "ranked" : "unranked"} ${wins(language)}`.trim();

test("the published standing ranks two solutions, and elsewhere both metrics may confirm a difference", async () => {
  const expected = {
    "published ranked a>b": ["de", "en-de_DE", "pt-BR", "zh-TW", "sr_Latn", "kor_Hang", "arb", "Thai"],
    "null unranked a>b": ["fi", "cs-de", "de-en", "hi-Latn", "Klingonese"],
    "null unranked": ["gu", "en-hr", "mas"],
  };
  for (const [result, ids] of Object.entries(expected)) {
    for (const id of ids) {
      const language = await first(two(id));
      assert.equal(outcome(language), result, id);
      assert.deepEqual(
        [language.outcome, Object.keys(language.solutions[0].means)],
        ["neither", ["comet-kiwi", "metricx"]],
      );
    }
  }
  assert.equal(outcome(await first(two("de"), { evidence: "none" })), "null unranked a>b");
  assert.match((await first(two("gu"))).explanation, /In published results/);
});

test("the standing is for English sources, these two metrics, and six segments or more", async () => {
  const changed = async (change, options) =>
    outcome(
      await first(
        two("de").map((row) => ({ ...row, ...change(row) })),
        options,
      ),
    );
  assert.equal(await changed(() => ({ "source language": "fr" })), "null unranked a>b");
  assert.equal(await changed(({ source }) => ({ source: `Предложение ${source}` })), "null unranked a>b");
  const renamed = (name) =>
    changed((row) => ({ [name]: row["comet-kiwi"], "comet-kiwi": null }), { columns: { "comet-kiwi": name } });
  assert.deepEqual([await renamed("Note"), await renamed("XCOMET-XL")], ["published ranked a>b", "null unranked a>b"]);
  assert.equal(outcome(await first(two("de", { metrics: ["labse", "cohere"] }))), "null unranked");
  assert.equal(outcome(await first(two("de", { segments: 5 }))), "null unranked");
});

test("a run's own field decides when it passes, is wide, or shows no agreement", async () => {
  assert.equal((await first(madeUpRows({ language: "gu" }))).qualifiedBy, "this-run");
  const field = (size) =>
    madeUpRows({
      noise: 1,
      levels: Object.fromEntries(Array.from({ length: size }, (_, at) => [`s${at}`, at / size])),
    });
  const [narrow, wide] = [await first(field(49)), await first(field(50))];
  assert.deepEqual([narrow.outcome, narrow.qualifiedBy], ["neither", "published"]);
  assert.deepEqual([wide.outcome, outcome(wide)], ["neither", "null unranked"]);

  const normal = normals(1);
  const noise = (level) =>
    madeUpRows({ segments: 400 }).map((row) => ({
      ...row,
      "comet-kiwi": normal() + (row.solution === "a" ? level : 0),
    }));
  for (const level of [0, 0.7]) {
    const language = await first(noise(level));
    assert.equal(outcome(language), "null unranked");
    assert.match(language.explanation, /broken scores/);
  }
});

test("an earlier run lends its standing to the same metrics in the same direction", async () => {
  const earlier = await run([
    ...madeUpRows({ language: "en-fi" }),
    ...madeUpRows({ language: "de", noise: 99, segments: 200, seed: 2 }),
  ]);
  const folder = scratch();
  await saveRun(earlier, folder);
  for (const evidence of [earlier, folder]) {
    const results = await Promise.all(
      ["fi-FI", "de", "fr", "sv-fi"].map(async (id) => outcome(await first(two(id), { evidence }))),
    );
    assert.deepEqual(results, ["earlier-run ranked a>b", "null unranked", "null unranked a>b", "null unranked a>b"]);
  }
  const metrics = ["labse", "cohere"];
  await refuses(run(two("fi", { metrics }), { evidence: folder }), /says nothing about .*LaBSE/);
  const evidence = await run(madeUpRows({ metrics }));
  assert.equal(
    outcome(await first(two("de", { metrics, levels: { a: 3, b: 0 } }), { evidence })),
    "earlier-run ranked a>b",
  );
});

test("people outrank embeddings", async () => {
  const rows = madeUpRows({ metrics: ["labse", "cohere"] });
  const human = [tableFile(rows.map((row) => ({ ...row, rating: row.solution.charCodeAt(0) + row.labse })))];
  const { rankedBy, ranking, qualifiedBy } = await first(rows, { human });
  assert.deepEqual([rankedBy.kind, ranking[0].solution, qualifiedBy], ["human", "e", "this-run"]);
});

test("nothing is planned or bought that cannot lead to an answer", async (t) => {
  const bare = (language, options) => two(language, { metrics: [], ...options });
  const same = bare("de").map((row) => ({ ...row, translation: `Satz ${row.segment}` }));
  const hopeless = [
    ...bare("gu"),
    ...bare("mas"),
    ...bare("fr", { segments: 5 }),
    ...bare("es", { levels: { a: 0 } }),
    ...same,
  ];
  const { steps, warnings } = await planTranslations(tableFile(hopeless));
  assert.deepEqual(steps, []);
  assert.match(warnings.join(), /do not score gu, mas, fr, es, de,/);
  assert.match((await first(same)).explanation, /all the same/);

  const { paid } = await cohereServer(t);
  const metrics = ["labse"];
  const french = madeUpRows({ language: "fr", metrics, segments: 19 }).map((row) => ({
    ...row,
    translation: `fr ${row.translation}`,
  }));
  await run([...madeUpRows({ metrics, segments: 20 }), ...french], { pairs: ["similarity"] });
  assert.equal(paid().length, 120);
});
