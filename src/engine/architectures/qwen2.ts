import { z } from "zod";
import { type DecoderBlock, decoderNetwork } from "./decoder.js";
import { only } from "./fields.js";
import { flag, llamaDecoder, llamaFields, llamaSchema } from "./llama.js";
import type { Architecture } from "./network.js";
import { windowFields, windowOf } from "./windows.js";

export const qwenFields = llamaFields.extend({
  ...windowFields.shape,
  use_sliding_window: flag,
  max_window_layers: z.int(),
  use_mrope: only(false),
});

export const QWEN_DEFAULTS = {
  vocab_size: 151_936,
  intermediate_size: 22_016,
  num_key_value_heads: 32,
  max_position_embeddings: 32_768,
  sliding_window: 4096,
  max_window_layers: 28,
};

export function qwenHeads(
  config: z.infer<typeof qwenFields>,
  { heads }: DecoderBlock,
  index: number,
): DecoderBlock["heads"] {
  if (!config.use_sliding_window) return heads;
  return { ...heads, window: windowOf(config, index, index >= config.max_window_layers) };
}

const schema = llamaSchema(qwenFields, QWEN_DEFAULTS);

/** Qwen 1.5, 2 and 2.5: Llama with biases for queries, keys and values. */
export const qwen2: Architecture = (readConfig) => {
  const config = { ...readConfig(schema), attention_bias: true };
  return decoderNetwork(
    llamaDecoder(config, {
      block: (block, _, index) => ({
        heads: qwenHeads(config, block, index),
        attentionOutput: { weight: block.attentionOutput.weight },
      }),
    }),
  );
};
