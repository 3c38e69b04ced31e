import type { Graph, Value } from "../graph.js";
import type { Matrix } from "../matrix.js";
import { pad } from "./tokens.js";

interface CrossHeads {
  heads: number;
  /** Each [heads × head size, width]. */
  key: Matrix;
  value: Matrix;
}

/**
 * One query for each sequence attends to that sequence's tokens in `memory`, without scaling. All in float32.
 * Keys and values are never formed: the query goes back through the key weights, and the value weights read the
 * weighted mean of the tokens. That divides the work by the head size.
 */
export function singleQueryAttention(graph: Graph, query: Value, memory: Value, weights: CrossHeads): Value {
  const { heads, key, value } = weights;
  const headSize = key.rows / heads;
  const byHead = (weight: Matrix) => graph.matrix(weight, "float32", [heads, headSize, key.columns]);
  const permute = (x: Value, ...perm: number[]) => graph.op("Transpose", [x], { perm });
  const product = (a: Value, b: Value) => graph.op("MatMul", [a, b]);

  const tokens = pad(graph, memory); // [sequences, span, width]
  const queries = permute(graph.reshape(query, -1, heads, headSize), 1, 0, 2); // [heads, sequences, head size]
  const probes = permute(product(queries, byHead(key)), 1, 0, 2); // [sequences, heads, width]
  const scores = graph.add(product(probes, permute(tokens, 0, 2, 1)), paddingMask(graph));
  const means = product(graph.op("Softmax", [scores], { axis: -1 }), tokens); // [sequences, heads, width]
  const values = product(byHead(value), permute(means, 1, 2, 0)); // [heads, head size, sequences]
  return graph.reshape(permute(values, 2, 0, 1), -1, key.rows);
}

function paddingMask(graph: Graph): Value {
  return graph.feed("padding mask", "float32", 3, ({ sequences, span }) => {
    const data = new Float32Array(sequences.length * span);
    for (const [row, { length }] of sequences.entries()) data.fill(-1e30, row * span + length, (row + 1) * span);
    return { data, dims: [sequences.length, 1, span] };
  });
}
