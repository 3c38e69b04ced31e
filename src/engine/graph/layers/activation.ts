import { z } from "zod";
import type { Graph, NodeAttributes, Value } from "../graph.js";

const TANH_GELU: [string, NodeAttributes] = ["ms.FastGelu", {}];

/** By their names in transformers. */
const ACTIVATIONS = {
  silu: ["ms.QuickGelu", { alpha: { float: 1 } }],
  gelu: ["Gelu", {}],
  gelu_new: TANH_GELU,
  gelu_pytorch_tanh: TANH_GELU,
  relu: ["Relu", {}],
  sigmoid: ["Sigmoid", {}],
} satisfies Record<string, [string, NodeAttributes]>;

export type Activation = keyof typeof ACTIVATIONS;
export const activationSchema = z.enum(Object.keys(ACTIVATIONS) as Activation[]);

export function activate(graph: Graph, x: Value, activation: Activation): Value {
  const [op, attributes] = ACTIVATIONS[activation];
  return graph.op(op, [x], attributes);
}
