import { z } from "zod";
import { plainRotary, type Rotary } from "../graph/layers/rotary.js";
import { size } from "./network.js";

const positive = z.number().positive();

const common = z.object({
  rope_theta: positive.nullish(),
  partial_rotary_factor: positive.max(1).nullish(),
  original_max_position_embeddings: size.nullish(),
});
const stretched = common.extend({ factor: positive.nullish(), attention_factor: positive.nullish() });

const scalingSchema = z.discriminatedUnion("rope_type", [
  common.extend({ rope_type: z.literal(["default", "dynamic"]) }),
  common.extend({ rope_type: z.literal("linear"), factor: positive }),
  common.extend({ rope_type: z.literal("proportional"), factor: positive.default(1) }),
  common.extend({
    rope_type: z.literal("llama3"),
    factor: positive,
    low_freq_factor: positive,
    high_freq_factor: positive,
  }),
  stretched.extend({
    rope_type: z.literal("yarn"),
    beta_fast: positive.nullish(),
    beta_slow: positive.nullish(),
    mscale: z.number().nullish(),
    mscale_all_dim: z.number().nullish(),
    truncate: z.boolean().default(true),
  }),
  stretched.extend({ rope_type: z.literal("longrope"), short_factor: z.array(positive) }),
]);
type Scaling = z.infer<typeof scalingSchema>;

/** `rope_scaling` or `rope_parameters`. `renamed` maps a family's own names for the types to the usual ones. */
export function ropeSchema(renamed: Record<string, string> = {}) {
  const nameType = (fields: Record<string, unknown>) => {
    const type = String(fields.rope_type ?? fields.type ?? "default");
    return { ...fields, rope_type: renamed[type] ?? type };
  };
  return z.record(z.string(), z.unknown()).transform(nameType).pipe(scalingSchema).nullish();
}

/** The fields of `config.json` that describe rotary positions, as transformers 4 and 5 write them. */
export const ropeFields = common.extend({
  rope_theta: positive,
  rope_scaling: ropeSchema(),
  rope_parameters: ropeSchema(),
  max_position_embeddings: size,
});

/** For `llamaSchema`, in a family whose `rope_parameters` are given by type of block. The window's become `localRope`. */
export function withLocalRope<T extends { rope_parameters?: z.infer<typeof ropeByLayerType> }>({
  rope_parameters: rope,
  ...config
}: T) {
  return { ...config, rope_parameters: rope?.full_attention, localRope: rope?.sliding_attention };
}

export const ropeByLayerType = z
  .strictObject({ full_attention: ropeSchema(), sliding_attention: ropeSchema() })
  .nullish();

/** The rotary positions inside the sliding window, which no scaling of the whole model touches. */
export function localRotary(
  { localRope, max_position_embeddings }: { localRope: Scaling | null | undefined; max_position_embeddings: number },
  base: number,
  headSize: number,
): Rotary {
  return readRope({ rope_theta: base, rope_parameters: localRope, max_position_embeddings }, headSize).rotary;
}

/** The rotary positions of a configuration, and the longest text for which they hold. */
export function readRope(config: z.infer<typeof ropeFields>, headSize: number): { rotary: Rotary; maxTokens: number } {
  const scaling: Scaling = config.rope_scaling ?? config.rope_parameters ?? { rope_type: "default" };
  const base = scaling.rope_theta ?? config.rope_theta;
  const share = scaling.partial_rotary_factor ?? config.partial_rotary_factor ?? 1;
  const { frequencies } = plainRotary(
    scaling.rope_type === "proportional" ? headSize : Math.floor(headSize * share),
    base,
  );
  const longest = config.max_position_embeddings;
  const trained = config.original_max_position_embeddings ?? scaling.original_max_position_embeddings ?? longest;
  return {
    rotary: scale(frequencies, scaling, { base, share, trained, longest }),
    // Past these lengths, longrope and dynamic scaling change their frequencies.
    maxTokens: scaling.rope_type === "longrope" ? Math.min(trained, longest) : longest,
  };
}

interface Context {
  base: number;
  /** The part of a head that turns. */
  share: number;
  /** The length of text before it was extended. */
  trained: number;
  longest: number;
}

function scale(frequencies: number[], scaling: Scaling, context: Context): Rotary {
  const { trained, longest } = context;
  switch (scaling.rope_type) {
    case "default":
    case "dynamic":
      return { frequencies };
    case "linear":
      return { frequencies: slowDown(frequencies, scaling.factor, () => 1) };
    case "proportional": {
      const turning = Math.floor(context.share * frequencies.length);
      return { frequencies: frequencies.map((frequency, pair) => (pair < turning ? frequency / scaling.factor : 0)) };
    }
    case "llama3": {
      const turns = (pair: number) => (trained * frequencies[pair]!) / (2 * Math.PI);
      const share = (pair: number) => ramp(turns(pair), scaling.high_freq_factor, scaling.low_freq_factor);
      return { frequencies: slowDown(frequencies, scaling.factor, share) };
    }
    case "yarn":
      return yarn(frequencies, scaling, context);
    case "longrope": {
      const factor = Math.max(1, scaling.factor ?? longest / trained);
      return {
        frequencies: frequencies.map((frequency, pair) => frequency / scaling.short_factor[pair]!),
        amplitude: scaling.attention_factor ?? Math.sqrt(1 + Math.log(factor) / Math.log(trained)),
      };
    }
  }
}

function yarn(frequencies: number[], scaling: Scaling & { rope_type: "yarn" }, context: Context): Rotary {
  const { base, trained, longest } = context;
  const factor = scaling.factor ?? longest / trained;
  const pairTurning = (turns: number, round: (pair: number) => number) => {
    const pair = (frequencies.length * Math.log(trained / (2 * Math.PI * turns))) / Math.log(base);
    return scaling.truncate ? round(pair) : pair;
  };
  const first = Math.max(pairTurning(scaling.beta_fast ?? 32, Math.floor), 0);
  const last = Math.min(pairTurning(scaling.beta_slow ?? 1, Math.ceil), 2 * frequencies.length - 1);
  const gain = (weight: number) => 1 + 0.1 * weight * Math.log(Math.max(1, factor));
  const { mscale, mscale_all_dim: overall } = scaling;
  return {
    frequencies: slowDown(frequencies, factor, (pair) => ramp(pair, first, last)),
    amplitude: scaling.attention_factor ?? (mscale && overall ? gain(mscale) / gain(overall) : gain(1)),
  };
}

/** Divides a share of each frequency by `factor`. */
function slowDown(frequencies: number[], factor: number, share: (pair: number) => number): number[] {
  return frequencies.map((frequency, pair) => frequency * (1 - share(pair) + share(pair) / factor));
}

/** 0 at `from` and 1 at `to`, and level beyond them. */
function ramp(value: number, from: number, to: number): number {
  return Math.min(1, Math.max(0, (value - from) / (to - from || 0.001)));
}
