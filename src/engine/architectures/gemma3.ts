import { z } from "zod";
import { type Decoder, type DecoderBlock, decoderNetwork } from "./decoder.js";
import { gemmaNorm } from "./gemma.js";
import { GEMMA2_DEFAULTS, gemma2Decoder, gemma2Fields } from "./gemma2.js";
import { llamaSchema } from "./llama.js";
import { type Architecture, size } from "./network.js";
import { readRope, ropeSchema } from "./rope.js";

const fields = gemma2Fields
  .extend({
    attn_logit_softcapping: z.null({ error: "Gemma 3 has no such cap" }).optional(),
    sliding_window: size,
    sliding_window_pattern: size,
    rope_local_base_freq: z.number().positive(),
    rope_parameters: z.strictObject({ full_attention: ropeSchema(), sliding_attention: ropeSchema() }).nullish(),
  })
  .transform(({ rope_parameters: rope, ...config }) => ({
    ...config,
    rope_parameters: rope?.full_attention,
    localRope: rope?.sliding_attention,
  }));

const schema = llamaSchema(fields, {
  ...GEMMA2_DEFAULTS,
  vocab_size: 262_208,
  max_position_embeddings: 131_072,
  sliding_window_pattern: 6,
  rope_theta: 1_000_000,
  rope_local_base_freq: 10_000,
});

/** Gemma 2 with a norm on each head of queries and keys, and other rotary positions inside the sliding window. */
function gemma3Decoder(config: z.infer<typeof schema>): Decoder {
  const { localRope, rope_local_base_freq: base, max_position_embeddings } = config;
  const local = { rope_theta: base, rope_parameters: localRope, max_position_embeddings };
  const decoder = gemma2Decoder(config, config.sliding_window_pattern);
  const blocks = decoder.blocks.map(({ heads, ...block }, index): DecoderBlock => {
    const headNorm = (name: string) => gemmaNorm(config, `layers.${index}.self_attn.${name}`, heads.headSize);
    return {
      ...block,
      heads: heads.window ? { ...heads, rotary: readRope(local, heads.headSize).rotary } : heads,
      headNorms: [headNorm("q_norm"), headNorm("k_norm")],
    };
  });
  return { ...decoder, blocks };
}

export const gemma3Text: Architecture = (readConfig) => decoderNetwork(gemma3Decoder(readConfig(schema)));

/** The text part of a checkpoint that also reads images. */
export const gemma3: Architecture = (readConfig) =>
  decoderNetwork({
    ...gemma3Decoder(readConfig(z.object({ text_config: schema })).text_config),
    prefixes: ["language_model.model.", "model.language_model.", "language_model."],
    // transformers leaves the cap out of this class.
    logitCap: null,
  });
