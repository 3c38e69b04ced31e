import { z } from "zod";
import type { Graph, Value } from "../graph/graph.js";
import { activate } from "../graph/layers/activation.js";
import { fullAttention } from "../graph/layers/attention.js";
import { singleQueryAttention } from "../graph/layers/cross-attention.js";
import { lookUp } from "../graph/layers/embedding.js";
import { linear, type Projection, projection, together, unquantisedLinear } from "../graph/layers/linear.js";
import { rmsNorm } from "../graph/layers/norm.js";
import { relativeBias } from "../graph/layers/relative-bias.js";
import { perSequence } from "../graph/layers/tokens.js";
import { type Matrix, matrix, vector } from "../graph/matrix.js";
import type { Step } from "../programs/program.js";
import { size } from "./network.js";

export const t5Schema = z.object({
  model_type: z.enum(["mt5", "t5"]),
  vocab_size: size,
  d_model: size,
  d_kv: size.default(64),
  d_ff: size,
  num_heads: size,
  num_layers: size.max(1024),
  num_decoder_layers: size.max(1024).nullish(),
  relative_attention_num_buckets: size.default(32),
  relative_attention_max_distance: size.default(128),
  layer_norm_epsilon: z.number().default(1e-6),
  feed_forward_proj: z.literal("gated-gelu").default("gated-gelu"),
  decoder_start_token_id: z.int().nonnegative().default(0),
});

/**
 * T5 version 1.1 and mT5: the encoder, one step of the decoder, and the logit of one token as the `output`.
 * The residual streams stay in float32, since T5's grow to tens of thousands. So does all of the decoder on a GPU:
 * it sees one token a sequence, costs little, and decides the result.
 */
export function firstLogitSteps(config: z.infer<typeof t5Schema>, token: number): Step[] {
  const { d_model: width, d_ff: inner, d_kv: headSize, num_heads: heads, vocab_size: vocabulary } = config;
  const joined = heads * headSize;
  const position = {
    table: matrix(
      "encoder.block.0.layer.0.SelfAttention.relative_attention_bias.weight",
      config.relative_attention_num_buckets,
      heads,
    ),
    maxDistance: config.relative_attention_max_distance,
  };

  const norm = (graph: Graph, x: Value, name: string) =>
    rmsNorm(graph, x, { gain: vector(`${name}.weight`, width), epsilon: config.layer_norm_epsilon });
  const into = (name: string, outputs = joined) => projection(name, width, outputs, false);
  const back = (name: string, inputs = joined) => projection(name, inputs, width, false);

  const tableRow = (name: string, row: number): Matrix => ({
    ...matrix(name, 1, width),
    recipe: `${name}[${row}]`,
    read: (tensors) => tensors.read(name, [vocabulary, width], [row]),
  });

  function feedForward(graph: Graph, x: Value, at: string, project: (x: Value, source: Projection) => Value): Value {
    const expansion = together(into(`${at}.DenseReluDense.wi_0`, inner), into(`${at}.DenseReluDense.wi_1`, inner));
    const expanded = project(norm(graph, x, `${at}.layer_norm`), expansion);
    const [gate, up] = graph.outputs(2, "Split", [expanded], { axis: 1, num_outputs: 2 });
    const gated = graph.multiply(activate(graph, gate!, "gelu_new"), up!);
    return graph.add(x, graph.cast(project(gated, back(`${at}.DenseReluDense.wo`, inner)), "float32"));
  }

  function encoderBlock(graph: Graph, input: Value, at: string): Value {
    const project = (x: Value, source: Projection) => linear(graph, graph.cast(x, graph.float), source);
    const attention = `${at}.0.SelfAttention`;
    const weights = together(into(`${attention}.q`), into(`${attention}.k`), into(`${attention}.v`));
    const qkv = project(norm(graph, input, `${at}.0.layer_norm`), weights);
    const context = fullAttention(graph, qkv, { heads, headSize, scale: 1, bias: relativeBias(graph, position) });
    const x = graph.add(input, graph.cast(project(context, back(`${attention}.o`)), "float32"));
    return feedForward(graph, x, `${at}.1`, project);
  }

  function decoderBlock(graph: Graph, input: Value, memory: Value, at: string): Value {
    const project = (x: Value, source: Projection) => linear(graph, x, { ...source, exact: true });
    // A lone token attends wholly to itself, whatever its query and key.
    const own = project(norm(graph, input, `${at}.0.layer_norm`), into(`${at}.0.SelfAttention.v`));
    const x = graph.add(input, project(own, back(`${at}.0.SelfAttention.o`)));

    const cross = `${at}.1.EncDecAttention`;
    const query = project(norm(graph, x, `${at}.1.layer_norm`), into(`${cross}.q`));
    const weights = { heads, key: into(`${cross}.k`).weight, value: into(`${cross}.v`).weight };
    const context = singleQueryAttention(graph, query, memory, weights);
    return feedForward(graph, graph.add(x, project(context, back(`${cross}.o`))), `${at}.2`, project);
  }

  const embed: Step = (graph) => ({ x: graph.cast(lookUp(graph, "shared.weight", vocabulary, width), "float32") });
  const encode = repeat(config.num_layers, (index) => (graph, { x }) => ({
    x: encoderBlock(graph, x!, `encoder.block.${index}.layer`),
  }));
  const startDecoder: Step = (graph, { x }) => {
    const start = graph.matrix(tableRow("shared.weight", config.decoder_start_token_id), "float32");
    const zeros = perSequence(graph, "zeros", ({ sequences }) => new Int32Array(sequences.length));
    return { memory: norm(graph, x!, "encoder.final_layer_norm"), x: graph.gather(start, zeros) };
  };
  const decode = repeat(config.num_decoder_layers ?? config.num_layers, (index) => (graph, { x, memory }) => ({
    memory: memory!,
    x: decoderBlock(graph, x!, memory!, `decoder.block.${index}.layer`),
  }));
  // The head is not tied to the embeddings, so the state is not scaled before it.
  const readLogit: Step = (graph, { x }) => ({
    output: unquantisedLinear(graph, norm(graph, x!, "decoder.final_layer_norm"), {
      weight: tableRow("lm_head.weight", token),
    }),
  });
  return [embed, ...encode, startDecoder, ...decode, readLogit];
}

function repeat(count: number, step: (index: number) => Step): Step[] {
  return Array.from({ length: count }, (_, index) => step(index));
}
