import { z } from "zod";
import { activate, activationSchema } from "../layers/activation.js";
import { fullAttention } from "../layers/attention.js";
import { lookUp } from "../layers/embedding.js";
import { linear, projection, readingRotated, together, writingRotated } from "../layers/linear.js";
import { layerNorm } from "../layers/norm.js";
import { Rotation } from "../layers/rotation.js";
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

function encoder(config: z.infer<typeof schema>, family: "bert" | "roberta"): Network {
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

    spellings(name) {
      const older = name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta");
      return [name, older].flatMap((spelling) => [spelling, `${family}.${spelling}`]);
    },

    embed(graph) {
      const table = (name: string, rows: number, index?: typeof robertaPosition) =>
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
      return layerNorm(graph, graph.add(words, positions), "embeddings.LayerNorm", width, epsilon);
    },

    block(graph, input, index, keep = (x) => x) {
      const at = `encoder.layer.${index}`;
      const perHead = new Rotation(graph, headSize, 128);
      const dense = (name: string, inputs = width, outputs = width) =>
        projection(`${at}.${name}`, inputs, outputs, true);

      const qkv = together(
        dense("attention.self.query"),
        dense("attention.self.key"),
        writingRotated(perHead, dense("attention.self.value")),
      );
      const context = fullAttention(graph, linear(graph, input, qkv), { heads, headSize });
      const attended = linear(graph, keep(context), readingRotated(perHead, dense("attention.output.dense")));
      const x = layerNorm(graph, graph.add(keep(input), attended), `${at}.attention.output.LayerNorm`, width, epsilon);

      const expanded = activate(graph, linear(graph, x, dense("intermediate.dense", width, inner)), config.hidden_act);
      const output = linear(graph, expanded, dense("output.dense", inner, width));
      return layerNorm(graph, graph.add(x, output), `${at}.output.LayerNorm`, width, epsilon);
    },
  };
}
