import { describeLanguage } from "../../dist/catalog/describe.js";
import { rankResults } from "../../dist/languages/results.js";
import { estimate } from "../../dist/stats/samples.js";

/** A languages record whose two ranking scores both have the given per-pair values, by language. */
export function madeUpRun(name, perPair, { model, settings, textHash = "same" } = {}) {
  const results = Object.entries(perPair).map(([id, values]) => {
    const score = estimate(Float64Array.from(values));
    const { pair: _pair, region: _region, ...facts } = describeLanguage(id);
    return {
      ...facts,
      ...{ baseline: "eng", pairClass: null, pairs: values.length, dropped: 0, identical: 0, truncated: 0, tokens: 0 },
      ...{ rank: null, alignment: score, similarity: score, shuffled: null, mexa: null, tokenRatio: null },
      ...{ doubleVariance: null, perLayer: [], boxes: { alignment: null, similarity: null }, geometry: null },
      textHash,
      perPair: { alignment: values, similarity: values },
    };
  });
  return {
    ...{ format: 1, kind: "languages", signature: name, warnings: [] },
    timing: { loadSeconds: 0, scoreSeconds: 0, tokens: 0 },
    model: { name, revision: "1", family: "llama", blocks: 32, width: 64, ...model },
    corpus: { name: "made-up", hash: textHash, design: "paired" },
    settings: {
      ...{ device: "cpu", precision: "float32", layers: [5], by: "alignment", limit: null, within: null },
      ...{ seed: 1, geometryLayer: 5, components: 10, blocksRead: 32, spellingRemoved: true, ...settings },
    },
    languages: rankResults(results, "alignment", true),
    baselines: [],
    pairClasses: [],
    against: null,
  };
}
