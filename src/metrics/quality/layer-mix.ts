import type { Graph, Value } from "../../engine/graph/graph.js";
import { projection, unquantisedLinear } from "../../engine/graph/layers/linear.js";
import { meanOfTokens, perToken } from "../../engine/graph/layers/tokens.js";
import { derive, vector } from "../../engine/graph/matrix.js";
import type { Model } from "../../engine/model/model.js";
import type { Step } from "../../engine/programs/program.js";
import { sum } from "../../stats/descriptive.js";

export interface Estimator {
  /** What turns the learned scalars into the layers' shares. */
  transformation: keyof typeof SHARES;
  /** Whether each state is standardised over its whole sentence before mixing. */
  standardises: boolean;
  /** The outputs of each layer of the head. The last is 1. */
  sizes: number[];
  /** ONNX operators. */
  activation: string;
  finalActivation?: string | undefined;
}

/** [tokens, width] to [sequences, width]. */
type Pooling = (graph: Graph, states: Value) => Value;

/** COMET's vector of a sequence: a learned mix of its pooled states, from the embedding on. */
export function layerMixSteps(model: Model, estimator: Estimator, pool: Pooling): Step[] {
  return Array.from({ length: model.blocks + 1 }, (_, index) => (graph, { x: before, output: mix }) => {
    const x = before ? model.block(graph, before, index - 1) : model.embed(graph);
    const states = graph.cast((index === model.blocks && model.finish?.(graph, x)) || x, "float32");
    const pooled = estimator.standardises ? standardised(graph, states, pool) : pool(graph, states);
    const part = graph.multiply(pooled, graph.vector(shareOf(index, model.blocks + 1, estimator), "float32"));
    return { x, output: mix ? graph.add(mix, part) : part };
  });
}

const SHARES = {
  softmax: (own: number, logits: number[]) => 1 / sum(logits.map((logit) => Math.exp(logit - own))),
  /** What lies above the threshold that leaves a total of 1. That is the highest of those that the k largest would set. */
  sparsemax(own: number, logits: number[]) {
    const falling = logits.toSorted((a, b) => b - a);
    const thresholds = falling.map((_, at) => (sum(falling.slice(0, at + 1)) - 1) / (at + 1));
    return Math.max(0, own - Math.max(...thresholds));
  },
};

function shareOf(index: number, states: number, { transformation }: Estimator) {
  const scalars = Array.from({ length: states }, (_, at) => vector(`layerwise_attention.scalar_parameters.${at}`, 1));
  const parts = [vector("layerwise_attention.gamma", 1), ...scalars];
  return derive(`${transformation} ${index}`, parts, (gamma, ...values) => {
    const logits = values.map(([logit]) => logit!);
    return Float32Array.of(gamma[0]! * SHARES[transformation](logits[index]!, logits));
  });
}

/** One mean and one variance for a sentence, over all its tokens and channels together. */
function standardised(graph: Graph, states: Value, pool: Pooling): Value {
  const sentenceMean = (x: Value) => meanOfTokens(graph, graph.op("ReduceMean", [x, graph.constant("int64", [1])]));
  const mean = sentenceMean(states);
  const variance = graph.op("Sub", [sentenceMean(graph.multiply(states, states)), graph.multiply(mean, mean)]);
  const deviation = graph.op("Sqrt", [graph.add(variance, graph.scalar(1e-12, "float32"))]);
  // A pooling that leaves tokens out takes in less of the mean.
  const share = pool(
    graph,
    graph.cast(
      graph.reshape(
        perToken(graph, "ones", () => 1),
        -1,
        1,
      ),
      "float32",
    ),
  );
  return graph.op("Div", [graph.op("Sub", [pool(graph, states), graph.multiply(share, mean)]), deviation]);
}

export function head(
  graph: Graph,
  mix: Value,
  width: number,
  { sizes, activation, finalActivation }: Estimator,
): Value {
  return sizes.reduce((x, outputs, layer) => {
    const y = unquantisedLinear(graph, x, projection(headLayer(layer), sizes[layer - 1] ?? width, outputs, true));
    const op = layer < sizes.length - 1 ? activation : finalActivation;
    return op ? graph.op(op, [y]) : y;
  }, mix);
}

/** An activation and a dropout lie between each two. */
export const headLayer = (layer: number) => `estimator.ff.${3 * layer}`;
