import type { Control } from "../../options.js";
import { Graph, type TensorData, type Value } from "../graph/graph.js";
import type { Checkpoint } from "../model/checkpoint.js";
import { openWithWeights } from "./reference.js";

/** A small head on rows that are no tokens, such as several texts' vectors side by side. In float32, on this thread. */
export async function openRowFunction(
  checkpoint: Checkpoint,
  compute: (graph: Graph, rows: Value) => Value,
  control: Control,
) {
  const graph = new Graph({ device: "cpu", precision: "float32" });
  const input = { name: "rows", type: "float32", rank: 2 } as const;
  const output = compute(graph, input);
  const tensors = await checkpoint.open(
    graph.conversions.flatMap(({ needs }) => needs),
    control,
  );
  const session = await openWithWeights(graph, { inputs: [input], outputs: [output] }, tensors, 1);
  return async (rows: TensorData) => (await session.run(new Map([[input.name, rows]])))[output.name]!.data;
}
