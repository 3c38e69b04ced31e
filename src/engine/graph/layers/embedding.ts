import { LingrankError } from "../../../errors.js";
import { type Batch, mapTokens } from "../../runtime/batch.js";
import type { Graph, Value } from "../graph.js";
import { type Matrix, matrix, type Tensors } from "../matrix.js";
import type { Projection } from "./linear.js";

/** Null where only the checkpoint can tell, because an adapter may have added tokens. */
export type TableRows = number | null;
type Index = (sequence: number[], position: number) => number;

const tokenId: Index = (sequence, position) => sequence[position]!;

/** One row of a table for each token: by its id, or by whatever `index` says. */
export function lookUp(graph: Graph, name: string, rows: TableRows, width: number, index = tokenId): Value {
  if (graph.float !== "float32" && rows !== null) {
    const wanted = graph.feed(name, "int32", 1, (batch) => ({
      data: checkRows(name, rows, mapTokens(batch, index)),
      dims: [batch.tokens],
    }));
    return graph.gather(graph.matrix(matrix(name, rows, width)), wanted);
  }
  // A vocabulary can outweigh all the blocks, so its rows stay in the checkpoint until they are needed.
  const read = (batch: Batch, tensors: Tensors) => ({
    data: readRows(tensors, name, rows, width, mapTokens(batch, index)),
    dims: [batch.tokens, width],
  });
  return graph.cast(graph.feed(name, "float32", 2, read, [name]), graph.float);
}

/** A few rows of a table, as a matrix. */
export function chosenRows(name: string, rows: TableRows, width: number, wanted: readonly number[]): Matrix {
  return {
    ...matrix(name, wanted.length, width),
    recipe: `${name}[${wanted}]`,
    read: (tensors) => readRows(tensors, name, rows, width, Int32Array.from(wanted)),
  };
}

/** Large, and within float16's range. */
const ABSENT = -30_000;

/** A range of a table's rows, as a projection. Where the table may end sooner, its bias sinks the outputs that are past it. */
export function rowRange(name: string, rows: TableRows, width: number, first: number, count: number): Projection {
  const present = (tensors: Tensors) => Math.max(0, Math.min(count, (rows ?? tensors.shape(name)[0]!) - first));
  const weight: Matrix = {
    ...matrix(name, count, width),
    recipe: `${name}[${first}+${count}]`,
    read(tensors) {
      const values = new Float32Array(count * width);
      const wanted = Int32Array.from({ length: present(tensors) }, (_, row) => first + row);
      if (wanted.length > 0) values.set(readRows(tensors, name, rows, width, wanted));
      return values;
    },
  };
  if (rows !== null) return { weight };
  const read = (tensors: Tensors) => new Float32Array(count).fill(ABSENT, present(tensors));
  return { weight, bias: { ...matrix(name, 1, count), recipe: `absent ${weight.recipe}`, read } };
}

function readRows(tensors: Tensors, name: string, rows: TableRows, width: number, wanted: Int32Array): Float32Array {
  const length = rows ?? tensors.shape(name)[0]!;
  return tensors.read(name, [length, width], checkRows(name, length, wanted));
}

function checkRows(name: string, rows: number, wanted: Int32Array): Int32Array {
  const beyond = wanted.find((row) => row >= rows);
  if (beyond === undefined) return wanted;
  throw new LingrankError("bad-input", `The tokenizer does not fit the model: ${name} has no row ${beyond}.`);
}
