import { planEngine } from "../engine/plan.js";
import { widen } from "../formats/floats.js";
import { prepareSetup } from "../jobs/prepare-setup.js";
import { runCached } from "../jobs/run-cached.js";
import { openRunner } from "../jobs/runner.js";
import type { RunOptions } from "../run-options.js";
import { embeddingHandler, openEmbedder } from "./embedding-handler.js";
import type { Metric, MetricScores, TextPair } from "./metric.js";
import { PairCosines } from "./pair-cosines.js";

/** Small enough to share a short job among the cores, and large enough to fill a GPU. */
const TEXTS_PER_UNIT = { cpu: 32, cuda: 1024 };
/** For estimates only: multilingual vocabularies come close to this in every script. */
const BYTES_PER_TOKEN = 4.5;

/** The cosine of a sentence-transformers model's vectors for source and translation. */
export function embeddingMetric(id: string, model: string): Metric {
  return {
    id,
    model,
    higherIsBetter: true,
    async plan(pairs, options) {
      const { program } = await openEmbedder({ model }, options);
      const { tokensPerSecond, ...plan } = await planEngine(program, options);
      const bytes = new PairCosines(pairs).texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0);
      return { ...plan, seconds: tokensPerSecond && bytes / BYTES_PER_TOKEN / tokensPerSecond, apiTexts: null };
    },
    score: (pairs, options) => scorePairs(model, pairs, options),
  };
}

async function scorePairs(name: string, pairs: readonly TextPair[], options: RunOptions): Promise<MetricScores> {
  const started = performance.now();
  const model = (await openEmbedder({ model: name }, options)).program.model.source;
  const setup = await prepareSetup(embeddingHandler, { model }, options);
  const prepared = performance.now();
  const cosines = new PairCosines(pairs);
  let [tokens, truncated] = [0, 0];

  const runner = openRunner(embeddingHandler, setup, options);
  try {
    const { loadSeconds } = await runCached(runner, {
      model: model.name,
      items: cosines.texts,
      key: (text) => text,
      batchSize: TEXTS_PER_UNIT[setup.engine.device],
      work: (texts) => texts,
      values({ halves, tokens, cut }) {
        const width = halves.length / tokens.length;
        return tokens.map((count, row) => [halves.subarray(row * width, (row + 1) * width), count, cut[row]!] as const);
      },
      onValue([halves, count, cut], index) {
        cosines.add(index, widen(halves, "float16"));
        tokens += count;
        truncated += Number(cut);
      },
      progress: { label: model.name, weight: (text) => Buffer.byteLength(text) },
    });
    const timing = {
      loadSeconds: (prepared - started) / 1000 + loadSeconds,
      scoreSeconds: (performance.now() - prepared) / 1000 - loadSeconds,
      tokens,
    };
    const signature = `${model.name}@${model.revision.slice(0, 12)},${setup.engine.precision}`;
    return { values: cosines.values, signature, truncated, timing };
  } finally {
    await runner.close();
  }
}
