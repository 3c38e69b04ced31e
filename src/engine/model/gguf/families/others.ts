import { expertConfig, llamaConfig, windowConfig } from "../config.js";
import type { GgufFile } from "../file.js";
import { EXPERTS_LAYOUT, HEAD_NORMS, LLAMA_LAYOUT, OUTPUT_NORMS } from "../layout.js";
import type { GgufFamily, Translation } from "./family.js";

const phi3: GgufFamily = ({ metadata }) => ({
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

const gptOss: GgufFamily = (file) => {
  const scaling = llamaConfig(file).rope_scaling;
  // Older files leave out these two, which are the same in every such model.
  const { truncate = false, original_max_position_embeddings = 4096 } = scaling;
  return {
    config: {
      model_type: "gpt_oss",
      ...windowConfig(file, 2),
      ...expertConfig(file),
      rope_scaling: { ...scaling, truncate, original_max_position_embeddings },
    },
    // Where there are two names, the second is Ollama's.
    layout: {
      ...LLAMA_LAYOUT,
      ...EXPERTS_LAYOUT,
      "self_attn.o_proj": ["attn_output", "attn_out"],
      "self_attn.sinks": ["attn_sinks.weight", "attn_sinks"],
      post_attention_layernorm: ["post_attention_norm", "ffn_norm"],
      // Files differ in how they fuse these, and do not say.
      "mlp.experts.gate_proj": "ffn_gate_exps",
      "mlp.experts.up_proj": "ffn_up_exps",
    },
    biased: /(attn_(q|k|v|out|output)|ffn_(gate_inp|(gate|up|down)_exps))\.bias/,
  };
};

const olmo: GgufFamily = (file) => ({
  config: file.metadata.number(".attention.sliding_window")
    ? {
        model_type: "olmo3",
        ...windowConfig(file, 4),
        rope_parameters: { sliding_attention: { rope_theta: file.metadata.number(".rope.freq_base_swa") } },
      }
    : { model_type: "olmo2" },
  layout: { ...LLAMA_LAYOUT, ...HEAD_NORMS, ...OUTPUT_NORMS },
});

const apertus: GgufFamily = ({ metadata }) => {
  if (metadata.numbers("xielu.beta")?.some((beta) => beta !== 0.5)) throw metadata.refusal("xielu.beta is not 0.5");
  return {
    config: { model_type: "apertus" },
    layout: { ...LLAMA_LAYOUT, ...HEAD_NORMS, attention_layernorm: "attn_norm", feedforward_layernorm: "ffn_norm" },
    scalars: {
      "mlp.act_fn.alpha_p": metadata.numbers("xielu.alpha_p"),
      "mlp.act_fn.alpha_n": metadata.numbers("xielu.alpha_n"),
    },
  };
};

export const OTHER_FAMILIES: Record<string, GgufFamily> = {
  apertus,
  "command-r": (file) => cohere(file, { model_type: "cohere" }),
  cohere2: (file) => cohere(file, { model_type: "cohere2", ...windowConfig(file, 4) }),
  "gpt-oss": gptOss,
  olmo2: olmo,
  phi3,
  // Ollama's names.
  gptoss: gptOss,
  olmo3: olmo,
};
