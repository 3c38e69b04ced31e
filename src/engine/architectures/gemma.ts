import { type Decoder, decoderNetwork } from "./decoder.js";
import { only } from "./fields.js";
import {
  flag,
  type LlamaConfig,
  llamaDecoder,
  llamaFields,
  llamaSchema,
  offsetNormModule,
  type Variation,
} from "./llama.js";
import type { Architecture } from "./network.js";

export const gemmaFields = llamaFields.extend({ attention_bias: flag, use_bidirectional_attention: only(false) });

export const GEMMA_DEFAULTS = {
  vocab_size: 256_000,
  hidden_size: 3072,
  intermediate_size: 24_576,
  num_hidden_layers: 28,
  num_attention_heads: 16,
  num_key_value_heads: 16,
  head_dim: 256,
  hidden_act: "gelu_pytorch_tanh",
  max_position_embeddings: 8192,
  tie_word_embeddings: true,
};

export const gemmaNorm = (config: LlamaConfig, name: string) =>
  offsetNormModule(name, config.hidden_size, config.rms_norm_eps);

export function gemmaDecoder(config: LlamaConfig, variation?: Variation): Decoder {
  return {
    ...llamaDecoder(config, { norm: (name) => gemmaNorm(config, name), ...variation }),
    overflowsFloat16: true,
    prepare: (graph, embeddings) => graph.times(embeddings, Math.sqrt(config.hidden_size)),
  };
}

const schema = llamaSchema(gemmaFields, GEMMA_DEFAULTS);

export const gemma: Architecture = (readConfig) => {
  const config = readConfig(schema);
  // The published configurations say "gelu", but the models were trained with its approximation.
  if (config.hidden_act === "gelu") config.hidden_act = "gelu_pytorch_tanh";
  return decoderNetwork(gemmaDecoder(config));
};
