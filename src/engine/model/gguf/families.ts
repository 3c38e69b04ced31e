import { blocksIn, hasTensor, headSizeIn, llamaConfig, windowConfig } from "./config.js";
import type { GgufFile } from "./file.js";
import { HEAD_NORMS, type Layout, LLAMA_LAYOUT, unpermuted, withGainsLessOne } from "./layout.js";

/** A GGUF file in transformers' terms. */
export interface Translation {
  /** How its `config.json` differs from `llamaConfig`. */
  config: { model_type: string } & Record<string, unknown>;
  layout: Layout;
  /** The tensors whose biases the configuration takes in. */
  biased?: RegExp;
}
type Family = (file: GgufFile) => Translation;

const ATTENTION_BIAS = /attn_(q|k|v|output)\.bias/;
const MLP_BIAS = /ffn_(gate|up|down)\.bias/;

const llama = (file: GgufFile, config: Translation["config"] = { model_type: "llama" }): Translation => ({
  config: { attention_bias: hasTensor(file, ATTENTION_BIAS), mlp_bias: hasTensor(file, MLP_BIAS), ...config },
  layout: { ...LLAMA_LAYOUT, ...unpermuted(headSizeIn(file)) },
  biased: /(attn_(q|k|v|output)|ffn_(gate|up|down))\.bias/,
});

const qwen2: Family = () => ({ config: { model_type: "qwen2" }, layout: LLAMA_LAYOUT, biased: /attn_[qkv]\.bias/ });

const qwen3: Family = (file) => ({
  config: { model_type: "qwen3", attention_bias: hasTensor(file, ATTENTION_BIAS) },
  layout: { ...LLAMA_LAYOUT, ...HEAD_NORMS },
  biased: ATTENTION_BIAS,
});

const gemma: Family = () => ({ config: { model_type: "gemma" }, layout: withGainsLessOne(LLAMA_LAYOUT) });

const GEMMA2_LAYOUT = {
  ...LLAMA_LAYOUT,
  post_attention_layernorm: "post_attention_norm",
  pre_feedforward_layernorm: "ffn_norm",
  post_feedforward_layernorm: "post_ffw_norm",
};

/** No file holds the scale of attention. Like llama.cpp, this knows the 27B model, whose scale differs, by its depth. */
function gemma2Config(file: GgufFile, period: number, blocksOf27B: number) {
  const { hidden_size, num_attention_heads, head_dim } = llamaConfig(file);
  return {
    ...windowConfig(file, period),
    query_pre_attn_scalar: blocksIn(file) === blocksOf27B ? hidden_size / num_attention_heads : head_dim,
  };
}

const gemma2: Family = (file) => ({
  config: {
    model_type: "gemma2",
    ...gemma2Config(file, 2, 46),
    attn_logit_softcapping: file.metadata.number(".attn_logit_softcapping") ?? 50,
    final_logit_softcapping: file.metadata.number(".final_logit_softcapping") ?? 30,
  },
  layout: withGainsLessOne(GEMMA2_LAYOUT),
});

const gemma3: Family = (file) => ({
  config: {
    model_type: "gemma3_text",
    ...gemma2Config(file, 6, 62),
    rope_theta: file.metadata.number(".rope.freq_base") ?? 1_000_000,
    rope_local_base_freq: file.metadata.number(".rope.freq_base_swa") ?? 10_000,
    final_logit_softcapping: file.metadata.number(".final_logit_softcapping") || null,
  },
  layout: withGainsLessOne({ ...GEMMA2_LAYOUT, ...HEAD_NORMS }),
});

const phi3: Family = ({ metadata }) => ({
  config: {
    model_type: "phi3",
    sliding_window: metadata.number(".attention.sliding_window") || null,
    original_max_position_embeddings: metadata.number(".rope.scaling.original_context_length"),
  },
  layout: { ...LLAMA_LAYOUT, "self_attn.qkv_proj": "attn_qkv", "mlp.gate_up_proj": "ffn_up" },
});

const cohere = ({ metadata }: GgufFile, config: Translation["config"]): Translation => ({
  config: {
    layer_norm_eps: metadata.requireNumber(".attention.layer_norm_epsilon"),
    logit_scale: metadata.number(".logit_scale") || 1,
    ...config,
  },
  layout: LLAMA_LAYOUT,
});

/** By `general.architecture`. */
export const GGUF_FAMILIES = new Map<string, Family>([
  ["cohere2", (file) => cohere(file, { model_type: "cohere2", ...windowConfig(file, 4) })],
  ["command-r", (file) => cohere(file, { model_type: "cohere" })],
  ["gemma", gemma],
  ["gemma2", gemma2],
  ["gemma3", gemma3],
  ["llama", llama],
  ["phi3", phi3],
  ["qwen2", qwen2],
  ["qwen3", qwen3],
]);
