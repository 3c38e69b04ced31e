import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { compareRuns } from "../../dist/compare/compare-runs.js";
import { planLanguages, rankLanguages } from "../../dist/index.js";
import { assertClose } from "../support/close.js";
import { corpusFolder, madeUpTexts } from "../support/made-up-corpus.js";
import { fixture } from "../support/paths.js";
import { scratch } from "../support/scratch.js";

const MODEL = fixture("models/llama");
const texts = madeUpTexts(400);
const corpus = corpusFolder(texts);
const rank = (options) => rankLanguages(MODEL, { corpus, precision: "float32", ...options });
const byId = (record) => Object.fromEntries(record.languages.map((language) => [language.id, language]));
const baselineTokens = ({ tokens, tokenRatio }) => Math.round(tokens / tokenRatio);

test("a run computes each baseline once, and a repeated or widened run only what is new", async () => {
  const first = await rank({ languages: ["de", "French"], limit: 200 });
  const { deu, fra } = byId(first);
  assert.equal(first.timing.tokens, deu.tokens + fra.tokens + baselineTokens(deu));

  const again = await rank({ languages: ["de", "French"], limit: 200, by: "similarity", components: 5 });
  assert.equal(again.timing.tokens, 0);
  assert.deepEqual(byId(again).deu.alignment, deu.alignment);
  assert.equal(byId(again).deu.geometry.eigenvalues.length, 5);

  const wider = await rank({ limit: 200 });
  assert.equal(wider.timing.tokens, byId(wider).swh.tokens);

  const afresh = await rank({ limit: 200, cache: false });
  assert.equal(afresh.timing.tokens, first.timing.tokens + wider.timing.tokens);
  assertClose(byId(afresh).deu.alignment, deu.alignment, 1e-6);
});

test("`within` stops each language at its first precise prefix, whatever the cache holds", async () => {
  const whole = await rank({});
  const reach = ({ alignment }) => alignment.high - alignment.value;
  const within = 1.2 * Math.max(...whole.languages.map(reach));
  const early = await rank({ within, cache: false });
  const tokens = whole.languages.reduce((sum, { tokens }) => sum + tokens, baselineTokens(whole.languages[0]));
  assert.ok(early.timing.tokens < 0.8 * tokens);
  for (const language of early.languages) {
    assert.ok(reach(language) <= within);
    if (language.pairs === 100) continue;
    const [shorter] = (await rank({ languages: [language.id], limit: language.pairs - 100 })).languages;
    assert.ok(reach(shorter) > within);
  }
  const sizes = (record) => record.languages.map(({ pairs }) => pairs);
  assert.ok(new Set(sizes(early)).size > 1);
  assert.deepEqual(sizes(await rank({ within })), sizes(early));
  assert.match((await rank({ within: 0.001 })).warnings.join(), /ran out before the interval was within 0.001/);
});

test("any language can be the baseline, and similarity is symmetric", async () => {
  const [turned] = (await rank({ baseline: "German", languages: ["en"], limit: 100 })).languages;
  const [usual] = (await rank({ languages: ["de"], limit: 100 })).languages;
  assert.deepEqual([turned.id, turned.baseline], ["eng", "deu"]);
  assertClose(turned.similarity, usual.similarity, 1e-5);
});

test("pairs with their own sentences are unpaired, classed by resources, and unranked when too few", async () => {
  const pair = (a, b, from, to) => ({
    [`${a}-${b}/test.txt`]: texts.eng
      .map((text, line) => [a, b, text, texts.deu[line]].join("\t"))
      .slice(from, to)
      .join("\n"),
  });
  const folder = scratch({ ...pair("de", "en", 0, 40), ...pair("fr", "ig", 40, 80), ...pair("kab", "tk", 80, 83) });
  const record = await rank({ corpus: folder });
  const languages = byId(record);
  assert.equal(record.corpus.design, "unpaired");
  assert.match(record.warnings.join("\n"), /unpaired.*\nToo few pairs for an interval.*kab-tk/);
  assert.deepEqual(
    ["de", "fr-ig", "kab-tk"].map((id) => languages[id].pairClass),
    ["high-high", "high-low", "low-low"],
  );
  const { rank: place, alignment, similarity, doubleVariance } = languages["kab-tk"];
  assert.deepEqual([place, alignment, similarity.low, doubleVariance], [null, null, null, null]);
  assert.equal(record.languages.at(-1).id, "kab-tk");
  assert.equal(
    record.timing.tokens,
    record.languages.reduce((sum, l) => sum + l.tokens + baselineTokens(l), 0),
  );
});

test("text that is not parallel gets the same double variance, and no other score", async () => {
  const record = await rank({
    corpus: corpusFolder({ deu: texts.deu, swh: texts.swh.slice(0, 30) }),
    monolingual: true,
  });
  const { deu, swh } = byId(record);
  assertClose(deu.doubleVariance, byId(await rank({})).deu.doubleVariance, 1e-5);
  assert.deepEqual([swh.pairs, swh.similarity, swh.alignment, swh.tokenRatio, swh.rank], [30, null, null, null, null]);
  assert.ok(swh.doubleVariance > 0);
});

test("texts over the model's limit are cut and counted", async () => {
  const long = { eng: texts.eng.slice(0, 8), deu: [...texts.deu.slice(0, 7), "ab ".repeat(600)] };
  const record = await rank({ corpus: corpusFolder(long) });
  assert.equal(record.languages[0].truncated, 1);
  assert.match(record.warnings.join(), /cut to 512 tokens: deu \(1\)/);
});

test("`against` matches through macrolanguages, skips the baseline's variants and lists what is left", async () => {
  const { eng, deu, fra, swh } = madeUpTexts(30);
  const folder = corpusFolder({ eng, "eng-GB": deu, nob: deu, arb: fra, "zho-CN": swh, wol: swh.toReversed() });
  const file = (text) => join(scratch({ "sizes.csv": text }), "sizes.csv");
  const against = file("language,gib\nen,300\nno,49\nar,28\nzh-Hans,2\nzh-Hant,17\n");
  const listedOnly = await rank({ corpus: folder, against, by: "similarity" });
  assert.deepEqual(
    listedOnly.against.points.map(({ id, label }) => [id, label]),
    [
      ["nob", "no"],
      ["arb", "ar"],
      ["zho-CN", "zh-Hans"],
    ],
  );
  assert.deepEqual([listedOnly.against.unmatched, listedOnly.against.unused], [["wol"], ["en", "zh-Hant"]]);
  const ofSimilarity = listedOnly.against.correlations.find(({ score }) => score === "similarity");
  assertClose(ofSimilarity, { languages: 3, spearman: { value: 1 } }, 1e-9);
  assert.match(listedOnly.warnings.join(), /gib in sizes.csv has no figure for: wol/);

  const withUnlisted = await rank({ corpus: folder, against, unlisted: 0 });
  const others = [
    await rank({ corpus: folder }),
    await rank({ corpus: folder, against: file("language,gib\nno,48\n") }),
  ];
  assert.equal(new Set([listedOnly, withUnlisted, ...others].map(({ signature }) => signature)).size, 4);
  const { points } = withUnlisted.against;
  assert.deepEqual(
    points.find(({ id }) => id === "wol"),
    { id: "wol", label: null, value: 0 },
  );

  const wide = file("Sprache;Anteil;Wörter\nArabic;0,5%;1.200.000\n");
  await assert.rejects(rank({ against: wide }), /choose one of "Anteil", "Wörter" with --against-column/);
  assert.equal((await rank({ corpus: folder, against: wide, againstColumn: "Anteil" })).against.points[0].value, 0.005);
  await assert.rejects(rank({ against: file("language,x\nde,1\nde,2\n") }), /line 3: "de" is listed twice/);
  await assert.rejects(rank({ against: file("de,1\nfr,2\n") }), /needs a header row/);
  await assert.rejects(rank({ against: file("language,x\nde,many\n") }), /line 2: "many".*not a number/);
});

test("runs on one corpus are compared pair by pair, whatever their limits", async () => {
  const [short, long, whole] = [await rank({ limit: 200 }), await rank({ limit: 300 }), await rank({})];
  const asStored = (record) => ({ ...record, languages: record.languages.map(({ fullTextHash, ...rest }) => rest) });
  for (const runs of [
    [short, long],
    [asStored(whole), short],
    [asStored(short), short],
  ]) {
    const { changes, warnings } = compareRuns(runs, { maxDrop: 0 });
    const unchanged = { paired: true, difference: { value: 0, low: 0, high: 0 } };
    assertClose(changes[0].languages, Array(3).fill(unchanged), 1e-9);
    assert.doesNotMatch(warnings.join(), /the texts/);
  }
  const other = await rank({ corpus: corpusFolder({ ...texts, deu: texts.fra }), limit: 300 });
  assert.match(compareRuns([short, other]).warnings.join(), /the texts of deu\./);
});

test("a plan estimates the tokens of the run", async () => {
  const { summary, steps } = await planLanguages(MODEL, { corpus });
  const { languages } = await rank({});
  const tokens = languages.reduce((sum, language) => sum + language.tokens, baselineTokens(languages[0]));
  const [, planned] = /^3 languages, 1,200 pairs, about ([\d,]+) tokens/.exec(summary);
  assertClose(Number(planned.replace(",", "")) / tokens, 1, 0.1);
  assert.equal(steps[0].downloadBytes, 0);
});

test("an abort stops the run, and the next one continues from the finished units", async () => {
  const controller = new AbortController();
  const onProgress = ({ phase, done }) => phase === "score" && done > 0 && controller.abort();
  await assert.rejects(rank({ layers: [3], signal: controller.signal, onProgress }), { name: "AbortError" });
  const { timing, languages } = await rank({ layers: [3] });
  const all = languages.reduce((sum, language) => sum + language.tokens, baselineTokens(languages[0]));
  assert.ok(timing.tokens > 0 && timing.tokens < all);
});

test("bad options are refused by name", async () => {
  const cases = [
    [{ limit: 0 }, /Invalid limit/],
    [{ within: -1 }, /Invalid within/],
    [{ layers: [0] }, /Invalid layers/],
    [{ layers: [4] }, /no layer 4/],
    [{ by: "mexa" }, /Invalid by/],
    [{ components: 1 }, /Invalid components/],
    [{ langauges: ["de"] }, /langauges/],
    [{ languages: "de" }, /languages/],
    [{ loss: "no" }, /loss/],
    [{ corpus: { en: ["a"], de: [1] } }, /corpus/],
    [{ unlisted: 0 }, /--against/],
    [{ monolingual: true, within: 0.1 }, /do not apply/],
  ];
  for (const [options, message] of cases) await assert.rejects(rank(options), { code: "bad-option", message });
});
