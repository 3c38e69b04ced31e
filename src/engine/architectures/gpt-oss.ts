import { z } from "zod";
import type { Alias, Tensor } from "../../formats/weights/tensor.js";
import { transposed } from "../../formats/weights/transpose.js";
import type { Graph, Value } from "../graph/graph.js";
import { vector } from "../graph/matrix.js";
import { decoderNetwork } from "./decoder.js";
import {
  checkExperts,
  type ExpertTensor,
  expertAliases,
  expertFields,
  expertsOf,
  halfOf,
  stacked,
  withExperts,
} from "./experts.js";
import { llamaDecoder, llamaFields, llamaSchema } from "./llama.js";
import type { Architecture } from "./network.js";
import { windowFields, windowOf } from "./windows.js";

const schema = llamaSchema(
  llamaFields
    .extend({
      ...windowFields.shape,
      ...expertFields.shape,
      attention_bias: z.boolean().default(true),
      swiglu_alpha: z.number().default(1.702),
      swiglu_limit: z.number().default(7),
    })
    .superRefine(checkExperts),
  {
    vocab_size: 201_088,
    hidden_size: 2880,
    intermediate_size: 2880,
    num_hidden_layers: 36,
    num_attention_heads: 64,
    num_key_value_heads: 8,
    head_dim: 64,
    sliding_window: 128,
    max_position_embeddings: 131_072,
    rms_norm_eps: 1e-5,
    rope_theta: 150_000,
    rope_parameters: { type: "yarn", factor: 32, truncate: false, original_max_position_embeddings: 4096 },
    num_local_experts: 128,
    num_experts_per_tok: 4,
  },
);

/** The gate's and the up projection's outputs alternate. Weights are [inputs, outputs], except in MXFP4's blocks. */
function places(tensor: ExpertTensor): Alias[] {
  const isDown = tensor.part === "down";
  const name = isDown ? "experts.down_proj" : "experts.gate_up_proj";
  const own = isDown ? (whole: Tensor) => whole : halfOf(tensor, "interleaved");
  if (tensor.leaf === "bias") return [stacked(`${name}_bias`, tensor, own)];
  return [stacked(`${name}_blocks`, tensor, own), stacked(name, tensor, (slice) => own(transposed(slice)))];
}

/** Experts with biases and a clamped SwiGLU, and attention with sinks. Every other block has a sliding window. */
export const gptOss: Architecture = (readConfig) => {
  const config = { ...readConfig(schema), mlp_bias: true };

  function activation(graph: Graph, ...[gate, up]: Value[]): Value {
    const capped = (x: Value) => graph.op("Min", [x, graph.scalar(config.swiglu_limit)]);
    const gated = graph.op("ms.QuickGelu", [capped(gate!)], { alpha: { float: config.swiglu_alpha } });
    const clamped = graph.op("Max", [capped(up!), graph.scalar(-config.swiglu_limit)]);
    return graph.multiply(gated, graph.add(clamped, graph.scalar(1)));
  }

  const decoder = llamaDecoder(config, {
    block({ heads }, at, index) {
      const mixture = expertsOf(config, at);
      const sinks = vector(`${at}.self_attn.sinks`, heads.heads);
      return {
        heads: { ...heads, sinks, window: windowOf(config, index, index % 2 === 0) },
        ...withExperts({ ...mixture, experts: mixture.experts.map((expert) => ({ ...expert, activation })) }),
      };
    },
  });
  return decoderNetwork({ ...decoder, alsoStoredAs: expertAliases({ homes: ["mlp."], routers: ["router"], places }) });
};
