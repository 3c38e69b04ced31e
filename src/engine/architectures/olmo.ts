import type { z } from "zod";
import { type DecoderBlock, decoderNetwork, type Transform } from "./decoder.js";
import { flag, llamaDecoder, llamaFields, llamaSchema, rmsNormModule } from "./llama.js";
import type { Architecture, Network } from "./network.js";
import { localRotary, ropeByLayerType, withLocalRope } from "./rope.js";
import { windowFields, windowOf } from "./windows.js";

const fields = llamaFields.extend({ attention_bias: flag });
const DEFAULTS = { vocab_size: 50_304, rms_norm_eps: 1e-5 };

type Heads = DecoderBlock["heads"];
const unchanged: Transform = (_, x) => x;

/** Llama with its norms after attention and the MLP, and one over all the queries and all the keys. */
function olmoNetwork(config: z.infer<typeof fields>, vary: (heads: Heads, index: number) => Heads): Network {
  const decoder = llamaDecoder(config, {
    block({ heads, qkv }, at, index) {
      const norm = (name: string, width = config.hidden_size) =>
        rmsNormModule(`${at}.${name}`, width, config.rms_norm_eps);
      return {
        heads: vary(heads, index),
        headNorms: ["q", "k"].map((name, part) => norm(`self_attn.${name}_norm`, qkv[part]!.weight.rows)),
        attentionNorm: unchanged,
        mlpNorm: unchanged,
        outputNorms: [norm("post_attention_layernorm"), norm("post_feedforward_layernorm")],
      };
    },
  });
  return decoderNetwork(decoder);
}

const secondSchema = llamaSchema(fields, DEFAULTS);

export const olmo2: Architecture = (readConfig) => olmoNetwork(readConfig(secondSchema), (heads) => heads);

const thirdSchema = llamaSchema(
  fields.extend({ ...windowFields.shape, rope_parameters: ropeByLayerType }).transform(withLocalRope),
  { ...DEFAULTS, rope_theta: 500_000, sliding_window: 4096 },
);

export const olmo3: Architecture = (readConfig) => {
  const config = readConfig(thirdSchema);
  return olmoNetwork(config, (heads, index) => {
    const window = windowOf(config, index, (index + 1) % 4 !== 0);
    return window ? { ...heads, window, rotary: localRotary(config, config.rope_theta, heads.headSize) } : heads;
  });
};
