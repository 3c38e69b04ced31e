// The fields of `config.json` that many families share, from a header. Where it is silent, the default is llama.cpp's.

import type { GgufFile } from "./file.js";

export const headSizeIn = ({ metadata }: GgufFile) =>
  metadata.number(".attention.key_length") ??
  metadata.requireNumber(".embedding_length") / metadata.requireNumber(".attention.head_count");

/** Blocks that draft further tokens come last, and are counted in. */
export const blocksIn = ({ metadata }: GgufFile) =>
  metadata.requireNumber(".block_count") - (metadata.number(".nextn_predict_layers") ?? 0);

export const hasTensor = ({ tensors }: GgufFile, pattern: RegExp) =>
  [...tensors.keys()].some((name) => pattern.test(name));

export const ATTENTION_BIAS = /attn_(q|k|v|output)\.bias/;

export function llamaConfig(file: GgufFile) {
  const { metadata, tensors } = file;
  const heads = metadata.requireNumber(".attention.head_count");
  const headSize = headSizeIn(file);
  return {
    vocab_size: tensors.get("token_embd.weight")?.shape[0],
    tie_word_embeddings: !tensors.has("output.weight"),
    hidden_size: metadata.requireNumber(".embedding_length"),
    intermediate_size: widthIn(file, ".feed_forward_length") ?? widthIn(file, ".expert_feed_forward_length"),
    num_hidden_layers: blocksIn(file),
    num_attention_heads: heads,
    num_key_value_heads: Math.max(...(metadata.numbers(".attention.head_count_kv") ?? [heads])),
    head_dim: headSize,
    max_position_embeddings: metadata.requireNumber(".context_length"),
    rms_norm_eps: metadata.number(".attention.layer_norm_rms_epsilon") ?? 1e-6,
    is_causal: metadata.flag(".attention.causal"),
    rope_theta: metadata.number(".rope.freq_base") ?? 10_000,
    partial_rotary_factor: (metadata.number(".rope.dimension_count") ?? headSize) / headSize,
    rope_scaling: ropeScaling(file),
  };
}

const widthIn = ({ metadata }: GgufFile, key: string) => metadata.numbers(key)?.[0] || undefined;

export const expertConfig = (file: GgufFile) => ({
  num_experts: file.metadata.number(".expert_count") || undefined,
  num_experts_per_tok: file.metadata.number(".expert_used_count") || undefined,
  moe_intermediate_size: widthIn(file, ".expert_feed_forward_length"),
});

function ropeScaling({ metadata, ropeFactors }: GgufFile) {
  const setting = (key: string) => metadata.number(`.rope.scaling.${key}`) || undefined;
  const type = metadata.text(".rope.scaling.type") || "linear";
  const factor = setting("factor") ?? metadata.number(".rope.scale_linear");
  const scales = type !== "none" && factor !== undefined && factor !== 1;
  const original_max_position_embeddings = setting("original_context_length");

  // Llama 3's scaling is stored as its outcome: a divisor for each frequency, which is what longrope has too.
  const short_factor = ropeFactors.get("rope_freqs.weight") ?? ropeFactors.get("rope_factors_short.weight");
  if (short_factor && scales) throw metadata.refusal("it scales its rotary positions in two ways at once");
  if (short_factor) {
    return {
      rope_type: "longrope",
      short_factor,
      attention_factor: setting("attn_factor") ?? 1,
      original_max_position_embeddings,
    };
  }
  if (!scales) return { rope_type: "default" };
  return {
    rope_type: type,
    factor,
    original_max_position_embeddings,
    beta_fast: setting("yarn_beta_fast"),
    beta_slow: setting("yarn_beta_slow"),
    attention_factor: setting("yarn_attn_factor") ?? setting("attn_factor"),
    truncate: metadata.flag(".rope.scaling.yarn_truncate"),
  };
}

/** Which blocks have a sliding window. Unless the file lists them, of every `period` the last has none. */
export function windowConfig(file: GgufFile, period: number, usualWindow?: number) {
  const window = file.metadata.number(".attention.sliding_window") ?? usualWindow;
  const pattern = file.metadata.numbers(".attention.sliding_window_pattern") ?? [period];
  const slides = (block: number) => window && (pattern.length > 1 ? pattern[block] : (block + 1) % pattern[0]!);
  return {
    sliding_window: window || file.metadata.requireNumber(".context_length"),
    layer_types: eachBlock(file, (block) => (slides(block) ? "sliding_attention" : "full_attention")),
  };
}

/** A header may claim any number of blocks, but each has tensors. */
export const eachBlock = <T>(file: GgufFile, make: (block: number) => T) =>
  Array.from({ length: Math.min(blocksIn(file), file.tensors.size) }, (_, block) => make(block));
