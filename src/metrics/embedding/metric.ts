import { fromHalf } from "../../formats/weights/floats.js";
import { estimateCost, localModel } from "../../jobs/local-model.js";
import { eachInput, withModelRun } from "../../jobs/model-run.js";
import type { Metric } from "../metric.js";
import { embeddingHandler, openEmbedder } from "./handler.js";
import { PairCosines } from "./pair-cosines.js";

/** A batch or two on a CPU, and enough to fill a GPU. */
const TEXTS_PER_UNIT = { cpu: 32, cuda: 1024 };

/** The cosine of a sentence-transformers model's vectors for source and translation. */
export function embeddingMetric(name: string): Metric {
  return {
    async plan(pairs, options) {
      return (await estimateCost(await openEmbedder({ model: name }, options), new PairCosines(pairs).texts, options))
        .step;
    },

    async score(pairs, options, usage) {
      const cosines = new PairCosines(pairs);
      const embedder = await usage.loading(() => openEmbedder({ model: name }, options));
      const model = localModel(embeddingHandler, { model: embedder.program.model.source }, embedder, options);
      return withModelRun(model, { usage, inputs: () => cosines.texts }, options, async (run) => {
        let truncated = 0;
        await run.cached({
          ...eachInput(run, cosines.texts),
          unitSize: TEXTS_PER_UNIT[run.model.engine!.device],
          onValue({ halves, cut }, index) {
            cosines.add(index, fromHalf(halves, "float16"));
            truncated += Number(cut);
          },
        });
        return { values: cosines.values, signature: run.model.signature, truncated };
      });
    },
  };
}
