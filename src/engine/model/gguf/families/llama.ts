// The families whose queries and keys llama.cpp's converter permutes.

import { ATTENTION_BIAS, expertConfig, hasTensor, headSizeIn, llamaConfig } from "../config.js";
import type { GgufFile } from "../file.js";
import { EXPERTS_LAYOUT, type Layout, LLAMA_LAYOUT, reorderRows } from "../layout.js";
import type { GgufFamily, Translation } from "./family.js";

type Config = Translation["config"];

/** llama.cpp rotates neighbouring channels of a head, and transformers its two halves. */
function unpermuted(file: GgufFile): Layout {
  const size = headSizeIn(file);
  const source = (row: number) => row - (row % size) + ((2 * row) % size) + Math.floor((row % size) / (size / 2));
  const take = reorderRows(source);
  return {
    ...LLAMA_LAYOUT,
    "self_attn.q_proj": { name: "attn_q", take },
    "self_attn.k_proj": { name: "attn_k", take },
  };
}

const MLP_BIAS = /ffn_(gate|up|down)\.bias/;

const dense = (file: GgufFile, config: Config): Translation => ({
  config: { attention_bias: hasTensor(file, ATTENTION_BIAS), mlp_bias: hasTensor(file, MLP_BIAS), ...config },
  layout: unpermuted(file),
  biased: new RegExp(`${ATTENTION_BIAS.source}|${MLP_BIAS.source}`),
});

const sparse = (file: GgufFile, config: Config): Translation => ({
  config: { ...expertConfig(file), ...config },
  layout: { ...unpermuted(file), ...EXPERTS_LAYOUT },
});

/** Also Mistral's, whose sliding window no file holds. */
const llama: GgufFamily = (file) =>
  file.metadata.number(".expert_count")
    ? sparse(file, { model_type: "mixtral" })
    : dense(file, { model_type: "llama" });

const mistral3: GgufFamily = (file) => {
  const mscale_all_dim = file.metadata.number(".rope.scaling.yarn_log_multiplier");
  const config = {
    model_type: file.metadata.number(".attention.temperature_scale") ? "ministral3" : "mistral",
    sliding_window: null,
    rope_scaling: { ...llamaConfig(file).rope_scaling, mscale: 1, mscale_all_dim },
  };
  return { config, layout: unpermuted(file) };
};

const smollm3: GgufFamily = (file) =>
  dense(file, { model_type: "smollm3", no_rope_layers: file.metadata.numbers(".attention.rope_pattern") });

function graniteConfig(file: GgufFile, model_type: string): Config {
  const { metadata } = file;
  // Granite's files use this key to say whether there are any.
  if (metadata.flag(".rope.scaling.finetuned") === false) throw metadata.refusal("it has no rotary positions");
  return {
    model_type,
    embedding_multiplier: metadata.number(".embedding_scale"),
    attention_multiplier: metadata.number(".attention.scale") || headSizeIn(file) ** -0.5,
    residual_multiplier: metadata.number(".residual_scale"),
    logits_scaling: metadata.number(".logit_scale"),
  };
}

export const LLAMA_FAMILIES: Record<string, GgufFamily> = {
  llama,
  mistral3,
  smollm3,
  granite: (file) => dense(file, graniteConfig(file, "granite")),
  granitemoe: (file) => sparse(file, graniteConfig(file, "granitemoe")),
};
