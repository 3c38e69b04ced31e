import { z } from "zod";
import { GEMMA2_DEFAULTS, gemma2Decoder, gemma2Fields } from "./gemma2.js";
import { headNormsOf, llamaSchema, offsetNormModule } from "./llama.js";
import { type TextModel, textOnly, textPart } from "./multimodal.js";
import { size } from "./network.js";
import { localRotary, ropeByLayerType, withLocalRope } from "./rope.js";

const fields = gemma2Fields
  .extend({
    attn_logit_softcapping: z.null({ error: "Gemma 3 has no such cap" }).optional(),
    sliding_window: size,
    sliding_window_pattern: size,
    rope_local_base_freq: z.number().positive(),
    rope_parameters: ropeByLayerType,
  })
  .transform(withLocalRope);

const schema = llamaSchema(fields, {
  ...GEMMA2_DEFAULTS,
  vocab_size: 262_208,
  max_position_embeddings: 131_072,
  sliding_window_pattern: 6,
  rope_theta: 1_000_000,
  rope_local_base_freq: 10_000,
});

/** Gemma 2 with a norm on each head of queries and keys, and other rotary positions inside the sliding window. */
const text: TextModel = (readConfig) => {
  const config = readConfig(schema);
  const decoder = gemma2Decoder(config, config.sliding_window_pattern);
  const blocks = decoder.blocks.map(({ heads, ...block }, index) => ({
    ...block,
    heads: heads.window
      ? { ...heads, rotary: localRotary(config, config.rope_local_base_freq, heads.headSize) }
      : heads,
    headNorms: headNormsOf(config, `layers.${index}`, offsetNormModule),
  }));
  return { ...decoder, blocks };
};

export const gemma3Text = textOnly(text);
// transformers leaves the cap out of this class.
export const gemma3 = textPart((readConfig) => ({ ...text(readConfig), logitCap: null }), { tied: true });
