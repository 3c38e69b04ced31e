import { z } from "zod";
import type { Program } from "../../engine/programs/program.js";
import { withSmoothing } from "../../engine/quantise/smoothing.js";
import { reopenRepository } from "../../hub/repository.js";
import { defineEngineHandler } from "../../jobs/engine-handler.js";
import type { Control } from "../../options.js";
import { engineSetupSchema, modelSourceSchema } from "../../record/engine.js";
import { spearman } from "../../stats/correlation.js";
import { mean } from "../../stats/descriptive.js";
import { CHECK_GROUPS, SMOOTHING_PAIRS } from "../sample-texts.js";
import { cometKiwi } from "./comet-kiwi.js";
import type { QualityModel } from "./family.js";
import { metricX } from "./metricx.js";

export const QUALITY_FAMILIES = { "comet-kiwi": cometKiwi, metricx: metricX };
export type FamilyName = keyof typeof QUALITY_FAMILIES;

/** How far below 1 a precision's mean Spearman with float32 may be, among the translations of one source. */
export const ORDER_LIMIT = 0.03;

const setupSchema = z.object({
  family: z.enum(Object.keys(QUALITY_FAMILIES) as FamilyName[]),
  model: modelSourceSchema,
  engine: engineSetupSchema,
});

/** The program as it runs: smoothed, wherever it is quantised. */
export function tunedProgram({ program, openEncoder, isExact }: QualityModel): Program {
  const sequences = async () => (await (await openEncoder())(SMOOTHING_PAIRS)).ids;
  return withSmoothing(program, { texts: SMOOTHING_PAIRS, sequences, isExact });
}

async function open({ family, model }: Omit<z.infer<typeof setupSchema>, "engine">, control: Control) {
  const opened = await QUALITY_FAMILIES[family].open(await reopenRepository(model, control), control);
  return { ...opened, program: tunedProgram(opened) };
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
  setup: setupSchema,
  work: z.array(z.object({ source: z.string(), translation: z.string() })),
  open,
  check: ({ openEncoder }) => ({
    sequences: async () => (await (await openEncoder())(CHECK_GROUPS.flat())).ids,
    errorRatio: orderErrorRatio,
  }),
  /** For each pair: its score before clamping, its tokens, and whether it was cut. */
  async run({ encode, engine }, pairs) {
    const { ids, cut } = await encode(pairs);
    return (await engine.run(ids)).map(([score], at) => [score!, ids[at]!.length, cut[at]!] as const);
  },
});
