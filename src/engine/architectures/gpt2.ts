import { z } from "zod";
import { activationSchema } from "../graph/layers/activation.js";
import { lookUp } from "../graph/layers/embedding.js";
import { apart, type Projection } from "../graph/layers/linear.js";
import { layerNormModule } from "../graph/layers/norm.js";
import { matrix, transpose, vector } from "../graph/matrix.js";
import { type DecoderBlock, decoderNetwork } from "./decoder.js";
import { blockCount, checkHeadSize, decoderFields, withDefaults } from "./fields.js";
import { type Architecture, size } from "./network.js";

const schema = withDefaults(
  decoderFields
    .extend({
      n_positions: size,
      n_embd: size,
      n_layer: blockCount,
      n_head: size,
      n_inner: size.nullish(),
      activation_function: activationSchema,
      layer_norm_epsilon: z.number(),
      scale_attn_weights: z.boolean().default(true),
      scale_attn_by_inverse_layer_idx: z.boolean().default(false),
    })
    .superRefine((config, context) => checkHeadSize(context, "n_head", config.n_embd / config.n_head, 8)),
  {
    vocab_size: 50_257,
    n_positions: 1024,
    n_embd: 768,
    n_layer: 12,
    n_head: 12,
    activation_function: "gelu_new",
    layer_norm_epsilon: 1e-5,
    tie_word_embeddings: true,
  },
);

/** GPT-2's linear module, which stores its weight as [inputs, outputs]. */
function conv1d(name: string, inputs: number, outputs: number): Projection {
  return { weight: transpose(matrix(`${name}.weight`, inputs, outputs)), bias: vector(`${name}.bias`, outputs) };
}

export const gpt2: Architecture = (readConfig) => {
  const config = readConfig(schema);
  const { n_embd: width, n_head: heads, n_positions: maxTokens } = config;
  const headSize = width / heads;
  const inner = config.n_inner ?? 4 * width;
  const norm = (name: string) => layerNormModule(name, width, config.layer_norm_epsilon);

  function block(index: number): DecoderBlock {
    const at = `h.${index}`;
    const scale = config.scale_attn_weights ? headSize ** -0.5 : 1;
    const depth = config.scale_attn_by_inverse_layer_idx ? index + 1 : 1;
    return {
      heads: { heads, keyValueHeads: heads, headSize, scale: scale / depth },
      attentionNorm: norm(`${at}.ln_1`),
      qkv: apart(conv1d(`${at}.attn.c_attn`, width, 3 * width), [width, width, width]),
      attentionOutput: conv1d(`${at}.attn.c_proj`, width, width),
      mlpNorm: norm(`${at}.ln_2`),
      activation: config.activation_function,
      expand: [conv1d(`${at}.mlp.c_fc`, width, inner)],
      contract: conv1d(`${at}.mlp.c_proj`, inner, width),
    };
  }

  const network = decoderNetwork({
    width,
    maxTokens,
    prefixes: ["transformer."],
    vocabulary: config.vocab_size,
    embeddings: "wte.weight",
    prepare: (graph, embeddings) =>
      graph.add(
        embeddings,
        lookUp(graph, "wpe.weight", maxTokens, width, (_, position) => position),
      ),
    blocks: Array.from({ length: config.n_layer }, (_, index) => block(index)),
    finalNorm: norm("ln_f"),
    tied: config.tie_word_embeddings,
  });
  return { ...network, isTransposed: (name) => /\.c_\w+\.weight$/.test(name) };
};
