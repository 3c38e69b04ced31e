import { z } from "zod";
import { apart, projection } from "../graph/layers/linear.js";
import { layerNormModule, normalise } from "../graph/layers/norm.js";
import { type DecoderBlock, decoderNetwork } from "./decoder.js";
import { blockCount, checkHeadSize, decoderFields, only, withDefaults } from "./fields.js";
import { type Architecture, size } from "./network.js";

const fields = decoderFields
  .extend({
    hidden_size: size,
    n_layer: blockCount,
    n_head: size,
    n_embed: size.nullish(),
    num_hidden_layers: blockCount.optional(),
    num_attention_heads: size.optional(),
    layer_norm_epsilon: z.number(),
    apply_residual_connection_post_layernorm: only(false),
    slow_but_exact: only(false),
  })
  .transform((config) => ({
    ...config,
    hidden_size: config.n_embed ?? config.hidden_size,
    n_layer: config.num_hidden_layers ?? config.n_layer,
    n_head: config.num_attention_heads ?? config.n_head,
  }))
  .superRefine((config, context) => checkHeadSize(context, "n_head", config.hidden_size / config.n_head, 8));

const schema = withDefaults(fields, {
  vocab_size: 250_880,
  hidden_size: 64,
  n_layer: 2,
  n_head: 8,
  layer_norm_epsilon: 1e-5,
  tie_word_embeddings: true,
});

/** ALiBi sets no limit. This is the length that BLOOM was trained on. */
const MAX_TOKENS = 2048;

/** A geometric series for the largest power of two, then the steps between for the heads that remain. */
function alibiSlopes(heads: number): number[] {
  const whole = 2 ** Math.floor(Math.log2(heads));
  const step = (head: number) => (head < whole ? head + 1 : head - whole + 0.5);
  return Array.from({ length: heads }, (_, head) => 2 ** ((-8 * step(head)) / whole));
}

export const bloom: Architecture = (readConfig) => {
  const config = readConfig(schema);
  const { hidden_size: width, n_head: heads } = config;
  const headSize = width / heads;
  const norm = (name: string) => layerNormModule(name, width, config.layer_norm_epsilon);

  function block(at: string): DecoderBlock {
    const dense = (name: string, inputs: number, outputs: number) => projection(`${at}.${name}`, inputs, outputs, true);
    return {
      heads: { heads, keyValueHeads: heads, headSize, slopes: alibiSlopes(heads) },
      attentionNorm: norm(`${at}.input_layernorm`),
      qkv: apart(dense("self_attention.query_key_value", width, 3 * width), [headSize, headSize, headSize], heads),
      attentionOutput: dense("self_attention.dense", width, width),
      mlpNorm: norm(`${at}.post_attention_layernorm`),
      activation: "gelu_new",
      expand: [dense("mlp.dense_h_to_4h", width, 4 * width)],
      contract: dense("mlp.dense_4h_to_h", 4 * width, width),
    };
  }

  return decoderNetwork({
    width,
    maxTokens: MAX_TOKENS,
    prefixes: ["transformer."],
    vocabulary: config.vocab_size,
    embeddings: "word_embeddings.weight",
    prepare: (graph, embeddings) => normalise(graph, embeddings, norm("word_embeddings_layernorm")),
    blocks: Array.from({ length: config.n_layer }, (_, index) => block(`h.${index}`)),
    finalNorm: norm("ln_f"),
    tied: config.tie_word_embeddings,
  });
};
