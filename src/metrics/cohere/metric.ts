import type { RunOptions } from "../../options.js";
import { counted } from "../../present/format.js";
import { contentHash } from "../../store/content-hash.js";
import { ScoreCache } from "../../store/score-cache.js";
import { PairCosines } from "../embedding/pair-cosines.js";
import type { Metric, TextPair } from "../metric.js";
import { CohereApi, INPUT_TYPE, TEXTS_PER_CALL, TEXTS_PER_MINUTE } from "./api.js";

const TEXTS_PER_READ = 1024;

/** The cosine of Cohere's vectors for source and translation. NaN where either is empty: that is never sent. */
export function cohereMetric(id: string, model: string): Metric {
  return {
    id,
    model,
    higherIsBetter: true,
    plan: (pairs, options) =>
      withJob(model, pairs, options, async (job) => {
        const apiTexts = (await readCached(job)).length;
        return { downloadBytes: 0, memoryBytes: null, seconds: (60 * apiTexts) / TEXTS_PER_MINUTE, apiTexts };
      }),
    score: (pairs, options) =>
      withJob(model, pairs, options, async (job) => {
        const started = performance.now();
        const tokens = await buy(job, await readCached(job));
        const timing = { loadSeconds: 0, scoreSeconds: (performance.now() - started) / 1000, tokens };
        return { values: job.cosines.values, signature: `${model},${INPUT_TYPE}`, truncated: null, timing };
      }),
  };
}

interface Job {
  model: string;
  cosines: PairCosines;
  cache: ScoreCache;
  options: RunOptions;
}

function withJob<Result>(
  model: string,
  pairs: readonly TextPair[],
  options: RunOptions,
  work: (job: Job) => Promise<Result>,
): Promise<Result> {
  const cache = new ScoreCache(`cohere/${model}`, options);
  return work({ model, cosines: new PairCosines(pairs), cache, options }).finally(() => cache.close());
}

const keyOf = ({ model, cosines }: Job, text: number): string =>
  contentHash([process.env.CO_API_URL ?? "", model, INPUT_TYPE, cosines.texts[text]]);

/** Returns the texts that have no vector yet, as places in `cosines.texts`. */
async function readCached(job: Job): Promise<number[]> {
  const wanted = job.cosines.texts.flatMap((text, place) => (text.trim() === "" ? [] : place));
  const unknown: number[] = [];
  for (let start = 0; start < wanted.length; start += TEXTS_PER_READ) {
    const texts = wanted.slice(start, start + TEXTS_PER_READ);
    const vectors = await job.cache.getMany<Float32Array>(texts.map((text) => keyOf(job, text)));
    vectors.forEach((vector, index) => {
      if (vector) job.cosines.add(texts[index]!, vector);
      else unknown.push(texts[index]!);
    });
  }
  return unknown;
}

/** Stores each vector as soon as it arrives, so that no text is paid for twice. Returns the tokens billed. */
async function buy(job: Job, texts: readonly number[]): Promise<number> {
  if (texts.length === 0) return 0;
  const { model, cosines, cache, options } = job;
  const api = new CohereApi(model, options);
  options.onProgress?.({ type: "notice", message: `Sending ${counted(texts.length, "text")} to Cohere (${model}).` });
  let billed = 0;
  for (let done = 0; done < texts.length; ) {
    const batch = texts.slice(done, done + TEXTS_PER_CALL);
    const { vectors, tokens } = await api.embed(batch.map((text) => cosines.texts[text]!));
    await cache.putMany(batch.map((text, index) => [keyOf(job, text), vectors[index]]));
    for (const [index, text] of batch.entries()) cosines.add(text, vectors[index]!);
    billed += tokens;
    done += batch.length;
    options.onProgress?.({ type: "progress", phase: "score", label: model, done, total: texts.length });
  }
  return billed;
}
