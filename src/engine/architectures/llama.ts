import { z } from "zod";
import { activate, activationSchema } from "../layers/activation.js";
import { causalAttention } from "../layers/attention.js";
import { lookUp } from "../layers/embedding.js";
import { projection, readingRotated, together, writingRotated } from "../layers/linear.js";
import { ResidualStream } from "../layers/residual.js";
import { plainRotary } from "../layers/rotary.js";
import { Rotation } from "../layers/rotation.js";
import { vector } from "../matrix.js";
import { type Architecture, shapeSchema, size } from "./network.js";

const schema = shapeSchema.extend({
  num_key_value_heads: size.nullish(),
  head_dim: size.nullish(),
  hidden_act: activationSchema.default("silu"),
  rms_norm_eps: z.number().default(1e-6),
  rope_theta: z.number().default(10_000),
  rope_scaling: z.null().optional(),
  rope_parameters: z.object({ rope_type: z.literal("default"), rope_theta: z.number() }).optional(),
  attention_bias: z.boolean().default(false),
  mlp_bias: z.boolean().default(false),
});

export const llama: Architecture = (readConfig) => {
  const config = readConfig(schema);
  const { hidden_size: width, intermediate_size: inner, num_attention_heads: heads } = config;
  const keyValueHeads = config.num_key_value_heads ?? heads;
  const headSize = config.head_dim ?? width / heads;
  const rotary = plainRotary(headSize, config.rope_parameters?.rope_theta ?? config.rope_theta);

  return {
    kind: "decoder",
    blocks: config.num_hidden_layers,
    width,
    maxTokens: config.max_position_embeddings,
    spellings: (name) => [`model.${name}`, name],
    embed: (graph) =>
      new ResidualStream(graph, width).enter(lookUp(graph, "embed_tokens.weight", config.vocab_size, width)),
    states: (graph, x) => new ResidualStream(graph, width).states(x),

    block(graph, input, index, keep = (x) => x) {
      const stream = new ResidualStream(graph, width);
      const perHead = new Rotation(graph, headSize, 128);
      const norm = (name: string) => ({
        gain: vector(`layers.${index}.${name}.weight`, width),
        epsilon: config.rms_norm_eps,
      });
      const attention = (name: string, inputs: number, outputs: number) =>
        projection(`layers.${index}.self_attn.${name}_proj`, inputs, outputs, config.attention_bias);
      const mlp = (name: string, inputs: number, outputs: number) =>
        projection(`layers.${index}.mlp.${name}_proj`, inputs, outputs, config.mlp_bias);

      const qkv = together(
        attention("q", width, heads * headSize),
        attention("k", width, keyValueHeads * headSize),
        writingRotated(perHead, attention("v", width, keyValueHeads * headSize)),
      );
      const context = causalAttention(graph, stream.read(input, norm("input_layernorm"), qkv), {
        heads,
        keyValueHeads,
        headSize,
        rotary,
      });
      const x = stream.write(
        keep(input),
        keep(context),
        readingRotated(perHead, attention("o", heads * headSize, width)),
      );

      const expand = (name: string) => stream.read(x, norm("post_attention_layernorm"), mlp(name, width, inner));
      const gated = graph.multiply(activate(graph, expand("gate"), config.hidden_act), expand("up"));
      return stream.write(x, gated, mlp("down", inner, width));
    },
  };
};
