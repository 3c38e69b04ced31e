import { z } from "zod";
import { decoderNetwork } from "./decoder.js";
import { flag, llamaDecoder, llamaFields, llamaSchema } from "./llama.js";
import { type Architecture, size } from "./network.js";
import { windowFields, windowOf } from "./windows.js";

const schema = llamaSchema(
  llamaFields.extend({
    ...windowFields.shape,
    attention_bias: flag,
    mlp_bias: flag,
    use_sliding_window: flag,
    // Despite its name, 1 marks a block that has rotary positions.
    no_rope_layers: z.array(z.literal([0, 1])).nullish(),
    no_rope_layer_interval: size.default(4),
  }),
  {
    vocab_size: 128_256,
    hidden_size: 2048,
    num_hidden_layers: 36,
    num_attention_heads: 16,
    num_key_value_heads: 4,
    max_position_embeddings: 32_768,
    rope_theta: 2_000_000,
    tie_word_embeddings: true,
  },
);

/** Llama with no positions in some blocks. */
export const smollm3: Architecture = (readConfig) => {
  const config = readConfig(schema);
  return decoderNetwork(
    llamaDecoder(config, {
      block({ heads }, _, index) {
        const turns = config.no_rope_layers?.[index] ?? (index + 1) % config.no_rope_layer_interval;
        const window = config.use_sliding_window ? windowOf(config, index, !turns) : undefined;
        return { heads: { ...heads, window, rotary: turns ? heads.rotary : undefined } };
      },
    }),
  );
};
