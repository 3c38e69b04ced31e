import { decoderNetwork } from "./decoder.js";
import { flag, headSizeOf, llamaDecoder, llamaSchema, rmsNormModule } from "./llama.js";
import type { Architecture } from "./network.js";
import { QWEN_DEFAULTS, qwenFields, qwenHeads } from "./qwen2.js";

const schema = llamaSchema(qwenFields.extend({ attention_bias: flag }), { ...QWEN_DEFAULTS, head_dim: 128 });

/** Llama with a norm on each head of queries and keys. */
export const qwen3: Architecture = (readConfig) => {
  const config = readConfig(schema);
  const headNorm = (name: string) => rmsNormModule(name, headSizeOf(config), config.rms_norm_eps);
  return decoderNetwork(
    llamaDecoder(config, {
      block: (block, at, index) => ({
        heads: qwenHeads(config, block, index),
        headNorms: [headNorm(`${at}.self_attn.q_norm`), headNorm(`${at}.self_attn.k_norm`)],
      }),
    }),
  );
};
