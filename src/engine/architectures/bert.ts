import { z } from "zod";
import type { Value } from "../graph/graph.js";
import { activate, activationSchema } from "../graph/layers/activation.js";
import { fullAttention } from "../graph/layers/attention.js";
import { lookUp } from "../graph/layers/embedding.js";
import {
  linear,
  type Projection,
  projection,
  readingRotated,
  together,
  writingRotated,
} from "../graph/layers/linear.js";
import { layerNorm } from "../graph/layers/norm.js";
import { Rotation } from "../quantise/rotation.js";
import { type Architecture, type Network, shapeSchema, size } from "./network.js";

const schema = shapeSchema.extend({
  hidden_act: activationSchema.default("gelu"),
  layer_norm_eps: z.number().default(1e-12),
  type_vocab_size: size.default(2),
  pad_token_id: z.int().default(1),
  position_embedding_type: z.literal("absolute").optional(),
  is_decoder: z.literal(false).optional(),
});

export const bert: Architecture = (readConfig) => encoder(readConfig(schema), "bert");

export const xlmRoberta: Architecture = (readConfig) => encoder(readConfig(schema), "roberta");

/** XLM-R XL and XXL normalise before each part of a block, where the others do so after it. */
export const xlmRobertaXl: Architecture = (readConfig) => encoder(readConfig(schema), "roberta", true);

function encoder(config: z.infer<typeof schema>, family: "bert" | "roberta", normsFirst = false): Network {
  const { hidden_size: width, intermediate_size: inner, num_attention_heads: heads, pad_token_id: padding } = config;
  const headSize = width / heads;
  const epsilon = config.layer_norm_eps;

  /** RoBERTa counts from just past the padding id, and passes over padding even where a text spells it out. */
  function robertaPosition(sequence: number[], position: number): number {
    if (sequence[position] === padding) return padding;
    let skipped = 0;
    for (let i = 0; i < position; i++) if (sequence[i] === padding) skipped++;
    return padding + 1 + position - skipped;
  }

  return {
    kind: "encoder",
    blocks: config.num_hidden_layers,
    width,
    maxTokens: config.max_position_embeddings - (family === "roberta" ? padding + 1 : 0),

    aliases(name) {
      const older = name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta");
      return [name, older].flatMap((alias) => [alias, `${family}.${alias}`]);
    },

    embed(graph) {
      const table = (name: string, rows: number | null, index?: typeof robertaPosition) =>
        lookUp(graph, `embeddings.${name}_embeddings.weight`, rows, width, index);
      const words = graph.add(
        table("word", config.vocab_size),
        table("token_type", config.type_vocab_size, () => 0),
      );
      const positions = table(
        "position",
        config.max_position_embeddings,
        family === "roberta" ? robertaPosition : (_, position) => position,
      );
      const sum = graph.add(words, positions);
      return normsFirst ? sum : layerNorm(graph, sum, "embeddings.LayerNorm", width, epsilon);
    },

    block(graph, input, index, narrow) {
      const keep = narrow ?? ((x: Value) => x);
      const at = `encoder.layer.${index}`;
      const perHead = new Rotation(graph, headSize, 128);
      const dense = (name: string, inputs = width, outputs = width) =>
        projection(`${at}.${name}`, inputs, outputs, true);

      const qkv = together(
        dense("attention.self.query"),
        dense("attention.self.key"),
        writingRotated(perHead, dense("attention.self.value")),
      );
      // A few kept tokens decide the result, and cost next to nothing.
      const project = (x: Value, source: Projection) => linear(graph, x, { ...source, exact: narrow && true });
      const attend = (x: Value) => {
        const context = fullAttention(graph, linear(graph, x, qkv), { heads, headSize });
        return project(keep(context), readingRotated(perHead, dense("attention.output.dense")));
      };
      const feedForward = (x: Value) => {
        const expanded = project(x, dense("intermediate.dense", width, inner));
        return project(activate(graph, expanded, config.hidden_act), dense("output.dense", inner, width));
      };
      const norm = (x: Value, name: string) => layerNorm(graph, x, `${at}.${name}`, width, epsilon);

      if (normsFirst) {
        const x = graph.add(keep(input), attend(norm(input, "attention.self_attn_layer_norm")));
        return graph.add(x, feedForward(norm(x, "LayerNorm")));
      }
      const x = norm(graph.add(keep(input), attend(input)), "attention.output.LayerNorm");
      return norm(graph.add(x, feedForward(x)), "output.LayerNorm");
    },

    finish: (graph, x) => (normsFirst ? layerNorm(graph, x, "encoder.LayerNorm", width, epsilon) : x),
  };
}
