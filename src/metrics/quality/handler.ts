import { z } from "zod";
import { withSmoothing } from "../../engine/quantise/smoothing.js";
import { openPinned } from "../../hub/repository.js";
import { defineEngineHandler } from "../../jobs/local-model.js";
import { modelSourceSchema } from "../../record/engine.js";
import { spearman } from "../../stats/correlation.js";
import { mean, sum } from "../../stats/descriptive.js";
import type { TextPair } from "../metric.js";
import { CHECK_GROUPS, SMOOTHING_PAIRS } from "../sample-texts.js";
import { comet } from "./comet.js";
import { cometKiwi } from "./comet-kiwi.js";
import type { EncodedPairs, QualityModel } from "./family.js";
import { metricX, metricXWithReference } from "./metricx.js";

export const QUALITY_FAMILIES = {
  "comet-kiwi": cometKiwi,
  comet,
  metricx: metricX,
  "metricx-ref": metricXWithReference,
};
export type FamilyName = keyof typeof QUALITY_FAMILIES;

/** How far below 1 a precision's mean Spearman with float32 may be, among the translations of one source. */
export const ORDER_LIMIT = 0.03;

/** For a model that needs one, a group's first translation stands in for the reference. The others ignore it. */
const withReferences = (group: readonly TextPair[]) =>
  group.map((pair) => ({ ...pair, reference: group[0]!.translation }));

const scoresOf = async ({ scores }: EncodedPairs, rows: Float32Array[]) =>
  Array.from((await scores?.(rows)) ?? rows.map(([score]) => score!));

/** The model as it runs: smoothed, wherever it is quantised. */
export function smoothed({ program, openEncoder, isExact }: QualityModel): QualityModel {
  const sequences = async () =>
    (await (await openEncoder())(SMOOTHING_PAIRS.flatMap((pair) => withReferences([pair])))).ids;
  const sample = { module: import.meta.url, texts: SMOOTHING_PAIRS, sequences, isExact };
  return { program: withSmoothing(program, sample), openEncoder, isExact };
}

/** The gate is built from rank correlations, so what a precision must keep is the order. */
export function orderErrorRatio(exact: number[], tried: number[]): number {
  let end = 0;
  const correlations = CHECK_GROUPS.map(({ length }) => {
    end += length;
    return spearman(exact.slice(end - length, end), tried.slice(end - length, end)) ?? 0;
  });
  return (1 - mean(correlations)) / ORDER_LIMIT;
}

export const qualityHandler = defineEngineHandler({
  kind: "quality",
  module: import.meta.url,
  task: z.object({ family: z.enum(Object.keys(QUALITY_FAMILIES) as FamilyName[]), model: modelSourceSchema }),
  work: z.array(z.object({ source: z.string(), translation: z.string(), reference: z.string().optional() })),
  async open({ family, model }, control) {
    return smoothed(await QUALITY_FAMILIES[family].open(await openPinned(model, control), control));
  },
  check({ openEncoder }) {
    let encoded: EncodedPairs;
    return {
      async sequences() {
        encoded = await (await openEncoder())(CHECK_GROUPS.flatMap(withReferences));
        return encoded.ids;
      },
      errorRatio: async (exact, tried) =>
        orderErrorRatio(await scoresOf(encoded, exact), await scoresOf(encoded, tried)),
    };
  },
  /** Scores are not clamped yet. */
  async run({ encode, engine }, pairs) {
    const encoded = await encode(pairs);
    const { ids, cut } = encoded;
    const values = (await scoresOf(encoded, await engine.run(ids))).map((score, at) => ({ score, cut: cut[at]! }));
    return { values, tokens: sum(ids.map(({ length }) => length)) };
  },
});
