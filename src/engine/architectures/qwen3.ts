import { z } from "zod";
import { decoderNetwork } from "./decoder.js";
import { checkExperts, expertAliases, expertFields, expertsOf, withExperts } from "./experts.js";
import { flag, headNormsOf, llamaDecoder, llamaSchema } from "./llama.js";
import { type Architecture, size } from "./network.js";
import { QWEN_DEFAULTS, qwenFields, qwenHeads } from "./qwen2.js";

const fields = qwenFields.extend({ attention_bias: flag });
const schema = llamaSchema(fields, { ...QWEN_DEFAULTS, head_dim: 128 });

/** Llama with a norm on each head of queries and keys. */
export const qwen3: Architecture = (readConfig) => {
  const config = readConfig(schema);
  return decoderNetwork(
    llamaDecoder(config, {
      block: (block, at, index) => ({ heads: qwenHeads(config, block, index), headNorms: headNormsOf(config, at) }),
    }),
  );
};

const moeSchema = llamaSchema(
  fields
    .extend({
      ...expertFields.shape,
      moe_intermediate_size: size,
      norm_topk_prob: flag,
      decoder_sparse_step: size.default(1),
      mlp_only_layers: z.array(z.int()).nullish(),
    })
    .superRefine(checkExperts),
  {
    ...QWEN_DEFAULTS,
    hidden_size: 2048,
    intermediate_size: 6144,
    num_hidden_layers: 24,
    num_key_value_heads: 4,
    moe_intermediate_size: 768,
    num_local_experts: 128,
    num_experts_per_tok: 8,
  },
);

export const qwen3Moe: Architecture = (readConfig) => {
  const config = readConfig(moeSchema);
  const window = (config.use_sliding_window && config.sliding_window) || undefined;
  const isDense = (index: number) =>
    config.mlp_only_layers?.includes(index) || (index + 1) % config.decoder_sparse_step !== 0;
  const softmaxOver = config.norm_topk_prob ? "chosen" : "all";
  const decoder = llamaDecoder(config, {
    block: ({ heads }, at, index) => ({
      heads: { ...heads, window },
      headNorms: headNormsOf(config, at),
      ...(!isDense(index) && withExperts({ ...expertsOf(config, at, config.moe_intermediate_size), softmaxOver })),
    }),
  });
  return decoderNetwork({ ...decoder, alsoStoredAs: expertAliases() });
};
