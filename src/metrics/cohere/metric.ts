import { eachInput, withModelRun } from "../../jobs/model-run.js";
import { serviceModel } from "../../jobs/service-model.js";
import { Usage } from "../../jobs/usage.js";
import type { Control } from "../../options.js";
import { PairCosines } from "../embedding/pair-cosines.js";
import type { Metric } from "../metric.js";
import { type CohereVectors, INPUT_TYPE, openCohere, TEXTS_PER_CALL, TEXTS_PER_MINUTE } from "./api.js";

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

function cohereModel(name: string, control: Control) {
  return serviceModel<string, string[], CohereVectors>({
    name: `cohere/${name}`,
    label: `Cohere (${name})`,
    signature: { model: name, input: INPUT_TYPE },
    identity: [process.env.CO_API_URL ?? "", name, INPUT_TYPE],
    perMinute: TEXTS_PER_MINUTE,
    open: () => openCohere(name, control),
  });
}
