import { z } from "zod";
import type { Graph, Value } from "../graph/graph.js";
import { activate } from "../graph/layers/activation.js";
import { linear, projection, unquantisedLinear } from "../graph/layers/linear.js";
import { causalConvolution, kernelModule } from "../graph/layers/linear-attention.js";
import { normalise } from "../graph/layers/norm.js";
import { filled } from "../graph/matrix.js";
import type { Decoder, DecoderBlock, Transform } from "./decoder.js";
import { checkExperts } from "./experts.js";
import { llamaSchema, offsetNormModule } from "./llama.js";
import { type TextModel, textOnly, textPart } from "./multimodal.js";
import { size } from "./network.js";
import { checkNgrams, ngramEmbeddings, ngramFields } from "./ngram-embeddings.js";
import { HYBRID_DEFAULTS, hybridDecoder, hybridFields, sharedExpertFields, withSharedExpert } from "./qwen3-5.js";

const fields = hybridFields.extend({
  hc_count: size.default(4),
  hc_lowrank: size.default(320),
  indexer_budget: size.nullable().default(2048),
  output_gate_type: z.enum(["silu", "sigmoid"]).nullish(),
});
type Config = z.infer<typeof fields>;

/** [tokens, streams × width] as [tokens, streams, width]. */
const byStream = (graph: Graph, x: Value, { hc_count }: Config) => graph.reshape(x, 0, hc_count, -1);

/** Each stream by itself, with gains of its own. */
function streamNorm(graph: Graph, x: Value, config: Config, name: string): Value {
  const { hc_count: heads, hidden_size: width } = config;
  const { gain, epsilon } = offsetNormModule(name, heads * width, config.rms_norm_eps);
  const normalised = normalise(graph, x, { gain: filled(1, width), epsilon, heads });
  return graph.multiply(normalised, graph.vector(gain, x.type as Graph["float"]));
}

/** A sublayer reads a gated mean of the streams, and writes to each with a weight of its own. */
function hyperConnection(config: Config, name: string): Record<"read" | "write", Transform> {
  const { hc_count: count, hc_lowrank: rank } = config;
  const width = count * config.hidden_size;
  const normalised = (graph: Graph, streams: Value) => streamNorm(graph, streams, config, `${name}.hc_norm`);
  const module = (part: string, inputs: number, outputs: number) =>
    projection(`${name}.${part}`, inputs, outputs, false);
  return {
    read(graph, streams) {
      const x = normalised(graph, streams);
      const down = graph.times(linear(graph, x, module("input_mix_weight_down", width, rank)), 1 / count);
      const up = linear(graph, activate(graph, down, "silu"), module("input_mix_weight_up", rank, width));
      const gated = byStream(graph, graph.multiply(activate(graph, up, "sigmoid"), x), config);
      return graph.op("ReduceMean", [gated, graph.constant("int64", [1])], { keepdims: 0 });
    },
    write(graph, output, streams) {
      const logits = unquantisedLinear(graph, normalised(graph, streams), module("block_inject_weight", width, count));
      const weights = graph.times(activate(graph, graph.times(logits, 1 / count), "sigmoid"), 2);
      return spread(graph, output, byStream(graph, weights, config));
    },
  };
}

/** A copy of `x` for each stream, weighted by [tokens, streams, 1]. */
const spread = (graph: Graph, x: Value, weights: Value) =>
  graph.reshape(graph.multiply(graph.reshape(x, 0, 1, -1), weights), 0, -1);

/** Qwen 3.5 with several residual streams. */
function qwen4Decoder(config: Config, mlp?: (at: string) => Partial<DecoderBlock>): Decoder {
  const decoder = hybridDecoder(config, (at) => {
    const [first, second] = ["attn", "mlp"].map((part) => hyperConnection(config, `${at}.${part}_hyper_connection`));
    return {
      attentionNorm: first!.read,
      mlpNorm: second!.read,
      outputNorms: [first!.write, second!.write],
      ...mlp?.(at),
    };
  });
  return {
    ...decoder,
    streams: config.hc_count,
    // Up to this length, the indexer of sparse attention picks every token.
    maxTokens: Math.min(decoder.maxTokens, config.indexer_budget ?? Infinity),
    prepare: (graph, x) => graph.op("Concat", new Array(config.hc_count).fill(x), { axis: 1 }),
    finalNorm: hyperConnection(config, "hyper_connection_mixer").read,
  };
}

const denseSchema = llamaSchema(fields, HYBRID_DEFAULTS, { partialRotary: true });
const dense: TextModel = (readConfig) => qwen4Decoder(readConfig(denseSchema));

const moeFields = fields.extend({
  ...sharedExpertFields.shape,
  ...ngramFields.shape,
  ple_conv_kernel_size: size.min(2).default(4),
  norm_topk_prob: z.boolean().default(true),
});

/** Adds what the last few tokens' embeddings hold, as far as they agree with each stream. */
function addNgrams(
  graph: Graph,
  streams: Value,
  config: z.infer<typeof moeFields>,
  name: string,
  table: number,
): Value {
  const { hc_count: count, hidden_size: width } = config;
  const found = ngramEmbeddings(graph, config, `${name}.ple_embedding.ngram_embedding`, table);
  const project = (part: string, outputs: number) =>
    graph.cast(
      linear(graph, found, projection(`${name}.${part}_proj`, config.ple_embed_dim ?? width, outputs, false)),
      "float32",
    );
  const norm = (x: Value, part: string) => streamNorm(graph, x, config, `${name}.norm_${part}`);

  const products = graph.multiply(
    norm(project("key", count * width), "key"),
    norm(graph.cast(streams, "float32"), "query"),
  );
  const score = graph.times(
    graph.op("ReduceSum", [byStream(graph, products, config), graph.constant("int64", [2])]),
    width ** -0.5,
  );
  const root = graph.op("Sqrt", [graph.op("Max", [graph.op("Abs", [score]), graph.scalar(1e-6, "float32")])]);
  const values = spread(
    graph,
    project("value", width),
    activate(graph, graph.multiply(root, graph.op("Sign", [score])), "sigmoid"),
  );
  const kernel = kernelModule(`${name}.conv1d`, count * width, config.ple_conv_kernel_size);
  const added = graph.add(values, causalConvolution(graph, norm(values, "conv"), kernel, config.ngram_size));
  return graph.add(streams, graph.cast(added, streams.type));
}

const moeSchema = llamaSchema(
  moeFields.superRefine(checkExperts).superRefine(checkNgrams),
  { ...HYBRID_DEFAULTS, num_local_experts: 512, num_experts_per_tok: 10 },
  { partialRotary: true },
);

const moe: TextModel = (readConfig) => {
  const config = readConfig(moeSchema);
  const decoder = qwen4Decoder(config, withSharedExpert(config));
  const blocks = decoder.blocks.map((block, index): DecoderBlock => {
    const table = config.ple_layer_ids.indexOf(index + 1);
    return table < 0
      ? block
      : { ...block, before: (graph, x) => addNgrams(graph, x, config, `layers.${index}.ple`, table) };
  });
  return { ...decoder, blocks };
};

export const [qwen4Text, qwen4] = [textOnly(dense), textPart(dense, { tied: false })];
export const [qwen4MoeText, qwen4Moe] = [textOnly(moe), textPart(moe, { tied: false })];
