import { z } from "zod";
import { vector } from "../graph/matrix.js";
import { type DecoderBlock, decoderNetwork } from "./decoder.js";
import { only } from "./fields.js";
import { flag, llamaDecoder, llamaFields, llamaSchema } from "./llama.js";
import { type Architecture, type Network, size } from "./network.js";
import { slides, windowFields } from "./windows.js";

const fields = llamaFields.extend({
  attention_bias: flag,
  layer_norm_eps: z.number(),
  logit_scale: z.number(),
  use_qk_norm: only(false),
});

const DEFAULTS = {
  vocab_size: 256_000,
  hidden_size: 8192,
  intermediate_size: 22_528,
  num_hidden_layers: 40,
  num_attention_heads: 64,
  max_position_embeddings: 8192,
  layer_norm_eps: 1e-5,
  logit_scale: 0.0625,
  tie_word_embeddings: true,
};

type Heads = DecoderBlock["heads"];

/** Attention and the MLP run side by side, behind one LayerNorm without a bias. */
function cohereNetwork(config: z.infer<typeof fields>, vary: (heads: Heads, index: number) => Heads): Network {
  const decoder = llamaDecoder(config, {
    norm: (name, width) => ({ gain: vector(`${name}.weight`, width), epsilon: config.layer_norm_eps, centred: true }),
    block: ({ heads }, _, index) => ({
      heads: vary({ ...heads, rotary: { ...heads.rotary!, interleaved: true } }, index),
      mlpNorm: undefined,
    }),
  });
  return decoderNetwork({ ...decoder, logitScale: config.logit_scale });
}

const firstSchema = llamaSchema(fields, { ...DEFAULTS, rope_theta: 500_000 });

export const cohere: Architecture = (readConfig) => cohereNetwork(readConfig(firstSchema), (heads) => heads);

const secondSchema = llamaSchema(
  fields.extend({ ...windowFields.shape, sliding_window: size, sliding_window_pattern: size }),
  { ...DEFAULTS, sliding_window: 4096, sliding_window_pattern: 4 },
);

/** Blocks that see the whole text have no positions. */
export const cohere2: Architecture = (readConfig) => {
  const config = readConfig(secondSchema);
  return cohereNetwork(config, (heads, index) =>
    slides(config, index, (index + 1) % config.sliding_window_pattern !== 0)
      ? { ...heads, window: config.sliding_window }
      : { ...heads, rotary: undefined },
  );
};
