import { z } from "zod";
import { withSmoothing } from "../../engine/quantise/smoothing.js";
import { openPinned } from "../../hub/repository.js";
import { defineEngineHandler } from "../../jobs/local-model.js";
import { modelSourceSchema } from "../../record/engine.js";
import { spearman } from "../../stats/correlation.js";
import { mean, sum } from "../../stats/descriptive.js";
import { CHECK_GROUPS, SMOOTHING_PAIRS } from "../sample-texts.js";
import { cometKiwi } from "./comet-kiwi.js";
import type { QualityModel } from "./family.js";
import { metricX } from "./metricx.js";

export const QUALITY_FAMILIES = { "comet-kiwi": cometKiwi, metricx: metricX };
export type FamilyName = keyof typeof QUALITY_FAMILIES;

/** How far below 1 a precision's mean Spearman with float32 may be, among the translations of one source. */
export const ORDER_LIMIT = 0.03;

/** The model as it runs: smoothed, wherever it is quantised. */
export function smoothed({ program, openEncoder, isExact }: QualityModel): QualityModel {
  const sequences = async () => (await (await openEncoder())(SMOOTHING_PAIRS)).ids;
  const sample = { module: import.meta.url, texts: SMOOTHING_PAIRS, sequences, isExact };
  return { program: withSmoothing(program, sample), openEncoder, isExact };
}

/** The gate is built from rank correlations, so what a precision must keep is the order. */
export function orderErrorRatio(exact: Float32Array[], tried: Float32Array[]): number {
  let end = 0;
  const correlations = CHECK_GROUPS.map(({ length }) => {
    end += length;
    const group = (rows: Float32Array[]) => rows.slice(end - length, end).map(([score]) => score!);
    return spearman(group(exact), group(tried)) ?? 0;
  });
  return (1 - mean(correlations)) / ORDER_LIMIT;
}

export const qualityHandler = defineEngineHandler({
  kind: "quality",
  module: import.meta.url,
  task: z.object({ family: z.enum(Object.keys(QUALITY_FAMILIES) as FamilyName[]), model: modelSourceSchema }),
  work: z.array(z.object({ source: z.string(), translation: z.string() })),
  async open({ family, model }, control) {
    return smoothed(await QUALITY_FAMILIES[family].open(await openPinned(model, control), control));
  },
  check: ({ openEncoder }) => ({
    sequences: async () => (await (await openEncoder())(CHECK_GROUPS.flat())).ids,
    errorRatio: orderErrorRatio,
  }),
  /** Scores are not clamped yet. */
  async run({ encode, engine }, pairs) {
    const { ids, cut } = await encode(pairs);
    const values = (await engine.run(ids)).map(([score], at) => ({ score: score!, cut: cut[at]! }));
    return { values, tokens: sum(ids.map(({ length }) => length)) };
  },
});
