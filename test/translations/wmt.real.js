import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { rankTranslations, scoreTranslations } from "../../dist/index.js";
import { assertClose } from "../support/close.js";
import { dataPath, needs } from "../support/needs.js";
import { fixture } from "../support/paths.js";
import { first } from "../support/translation-tables.js";

const WMT23 = dataPath("wmt/mt-metrics-eval-v2");
const WMT25 = dataPath("wmt/wmt25-general-mt");
const byId = ({ languages }) => Object.fromEntries(languages.map((language) => [language.id, language]));

test("WMT23: agreement in en-de and he-en, and the ranking against MQM", needs("wmt/mt-metrics-eval-v2"), async () => {
  const { "en-de": german, "he-en": english } = byId(await rankTranslations(WMT23, { human: [WMT23] }));
  assertClose(
    [german, english].map(({ pairs }) => pairs.quality.agreement.value),
    [0.621, 0.463],
    0.005,
  );
  assert.deepEqual([german.ranking.length, german.rankedBy.kind, english.rankedBy.kind], [12, "quality", "human"]);
  assert.deepEqual([german.human.ranking.spearman, german.human.ranking.reversed], [1, 0]);
});

test("WMT23: a random metric never qualifies", needs("wmt/mt-metrics-eval-v2"), async () => {
  for (const [pair, columns] of [
    ["quality", { "comet-kiwi": "Random-sysname" }],
    ["similarity", { labse: "Random-sysname", cohere: "CometKiwi-XL" }],
  ]) {
    const { languages } = await rankTranslations(WMT23, { columns, pairs: [pair] });
    assert.deepEqual(
      languages.map(({ ranking }) => ranking),
      [null, null],
    );
    assert.ok(languages.every(({ pairs }) => pairs[pair].segments > 500));
  }
});

test("WMT23: copies of a solution do not move agreement", needs("wmt/mt-metrics-eval-v2"), async () => {
  const { rows } = await scoreTranslations(WMT23, { metrics: [], languages: ["en-de"] });
  const copies = rows
    .filter(({ solution }) => solution === "AIRC")
    .flatMap((row) => [1, 2, 3].map((i) => ({ ...row, solution: `AIRC-${i}` })));
  const [before, after] = [await first(rows), await first([...rows, ...copies])];
  assert.deepEqual(after.pairs.quality.agreement, before.pairs.quality.agreement);
  assert.equal(after.ranking.length, 15);
});

test("WMT25: every pair matches SciPy's agreement, and 25 of 31 qualify", needs("wmt/wmt25-general-mt"), async () => {
  const languages = byId(await rankTranslations(WMT25));
  // By test/oracles/wmt25_agreement.py.
  const expected = Object.entries(JSON.parse(readFileSync(fixture("gate/wmt25.json"), "utf8")));
  assert.equal(expected.length, 31);
  for (const [id, agreement] of expected) assertClose(languages[id].pairs.quality.agreement, agreement, 0.003, id);
  assert.equal(Object.values(languages).filter(({ ranking }) => ranking).length, 25);
  const dull = Object.values(languages).filter(({ pairs }) => pairs.quality.verdict === "undiscriminating");
  assert.equal(dull.length, 2);
  assertClose(
    Object.fromEntries(dull.map(({ id, pairs }) => [id, pairs.quality.discrimination])),
    { "en-mas_KE": 1.22, "en-bho_IN": 1.33 },
    0.005,
  );
});
