import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { rankTranslations, scoreTranslations } from "../../dist/index.js";
import { describeMetric } from "../../dist/metrics/registry.js";
import { mean } from "../../dist/stats/descriptive.js";
import { toGrid } from "../../dist/translations/input/grid.js";
import { readInput } from "../../dist/translations/input/read.js";
import { rankByMetrics } from "../../dist/translations/ranking/by-metrics.js";
import { assertClose } from "../support/close.js";
import { testFieldsOfTwo } from "../support/fields-of-two.js";
import { dataPath, needs } from "../support/needs.js";
import { normals } from "../support/numbers.js";
import { fixture } from "../support/paths.js";
import { first, lingrank, wins } from "../support/translation-tables.js";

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
    assert.deepEqual(languages.map(wins), ["", ""]);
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
  const languages = byId(await rankTranslations(WMT25, { evidence: "none" }));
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

testFieldsOfTwo("quality", 98);

test("WMT25: two systems made equal differ at most 7% of the time", needs("wmt/wmt25-general-mt"), async (t) => {
  const metrics = ["comet-kiwi", "metricx"].map((id) => describeMetric(id));
  const normal = normals(1);
  const count = { runs: 0, different: 0 };
  for (const whole of (await readInput(WMT25, [], {})).grids) {
    const width = whole.solutions.length;
    const grid = toGrid({ ...whole, solutions: ["a", "b"], rows: new Int32Array(2 * whole.segments.length) });
    for (let run = 0; run < 3 * width; run++, count.runs++) {
      const [a, b] = [run % width, (run + 1 + Math.floor(run / width)) % width];
      const signs = Array.from({ length: grid.clusters.count }, () => Math.sign(normal()));
      const scores = metrics.map(({ id }) => {
        const at = (segment, solution) => whole.scores.get(id)[segment * width + solution];
        const gaps = whole.segments.map((_, segment) => at(segment, b) - at(segment, a));
        const centre = mean(gaps);
        return [
          id,
          Float64Array.from(
            gaps.flatMap((gap, segment) => [
              at(segment, a),
              at(segment, a) + signs[grid.clusters.of[segment]] * (gap - centre),
            ]),
          ),
        ];
      });
      const { beats } = rankByMetrics(
        { ...grid, scores: new Map(scores) },
        { metrics, witnesses: new Map(), isShown: () => true },
      );
      count.different += beats.length;
    }
  }
  t.diagnostic(JSON.stringify(count));
  assert.ok(count.different <= 0.07 * count.runs);
});

test(
  "WMT25: Gemini is mostly among a few leaders, and Shy's lead is disputed at once",
  needs("wmt/wmt25-general-mt"),
  async (t) => {
    const leaders = (await rankTranslations(WMT25)).languages.flatMap(({ ranking }) =>
      ranking ? [ranking.filter(({ rank }) => rank.best === 1)] : [],
    );
    const withGemini = leaders.filter((some) => some.some(({ solution }) => solution === "Gemini-2.5-Pro")).length;
    t.diagnostic(`${withGemini} of ${leaders.length}, among ${leaders.flat().length / leaders.length}`);
    assert.ok(withGemini >= 0.7 * leaders.length && leaders.flat().length <= 7 * leaders.length);
    assert.match(
      (await lingrank("translations", WMT25)).stdout.split("\n")[1],
      /^Shy's lead is disputed .* Gemini-2\.5-Pro/,
    );
  },
);

test(
  "WMT25: a dozen systems that can be bought are ranked in 22 languages or more",
  needs("wmt/wmt25-general-mt"),
  async (t) => {
    const solutions =
      "GPT-4.1 Gemini-2.5-Pro Claude-4 DeepSeek-V3 CommandA Mistral-Medium Qwen3-235B Llama-4-Maverick Gemma-3-27B ONLINE-B ONLINE-G ONLINE-W";
    const { languages } = await rankTranslations(WMT25, { solutions: solutions.split(" ") });
    const ranked = languages.flatMap(({ id, ranking }) => (ranking ? id : []));
    t.diagnostic(`${ranked.length}, ${languages.filter(({ outcome }) => outcome === "one").length} by their own field`);
    assert.ok(ranked.length >= 22 && ranked.includes("en-de_DE") && !ranked.includes("en-mas_KE"));
  },
);
