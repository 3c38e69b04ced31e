import { z } from "zod";
import { apart, projection } from "../graph/layers/linear.js";
import { plainRotary } from "../graph/layers/rotary.js";
import { type DecoderBlock, decoderNetwork } from "./decoder.js";
import { blockCount, checkHeadSize, decoderFields, only, withDefaults } from "./fields.js";
import { rmsNormModule } from "./llama.js";
import { type Architecture, size } from "./network.js";

const schema = withDefaults(
  decoderFields
    .extend({
      hidden_size: size,
      intermediate_size: size,
      num_hidden_layers: blockCount,
      num_attention_heads: size,
      seq_length: size,
      layer_norm_epsilon: z.number(),
      rotary_emb_base: z.number().positive(),
      no_bias: z.boolean(),
      rotary_pct: only(1),
      scale_attn_weights: only(true),
      use_cache_quantization: only(false),
    })
    .superRefine((config, context) =>
      checkHeadSize(context, "num_attention_heads", config.hidden_size / config.num_attention_heads, 16),
    ),
  { layer_norm_epsilon: 1e-6, rotary_emb_base: 10_000, no_bias: true, tie_word_embeddings: false },
);

/** The first Qwen: the computation of Qwen 2 under the names of GPT-2. */
export const qwen: Architecture = (readConfig) => {
  const config = readConfig(schema);
  const { hidden_size: width, num_attention_heads: heads } = config;
  const headSize = width / heads;
  // The configuration counts both branches of the gated MLP.
  const inner = Math.floor(config.intermediate_size / 2);
  const rotary = plainRotary(headSize, config.rotary_emb_base);
  const norm = (name: string) => rmsNormModule(name, width, config.layer_norm_epsilon);

  function block(at: string): DecoderBlock {
    const dense = (name: string, inputs: number, outputs: number) =>
      projection(`${at}.${name}`, inputs, outputs, !config.no_bias);
    return {
      heads: { heads, keyValueHeads: heads, headSize, rotary },
      attentionNorm: norm(`${at}.ln_1`),
      qkv: apart(projection(`${at}.attn.c_attn`, width, 3 * width, true), [width, width, width]),
      attentionOutput: dense("attn.c_proj", width, width),
      mlpNorm: norm(`${at}.ln_2`),
      activation: "silu",
      expand: [dense("mlp.w2", width, inner), dense("mlp.w1", width, inner)],
      contract: dense("mlp.c_proj", inner, width),
    };
  }

  return decoderNetwork({
    width,
    // `use_dynamic_ntk` and `use_logn_attn` act only past this length.
    maxTokens: config.seq_length,
    prefixes: ["transformer."],
    vocabulary: config.vocab_size,
    embeddings: "wte.weight",
    blocks: Array.from({ length: config.num_hidden_layers }, (_, index) => block(`h.${index}`)),
    finalNorm: norm("ln_f"),
    tied: config.tie_word_embeddings,
  });
};
