import { eachInput, type ScoringModel, withModelRun } from "../../jobs/model-run.js";
import { Usage } from "../../jobs/usage.js";
import type { Control } from "../../options.js";
import { contentHash } from "../../store/content-hash.js";
import { PairCosines } from "../embedding/pair-cosines.js";
import type { Metric } from "../metric.js";
import { type CohereVectors, cohereBackend, INPUT_TYPE, TEXTS_PER_CALL, TEXTS_PER_MINUTE } from "./api.js";

/** The cosine of Cohere's vectors for source and translation. NaN where either is empty: that is never sent. */
export function cohereMetric(name: string): Metric {
  return {
    async plan(pairs, options) {
      const [model, work] = [cohereModel(name, options), vectorsOf(new PairCosines(pairs))];
      const job = { usage: new Usage(), inputs: () => work.items };
      return withModelRun(model, job, options, async (run) => model.estimate([...(await run.readCached(work)).keys()]));
    },

    score(pairs, options, usage) {
      const cosines = new PairCosines(pairs);
      const work = vectorsOf(cosines);
      return withModelRun(cohereModel(name, options), { usage, inputs: () => work.items }, options, async (run) => {
        await run.cached({ ...eachInput(run, work.items), ...work, unitSize: TEXTS_PER_CALL });
        return { values: cosines.values, signature: run.model.signature, truncated: null };
      });
    },
  };
}

function vectorsOf(cosines: PairCosines) {
  const places = cosines.texts.flatMap((text, place) => (text.trim() === "" ? [] : place));
  return {
    items: places.map((place) => cosines.texts[place]!),
    key: (text: string) => text,
    onValue: (vector: Float32Array, index: number) => cosines.add(places[index]!, vector),
  };
}

function cohereModel(name: string, control: Control): ScoringModel<string, string[], CohereVectors> {
  return {
    name: `cohere/${name}`,
    needsDownload: async () => false,
    isCostly: async () => true,
    estimate: async ({ length }) => ({
      label: `Cohere (${name})`,
      downloadBytes: 0,
      memoryBytes: null,
      seconds: (60 * length) / TEXTS_PER_MINUTE,
      apiTexts: length,
    }),
    prepare: async () => ({
      engine: null,
      signature: { model: name, input: INPUT_TYPE },
      // Users have paid for what is stored under these keys, so neither they nor the name above may change.
      key: (text) => contentHash([process.env.CO_API_URL ?? "", name, INPUT_TYPE, text]),
      open: async () => cohereBackend(name, control),
    }),
  };
}
