import assert from "node:assert/strict";
import { test } from "node:test";
import { compareRuns, renderReport } from "../../dist/index.js";
import { labelled } from "../../dist/present/labels.js";
import { figureScale, linearScale } from "../../dist/report/charts/scale.js";
import { madeUpRun } from "../support/made-up-runs.js";
import { KINDS, MARKUP, stored, storedWith } from "../support/records.js";
import { madeUpRows, run } from "../support/translation-tables.js";

const bodyOf = (page) => page.slice(page.indexOf("<body"), page.indexOf("<script"));
const textIn = (page, tag) => page.match(new RegExp(`<${tag}>(.*?)</${tag}>`, "s"))[1].replace(/<[^>]*>/g, "");
const headline = async (...records) => textIn(await renderReport(records), "h1");
const around = (level, spread = 0.01) =>
  Array.from({ length: 20 }, (_, index) => level + spread * Math.sin(index * (1 + level)));

test("the headline names only the languages that the evidence sets apart", async () => {
  const say = (languages) => headline(madeUpRun("owner/m", languages));
  assert.equal(
    await say({ de: around(0.3001), fr: around(0.3).reverse(), th: around(0.2), sw: around(0.1) }),
    "m is strongest in German and French, and weakest in Swahili",
  );
  assert.equal(
    await say({ de: around(0.6, 0.5), fr: around(0.61, 0.5).reverse() }),
    "This run cannot tell the languages of m apart",
  );
  assert.equal(await say({ de: around(0.02), fr: around(0) }), "m cannot be told from an untrained model in this run");
  assert.equal(await say({ de: around(0.3, 0) }), "m scores 0.300 in German");
});

test("the headline names a winner, a shared lead, or neither", async () => {
  const say = async (...tables) => headline(await run(tables.flatMap(madeUpRows)));
  assert.equal(await say({}), "a is best in German");
  assert.match(await say({ levels: { a: 2, b: 2, c: 0, d: -1, e: -2 } }), /^[ab] and [ab] share the lead in German$/);
  assert.equal(await say({ language: "tk", noise: 9 }), "The metrics cannot tell which solution is best in Turkmen");
  assert.equal(
    await say({}, { language: "fr" }, { language: "tk", noise: 9 }),
    "Solutions can be ranked in 2 of 3 languages, and a has the best record",
  );
});

test("a ranking from embeddings shows rank ranges and no scores", async () => {
  const page = await renderReport([await run(madeUpRows({ metrics: ["labse", "cohere"] }))]);
  assert.match(textIn(page, "header"), /Only embeddings qualify/);
  assert.doesNotMatch(page, /standard deviations/);
});

test("several runs are set side by side, once", async () => {
  const runs = [
    madeUpRun("base", { de: around(0.3), fr: around(0.2) }),
    madeUpRun("tuned", { de: around(0.4), fr: around(0.1) }),
  ];
  assert.equal(await headline(...runs), "tuned gains in 1 language and loses in 1, compared with base");
  assert.equal((await renderReport([compareRuns(runs), ...runs])).match(/<article/g).length, 3);
  const unrelated = madeUpRun("other", { de: around(0.4), fr: around(0.3) }, { model: { family: "qwen2" } });
  assert.doesNotMatch(bodyOf(await renderReport([runs[0], unrelated])), /gains in|ahead of/);
  const original = madeUpRun("other", { de: around(0.4), fr: around(0.3) }, { model: { family: "mistral" } });
  assert.match(await headline(runs[0], original), /gains in/);
});

test("scores are set against the same model's accuracy", async () => {
  const accuracy = stored("accuracy");
  accuracy.languages = ["de", "fr"].map((id) => ({ ...accuracy.languages[0], id }));
  assert.match(await renderReport([stored("languages"), accuracy]), /Alignment against accuracy on/);
  accuracy.model.revision = "another";
  assert.doesNotMatch(await renderReport([stored("languages"), accuracy]), /against accuracy/);
});

test("every report says what it cannot replace, and users' text stays text", async () => {
  for (const kind of KINDS) {
    const page = await renderReport([storedWith(kind, `${MARKUP}"\x1b`)]);
    assert.match(textIn(page, "header"), /does not replace evaluation by speakers/);
    assert.ok(page.includes("&lt;img") && !page.includes("<img") && !page.includes("\x1b"), kind);
  }
});

test("what was not measured never shows as a number or a stray word", async () => {
  const measures =
    /^(rank|alignment|similarity|shuffled|mexa|tokenRatio|accuracy|chance|low|high|resource|spearman|betterHalf|ranking|rankedBy)$/;
  // A pair of metrics is called `similarity` too.
  const emptied = (kind) =>
    JSON.parse(JSON.stringify(stored(kind)), (key, value) =>
      measures.test(key) && !(key !== "ranking" && Array.isArray(value)) && !value?.verdict && !value?.metrics
        ? null
        : value,
    );
  const monolingual = emptied("languages");
  monolingual.corpus.design = "monolingual";
  for (const record of [...KINDS.map(stored), ...KINDS.map(emptied), monolingual]) {
    assert.doesNotMatch(bodyOf(await renderReport([record])), /NaN|Infinity|undefined|\bnull\b|\[object/, record.kind);
  }
});

test("labels are as short as they can be while distinct", () => {
  const labels = (...names) => labelled(names.map((name, id) => ({ id: `x${id}`, name }))).map(({ label }) => label);
  assert.deepEqual(labels("Thai (Thailand)", "Chinese (China)", "Chinese (Taiwan)", "Dari", "Dari"), [
    "Thai",
    "Chinese (China)",
    "Chinese (Taiwan)",
    "Dari (x3)",
    "Dari (x4)",
  ]);
  assert.deepEqual(labels("A → B", "A → C", "A → D", "A → E", "B → C"), ["B", "C", "D", "E", "B → C"]);
  assert.deepEqual(labels("A → B", "A → C"), ["A → B", "A → C"]);
});

test("axes have round ticks, and hold every value", () => {
  const ticks = (scale) => scale.ticks.map(({ label }) => label).join(" ");
  assert.equal(ticks(linearScale([0, 0.33])), "0.0 0.1 0.2 0.3");
  assert.equal(ticks(linearScale([-0.021, 0.06])), "−0.02 0.00 0.02 0.04 0.06");
  assert.equal(ticks(figureScale([0, 0.1, 300])), "0 0.1 1 10 100");
  for (const values of [[0], [5, 5], [-3, -1], [0, 1e-9, 1e12]]) {
    for (const value of values) assert.ok(Math.abs(figureScale(values).at(value) - 50) <= 50, String(values));
  }
});
