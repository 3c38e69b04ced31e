// These take minutes, so they use the ordinary cache and continue after an interruption.

import assert from "node:assert/strict";
import { test } from "node:test";
import { loadEngine } from "../../dist/engine/runtime/engine.js";
import { rankLanguages } from "../../dist/index.js";
import { TESTED_VALUES } from "../../dist/languages/per-pair.js";
import { LanguageProgress } from "../../dist/languages/schedule.js";
import { openProbedModel } from "../../dist/languages/scores/handler.js";
import { shuffled } from "../../dist/stats/random.js";
import { estimate } from "../../dist/stats/samples.js";
import { coverage } from "../support/coverage.js";
import { dataPath, needs } from "../support/needs.js";
import { NTREX, ntrex, SMOL, XLMR } from "../support/ntrex.js";
import { SLOT } from "../support/tiny-models.js";

test("XLM-R's alignment follows the size of its training corpora", needs("ntrex", "published/cc-100"), async (t) => {
  const against = dataPath("published/cc-100/sizes.csv");
  const record = await rankLanguages(XLMR, { corpus: NTREX, limit: 50, precision: "int8", against, unlisted: 0 });
  const { correlations, points } = record.against;
  for (const { score, spearman } of correlations) t.diagnostic(`${score}: ${JSON.stringify(spearman)}`);
  const labels = Object.fromEntries(points.map(({ id, label }) => [id, label]));
  assert.deepEqual(
    ["arb", "nob", "kmr", "prs", "zho-CN", "wol", "eng-GB"].map((id) => labels[id]),
    ["ar", "no", "ku", "fa", "zh-Hans", null, undefined],
  );
  assert.ok(correlations.find(({ score }) => score === "alignment").spearman.value >= 0.87);
});

/** The estimate at which `within` stops when the pairs come in another order, and how many it takes. */
function stopEarly({ alignment, spelling }, seed, within) {
  const order = shuffled(alignment.keys(), seed);
  const groups = Array.from({ length: 20 }, (_, index) => order.slice(100 * index, 100 * (index + 1)));
  const units = groups.map((rows, index) => ({
    translation: rows,
    positions: rows.map((_, row) => 100 * index + row),
  }));
  const progress = new LanguageProgress({ units }, { by: "alignment", within }, () => {});
  for (const [index, rows] of groups.entries()) {
    const of = (values) => rows.map((row) => values[row]);
    progress.add({ index }, { scores: { pseudoValues: of(alignment), spelling: of(spelling) } });
  }
  return {
    ...estimate(TESTED_VALUES.alignment(progress)),
    pairs: groups.slice(0, progress.results.length).flat().length,
  };
}

test(
  "--within 0.01 needs at most 40% of the tokens, and its intervals hold the whole corpus's value",
  needs("ntrex"),
  async (t) => {
    const options = { corpus: NTREX, languages: ["deu", "zho-CN"], loss: false };
    const whole = await rankLanguages(SMOL, options);
    const early = await rankLanguages(SMOL, { ...options, within: 0.01 });
    const tokens = ({ languages }) =>
      languages.reduce((sum, { tokens }) => sum + tokens, Math.max(...languages.map((l) => l.tokens / l.tokenRatio)));
    t.diagnostic(`${tokens(early) / tokens(whole)} of the tokens; ${early.languages.map((l) => `${l.id} ${l.pairs}`)}`);
    assert.ok(tokens(early) <= 0.4 * tokens(whole));

    for (const { id, alignment, perPair } of whole.languages) {
      const stops = Array.from({ length: 2000 }, (_, seed) => stopEarly(perPair.unfitted, seed, 0.01));
      const covered = stops.filter(({ low, high }) => low <= alignment.value && alignment.value <= high).length / 2000;
      t.diagnostic(`${id}: covered ${covered}, mean pairs ${stops.reduce((sum, { pairs }) => sum + pairs, 0) / 2000}`);
      assert.ok(covered >= 0.94);
    }
  },
);

test("the jackknife's interval covers alignment in samples of real sentences", needs("ntrex"), async (t) => {
  const { program, shape, openEncoder } = await openProbedModel(SMOL, { loss: false });
  const encode = await openEncoder();
  const engine = await loadEngine(program, { device: "cpu", precision: "int8" }, SLOT);
  const pools = [];
  for (const id of ["eng", "deu"]) {
    const texts = ntrex(id).filter((_, row) => row % 6 === 0);
    const { ids, reading } = await encode(texts);
    const facts = texts.map((text, at) => ({ text, tokens: ids[at].length, content: reading(at).content }));
    pools.push({ facts, states: await engine.run(ids) });
  }
  await engine.release();

  for (const size of [6, 20, 49]) {
    const found = await coverage(1000, shape, (trial) => {
      const rows = shuffled(pools[0].facts.keys(), trial).slice(0, size);
      return pools.map(({ facts, states }) => ({
        facts: rows.map((row) => facts[row]),
        states: rows.map((row) => states[row]),
      }));
    });
    t.diagnostic(`${size} pairs: ${JSON.stringify(found)}`);
    assert.ok(found.jackknife >= 0.93);
  }
});
