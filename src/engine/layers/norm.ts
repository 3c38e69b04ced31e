import type { FloatType, Graph, Value } from "../graph.js";
import { filled, type Matrix, vector } from "../matrix.js";

export interface RmsNorm {
  gain: Matrix;
  epsilon: number;
}

export function rmsNorm(graph: Graph, x: Value, { gain, epsilon }: RmsNorm): Value {
  const inputs = [x, graph.vector(gain, x.type as FloatType)];
  return graph.op("RMSNormalization", inputs, { axis: -1, epsilon: { float: epsilon } });
}

/** The PyTorch `LayerNorm` module of this name. */
export function layerNorm(graph: Graph, x: Value, name: string, width: number, epsilon: number): Value {
  const [gain, bias] = ["weight", "bias"].map((part) =>
    graph.vector(vector(`${name}.${part}`, width), x.type as FloatType),
  );
  return graph.op("LayerNormalization", [x, gain, bias], { axis: -1, epsilon: { float: epsilon } });
}

/** Each row at length 1, in float32. */
export function unitLength(graph: Graph, x: Value, width: number): Value {
  return rmsNorm(graph, graph.cast(x, "float32"), { gain: filled(width ** -0.5, width), epsilon: 1e-24 });
}
