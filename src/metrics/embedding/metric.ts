import { fromHalf } from "../../formats/weights/floats.js";
import type { RunOptions } from "../../options.js";
import type { Metric, MetricScores, TextPair } from "../metric.js";
import { planOnEngine, scoreOnEngine } from "../on-engine.js";
import { embeddingHandler, openEmbedder } from "./handler.js";
import { PairCosines } from "./pair-cosines.js";

/** A batch or two on a CPU, and enough to fill a GPU. */
const TEXTS_PER_UNIT = { cpu: 32, cuda: 1024 };

/** The cosine of a sentence-transformers model's vectors for source and translation. */
export function embeddingMetric(id: string, model: string): Metric {
  return {
    id,
    model,
    higherIsBetter: true,
    async plan(pairs, options) {
      const { program } = await openEmbedder({ model }, options);
      const bytes = new PairCosines(pairs).texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0);
      return planOnEngine(program, bytes, options);
    },
    score: (pairs, options) => cosineScores(model, pairs, options),
  };
}

async function cosineScores(name: string, pairs: readonly TextPair[], options: RunOptions): Promise<MetricScores> {
  const cosines = new PairCosines(pairs);
  const { account } = await scoreOnEngine(
    embeddingHandler,
    async () => ({ model: (await openEmbedder({ model: name }, options)).program.model.source }),
    {
      items: cosines.texts,
      perUnit: TEXTS_PER_UNIT,
      bytes: (text) => Buffer.byteLength(text),
      values({ halves, tokens, cut }) {
        const width = halves.length / tokens.length;
        return tokens.map((count, row) => [halves.subarray(row * width, (row + 1) * width), count, cut[row]!] as const);
      },
      onValue: (halves, index) => cosines.add(index, fromHalf(halves, "float16")),
    },
    options,
  );
  return { ...account, values: cosines.values };
}
