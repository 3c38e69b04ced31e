import type { FloatType, Graph, Value } from "../graph.js";
import { filled, type Matrix, vector } from "../matrix.js";

interface RmsNorm {
  gain: Matrix;
  epsilon: number;
}

export function rmsNorm(graph: Graph, x: Value, { gain, epsilon }: RmsNorm): Value {
  const inputs = [x, graph.vector(gain, x.type as FloatType)];
  return graph.op("RMSNormalization", inputs, { axis: -1, epsilon: { float: epsilon } });
}

/** RMSNorm, or LayerNorm if it is `centred`. */
export interface Norm extends RmsNorm {
  centred?: boolean;
  bias?: Matrix;
  /** How many heads lie side by side in a row, to be normalised each by itself. Default: 1. */
  heads?: number;
}

export function normalise(graph: Graph, x: Value, norm: Norm): Value {
  const { heads = 1, ...each } = norm;
  const width = norm.gain.columns;
  if (heads > 1) return graph.reshape(normalise(graph, graph.reshape(x, -1, width), each), -1, heads * width);
  if (!norm.centred) return rmsNorm(graph, x, norm);
  const [gain, bias] = [norm.gain, norm.bias].map((part) => part && graph.vector(part, x.type as FloatType));
  return graph.op("LayerNormalization", [x, gain, bias], { axis: -1, epsilon: { float: norm.epsilon } });
}

/** The PyTorch `LayerNorm` module of this name. */
export function layerNormModule(name: string, width: number, epsilon: number): Norm {
  return { gain: vector(`${name}.weight`, width), bias: vector(`${name}.bias`, width), epsilon, centred: true };
}

export function layerNorm(graph: Graph, x: Value, name: string, width: number, epsilon: number): Value {
  return normalise(graph, x, layerNormModule(name, width, epsilon));
}

/** Each row at length 1, in float32. */
export function unitLength(graph: Graph, x: Value, width: number): Value {
  return rmsNorm(graph, graph.cast(x, "float32"), { gain: filled(width ** -0.5, width), epsilon: 1e-24 });
}
