import { blocksIn, eachBlock, expertConfig, headSizeIn, llamaConfig, windowConfig } from "../config.js";
import type { GgufFile } from "../file.js";
import { EXPERTS_LAYOUT, HEAD_NORMS, LLAMA_LAYOUT, OUTPUT_NORMS, withGainsLessOne } from "../layout.js";
import type { GgufFamily } from "./family.js";

const gemma: GgufFamily = () => ({ config: { model_type: "gemma" }, layout: withGainsLessOne(LLAMA_LAYOUT) });

const GEMMA2_LAYOUT = { ...LLAMA_LAYOUT, ...OUTPUT_NORMS, pre_feedforward_layernorm: "ffn_norm" };

/** No file holds the scale of attention. Like llama.cpp, this knows the 27B model, whose scale differs, by its depth. */
function attentionScalar(file: GgufFile, blocksOf27B: number): number {
  const { hidden_size, num_attention_heads, head_dim } = llamaConfig(file);
  return blocksIn(file) === blocksOf27B ? hidden_size / num_attention_heads : head_dim;
}

const gemma2: GgufFamily = (file) => ({
  config: {
    model_type: "gemma2",
    ...windowConfig(file, 2, 4096),
    query_pre_attn_scalar: attentionScalar(file, 46),
    attn_logit_softcapping: file.metadata.number(".attn_logit_softcapping") ?? 50,
    final_logit_softcapping: file.metadata.number(".final_logit_softcapping") ?? 30,
  },
  layout: withGainsLessOne(GEMMA2_LAYOUT),
});

const gemma3: GgufFamily = (file) => ({
  config: {
    model_type: "gemma3_text",
    ...windowConfig(file, 6),
    query_pre_attn_scalar: attentionScalar(file, 62),
    rope_theta: file.metadata.number(".rope.freq_base") ?? 1_000_000,
    rope_local_base_freq: file.metadata.number(".rope.freq_base_swa") ?? 10_000,
    final_logit_softcapping: file.metadata.number(".final_logit_softcapping") || null,
  },
  layout: withGainsLessOne({ ...GEMMA2_LAYOUT, ...HEAD_NORMS }),
});

const GEMMA4_LAYOUT = {
  ...GEMMA2_LAYOUT,
  ...HEAD_NORMS,
  ...EXPERTS_LAYOUT,
  // A block without a projection for its values takes them from that of its keys.
  "self_attn.v_proj": ["attn_v", "attn_k"],
  layer_scalar: "layer_output_scale.weight",
  "router.scale": "ffn_gate_inp.scale",
  "router.per_expert_scale": ["ffn_down_exps.scale", "ffn_gate_inp.per_expert_scale"],
  pre_feedforward_layernorm_2: "pre_ffw_norm_2",
  post_feedforward_layernorm_1: "post_ffw_norm_1",
  post_feedforward_layernorm_2: "post_ffw_norm_2",
  embed_tokens_per_layer: "per_layer_token_embd",
  per_layer_model_projection: "per_layer_model_proj",
  per_layer_projection_norm: "per_layer_proj_norm",
  per_layer_input_gate: "inp_gate",
  per_layer_projection: "proj",
  post_per_layer_input_norm: "post_norm",
};

const gemma4: GgufFamily = (file) => {
  const { metadata } = file;
  const windows = windowConfig(file, 6);
  const localSize = metadata.requireNumber(".attention.key_length_swa");
  const keyValueHeads = metadata.numbers(".attention.head_count_kv") ?? [];
  const headsOf = (block: number) => ({
    head_dim: windows.layer_types[block] === "sliding_attention" ? localSize : headSizeIn(file),
    num_key_value_heads: keyValueHeads[block] ?? keyValueHeads[0],
  });
  const localRope = {
    rope_theta: metadata.number(".rope.freq_base_swa"),
    partial_rotary_factor: (metadata.number(".rope.dimension_count_swa") ?? localSize) / localSize,
  };
  const experts = expertConfig(file);
  const config = {
    model_type: "gemma4_text",
    ...windows,
    ...experts,
    per_layer_config: { ...eachBlock(file, headsOf) },
    rope_parameters: { sliding_attention: localRope },
    num_kv_shared_layers: metadata.number(".attention.shared_kv_layers"),
    use_double_wide_mlp: new Set(metadata.numbers(".feed_forward_length")).size > 1,
    hidden_size_per_layer_input: metadata.requireNumber(".embedding_length_per_layer_input"),
    final_logit_softcapping: metadata.number(".final_logit_softcapping") || null,
    enable_moe_block: Boolean(experts.num_experts),
    top_k_experts: experts.num_experts_per_tok,
  };
  return { config, layout: GEMMA4_LAYOUT };
};

export const GEMMA_FAMILIES = { gemma, gemma2, gemma3, gemma4 };
