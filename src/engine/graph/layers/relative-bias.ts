import type { Graph, Value } from "../graph.js";
import type { Matrix } from "../matrix.js";

interface RelativeBias {
  /** [buckets, heads] */
  table: Matrix;
  maxDistance: number;
}

/** T5's learned bias for each query and key, [1, heads, span, span]. */
export function relativeBias(graph: Graph, { table, maxDistance }: RelativeBias): Value {
  const buckets = graph.feed("relative buckets", "int32", 2, ({ span }) => {
    const byOffset = Int32Array.from({ length: 2 * span - 1 }, (_, at) =>
      bucketOf(at - (span - 1), table.rows, maxDistance),
    );
    const data = new Int32Array(span * span);
    for (let query = 0; query < span; query++) {
      data.set(byOffset.subarray(span - 1 - query, 2 * span - 1 - query), query * span);
    }
    return { data, dims: [span, span] };
  });
  const byHead = graph.op("Transpose", [graph.matrix(table, "float32", [1, table.rows, table.columns])], {
    perm: [0, 2, 1],
  });
  return graph.op("Gather", [byHead, buckets], { axis: 2 });
}

/** Half of the buckets look ahead. In each half, near keys have a bucket each and far ones share on a log scale. */
function bucketOf(offset: number, buckets: number, maxDistance: number): number {
  const half = buckets >> 1;
  const near = half >> 1;
  const distance = Math.abs(offset);
  // Base 2 keeps the distances that start a bucket (16, 32, 64) from being rounded into the one before.
  const far = near + Math.floor((Math.log2(distance / near) / Math.log2(maxDistance / near)) * (half - near));
  return (offset > 0 ? half : 0) + (distance < near ? distance : Math.min(far, half - 1));
}
