import { LingrankError } from "../../errors.js";
import { type Batch, mapTokens } from "../batch.js";
import type { Graph, Value } from "../graph.js";
import { matrix } from "../matrix.js";

type Index = (sequence: number[], position: number) => number;

const tokenId: Index = (sequence, position) => sequence[position]!;

/** One row of a table for each token: by its id, or by whatever `index` says. */
export function lookUp(graph: Graph, name: string, rows: number, width: number, index = tokenId): Value {
  function indices(batch: Batch): Int32Array {
    const wanted = mapTokens(batch, index);
    const beyond = wanted.find((row) => row >= rows);
    if (beyond === undefined) return wanted;
    throw new LingrankError("bad-input", `The tokenizer does not fit the model: ${name} has no row ${beyond}.`);
  }

  if (graph.float !== "float32") {
    const wanted = graph.feed(name, "int32", 1, (batch) => ({ data: indices(batch), dims: [batch.tokens] }));
    return graph.gather(graph.matrix(matrix(name, rows, width)), wanted);
  }
  // A vocabulary can outweigh all the blocks, so its rows stay in the checkpoint until they are needed.
  return graph.feed(
    name,
    "float32",
    2,
    (batch, tensors) => ({ data: tensors.read(name, [rows, width], indices(batch)), dims: [batch.tokens, width] }),
    [name],
  );
}
