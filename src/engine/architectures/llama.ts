import { z } from "zod";
import { activationSchema } from "../graph/layers/activation.js";
import { projection } from "../graph/layers/linear.js";
import type { Mlp } from "../graph/layers/mlp.js";
import type { Norm } from "../graph/layers/norm.js";
import { derive, vector } from "../graph/matrix.js";
import { type Decoder, type DecoderBlock, decoderNetwork } from "./decoder.js";
import { blockCount, checkHeadSize, decoderFields, refuse, withDefaults } from "./fields.js";
import { type Architecture, size } from "./network.js";
import { readRope, ropeFields } from "./rope.js";

/** What Llama shares with the families that descend from it. */
export const llamaFields = z.object({
  ...decoderFields.shape,
  ...ropeFields.shape,
  hidden_size: size,
  intermediate_size: size,
  num_hidden_layers: blockCount,
  num_attention_heads: size,
  num_key_value_heads: size.nullish(),
  head_dim: size.nullish(),
  hidden_act: activationSchema,
  rms_norm_eps: z.number(),
});
export type LlamaConfig = z.infer<typeof llamaFields> & { attention_bias?: boolean; mlp_bias?: boolean };

const LLAMA_DEFAULTS = {
  vocab_size: 32_000,
  hidden_size: 4096,
  intermediate_size: 11_008,
  num_hidden_layers: 32,
  num_attention_heads: 32,
  hidden_act: "silu",
  max_position_embeddings: 2048,
  rms_norm_eps: 1e-6,
  rope_theta: 10_000,
  tie_word_embeddings: false,
};

export const headSizeOf = (config: Pick<LlamaConfig, "head_dim" | "hidden_size" | "num_attention_heads">) =>
  config.head_dim ?? config.hidden_size / config.num_attention_heads;

/**
 * Completes the schema of a descendant. `defaults` are those that differ from Llama's.
 * `partialRotary` allows rotary positions on only a part of each head.
 */
export function llamaSchema<T extends LlamaConfig>(
  fields: z.ZodType<T>,
  defaults: object = {},
  { partialRotary = false } = {},
): z.ZodType<T> {
  const checked = fields.superRefine((config, context) => {
    const headSize = headSizeOf(config);
    checkHeadSize(context, config.head_dim ? "head_dim" : "num_attention_heads", headSize, 16);
    if (config.num_attention_heads % (config.num_key_value_heads ?? 1) !== 0) {
      refuse(context, "num_key_value_heads", "It must divide num_attention_heads");
    }
    const { frequencies } = readRope(config, headSize).rotary;
    if (!partialRotary && 2 * frequencies.length !== headSize) {
      refuse(context, "partial_rotary_factor", "In this family, only 1 is implemented");
    }
    if (frequencies.length % 8 !== 0 || !frequencies.every(Number.isFinite)) {
      const field = (["rope_scaling", "rope_parameters"] as const).find((name) => config[name]);
      refuse(context, field ?? "partial_rotary_factor", "It must describe a multiple of 16 rotary channels");
    }
  });
  return withDefaults(checked, { ...LLAMA_DEFAULTS, ...defaults });
}

/** The norm module of this name. */
type NormModule = (name: string, width: number) => Norm;

export interface Variation {
  /** Default: RMSNorm. */
  norm?: NormModule;
  /** How a block differs from Llama's. `at` is the name of its module. */
  block?(block: DecoderBlock, at: string, index: number): Partial<DecoderBlock>;
}

export function rmsNormModule(name: string, width: number, epsilon: number): Norm {
  return { gain: vector(`${name}.weight`, width), epsilon };
}

/** RMSNorm in a family that stores each gain less one. */
export function offsetNormModule(name: string, width: number, epsilon: number): Norm {
  const gain = derive("plus one", [vector(`${name}.weight`, width)], (values) => values.map((value) => value + 1));
  return { gain, epsilon };
}

/** A norm on each head of the queries, and of the keys. */
export function headNormsOf(config: LlamaConfig, at: string, norm = rmsNormModule): Norm[] {
  return ["q", "k"].map((part) => norm(`${at}.self_attn.${part}_norm`, headSizeOf(config), config.rms_norm_eps));
}

/** The gated MLP module of this name. */
export function gatedMlp(config: LlamaConfig, name: string, inner = config.intermediate_size): Mlp {
  const { hidden_size: width, mlp_bias: hasBias = false } = config;
  return {
    activation: config.hidden_act,
    expand: ["gate", "up"].map((part) => projection(`${name}.${part}_proj`, width, inner, hasBias)),
    contract: projection(`${name}.down_proj`, inner, width, hasBias),
  };
}

/** The block module of this name. */
export function llamaBlock(config: LlamaConfig, at: string, norm: NormModule): DecoderBlock {
  const { hidden_size: width, num_attention_heads: heads } = config;
  const keyValueHeads = config.num_key_value_heads ?? heads;
  const headSize = headSizeOf(config);
  const attention = (name: string, inputs: number, outputs: number) =>
    projection(`${at}.self_attn.${name}_proj`, inputs, outputs, config.attention_bias ?? false);
  return {
    heads: { heads, keyValueHeads, headSize, rotary: readRope(config, headSize).rotary },
    attentionNorm: norm(`${at}.input_layernorm`, width),
    qkv: ["q", "k", "v"].map((name) => attention(name, width, (name === "q" ? heads : keyValueHeads) * headSize)),
    attentionOutput: attention("o", heads * headSize, width),
    mlpNorm: norm(`${at}.post_attention_layernorm`, width),
    ...gatedMlp(config, `${at}.mlp`),
  };
}

export function llamaDecoder(config: LlamaConfig, variation: Variation = {}): Decoder {
  const { hidden_size: width } = config;
  const { norm = (name, channels) => rmsNormModule(name, channels, config.rms_norm_eps) } = variation;
  const blocks = Array.from({ length: config.num_hidden_layers }, (_, index) => {
    const at = `layers.${index}`;
    const block = llamaBlock(config, at, norm);
    return { ...block, ...variation.block?.(block, at, index) };
  });

  return {
    width,
    maxTokens: readRope(config, headSizeOf(config)).maxTokens,
    // The text part of a multimodal model keeps its names even where it is saved alone.
    prefixes: ["model.", "model.language_model.", "language_model.model.", "language_model."],
    vocabulary: config.vocab_size,
    embeddings: "embed_tokens.weight",
    blocks,
    finalNorm: norm("norm", width),
    tied: config.tie_word_embeddings,
  };
}

export const flag = z.boolean().default(false);

const schema = llamaSchema(llamaFields.extend({ attention_bias: flag, mlp_bias: flag }));

export const llama: Architecture = (readConfig) => decoderNetwork(llamaDecoder(readConfig(schema)));
