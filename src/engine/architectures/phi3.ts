import { apart, type Projection, projection } from "../graph/layers/linear.js";
import { decoderNetwork } from "./decoder.js";
import { llamaDecoder, llamaFields, llamaSchema } from "./llama.js";
import { type Architecture, size } from "./network.js";
import { ropeSchema } from "./rope.js";

const rope = ropeSchema({ su: "longrope", yarn: "longrope" });

const schema = llamaSchema(
  llamaFields.extend({ sliding_window: size.nullish(), rope_scaling: rope, rope_parameters: rope }),
  {
    vocab_size: 32_064,
    hidden_size: 3072,
    intermediate_size: 8192,
    max_position_embeddings: 4096,
    original_max_position_embeddings: 4096,
    rms_norm_eps: 1e-5,
  },
  { partialRotary: true },
);

/** Phi-3 and Phi-4: Llama, with the projections of one input stored as one matrix. */
export const phi3: Architecture = (readConfig) => {
  const config = readConfig(schema);

  function storedAs(name: string, parts: Projection[]): Projection[] {
    const sizes = parts.map(({ weight }) => weight.rows);
    const outputs = sizes.reduce((sum, rows) => sum + rows);
    return apart(projection(name, config.hidden_size, outputs, false), sizes);
  }

  return decoderNetwork(
    llamaDecoder(config, {
      block: ({ heads, qkv, expand }, at) => ({
        heads: { ...heads, window: config.sliding_window ?? undefined },
        qkv: storedAs(`${at}.self_attn.qkv_proj`, qkv),
        expand: storedAs(`${at}.mlp.gate_up_proj`, expand),
      }),
    }),
  );
};
