import type { Graph, Value } from "../graph.js";

interface Shape {
  keyValueHeads: number;
  headSize: number;
}

/** The keys or the values of a batch's `past`: [sequences, heads, past, headSize]. Empty until some are cached. */
export function pastOf(graph: Graph, key: string, heads: Shape): Value {
  return graph.feed(key, "float32", 4, ({ sequences }) => ({
    data: new Float32Array(),
    dims: [sequences.length, heads.keyValueHeads, 0, heads.headSize],
  }));
}

/** Makes the shared tokens' part of `present` the `past` of later batches. */
export function cacheKv(graph: Graph, past: Value, present: Value, heads: Shape): void {
  const end = graph.feed("shared", "int32", 1, ({ shared }) => ({ data: Int32Array.of(shared), dims: [1] }));
  const kept = graph.op("Slice", [present, graph.constant("int32", [0]), end, graph.constant("int32", [2])]);
  graph.kvCache.set(past.name, { ...kept, rank: 4, valuesPerToken: heads.keyValueHeads * heads.headSize });
}
