import { z } from "zod";
import { activationSchema } from "../graph/layers/activation.js";
import type { Norm } from "../graph/layers/norm.js";
import { type Decoder, type DecoderBlock, decoderNetwork } from "./decoder.js";
import { GEMMA_DEFAULTS, gemmaDecoder, gemmaFields, gemmaNorm } from "./gemma.js";
import { llamaSchema } from "./llama.js";
import type { Architecture } from "./network.js";
import { windowFields, windowOf } from "./windows.js";

const positive = z.number().positive();

export const gemma2Fields = gemmaFields.extend({
  ...windowFields.shape,
  hidden_activation: activationSchema,
  query_pre_attn_scalar: positive,
  attn_logit_softcapping: positive.nullish(),
  final_logit_softcapping: positive.nullish(),
});

export const GEMMA2_DEFAULTS = {
  ...GEMMA_DEFAULTS,
  hidden_size: 2304,
  intermediate_size: 9216,
  num_hidden_layers: 26,
  num_attention_heads: 8,
  num_key_value_heads: 4,
  hidden_activation: "gelu_pytorch_tanh",
  query_pre_attn_scalar: 256,
  sliding_window: 4096,
};

export function sandwichNorms(at: string, norm: (name: string) => Norm): Partial<DecoderBlock> {
  return {
    mlpNorm: norm(`${at}.pre_feedforward_layernorm`),
    outputNorms: [norm(`${at}.post_attention_layernorm`), norm(`${at}.post_feedforward_layernorm`)],
  };
}

/** Gemma with norms after attention and the MLP too. Of every `period` blocks, the last sees the whole text. */
export function gemma2Decoder(config: z.infer<typeof gemma2Fields>, period: number): Decoder {
  const block = ({ heads }: DecoderBlock, at: string, index: number): Partial<DecoderBlock> => ({
    heads: {
      ...heads,
      scale: config.query_pre_attn_scalar ** -0.5,
      softCap: config.attn_logit_softcapping ?? undefined,
      window: windowOf(config, index, (index + 1) % period !== 0),
    },
    activation: config.hidden_activation,
    ...sandwichNorms(at, (name) => gemmaNorm(config, name)),
  });
  return { ...gemmaDecoder(config, { block }), logitCap: config.final_logit_softcapping ?? null };
}

const schema = llamaSchema(gemma2Fields, {
  ...GEMMA2_DEFAULTS,
  attn_logit_softcapping: 50,
  final_logit_softcapping: 30,
});

export const gemma2: Architecture = (readConfig) => decoderNetwork(gemma2Decoder(readConfig(schema), 2));
