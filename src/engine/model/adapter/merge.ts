import { readValues, type StoredTensor } from "../../../formats/weights/stored-tensor.js";
import { multiplyRows, transposeValues } from "../../graph/matrix.js";

/** What LoRA adds to one matrix: `scale` times `up` [outputs, rank] times `down` [rank, inputs]. */
export interface Update {
  up: StoredTensor;
  down: StoredTensor;
  scale: number;
  /** The matrix is stored as [inputs, outputs], as a table of embeddings is. */
  transposed: boolean;
  /** DoRA: the length that each output's weights are then given. */
  lengths: StoredTensor | undefined;
}

/** The shape of the matrix that an update fits. */
export function shapeOf({ up, down, transposed }: Update): number[] {
  const shape = [up.shape[0]!, down.shape[1]!];
  return transposed ? shape.reverse() : shape;
}

/** Applies an update in place to `values`: the whole matrix, or the given rows of it. */
export type Merge = (values: Float32Array, rows?: ArrayLike<number>) => Float32Array;

export function loadUpdate(update: Update): Merge {
  const { up, down, scale, transposed, lengths } = update;
  const rank = down.shape[0]!;
  const columns = shapeOf(update)[1]!;
  const read = (tensor: StoredTensor) =>
    transposed ? transposeValues(readValues(tensor), tensor.shape[0]!, tensor.shape[1]!) : readValues(tensor);
  const [left, right] = transposed ? [read(down), read(up)] : [read(up), read(down)];
  multiplyRows(right, Float32Array.of(scale));

  return (values, rows) => {
    for (let index = 0; index < values.length / columns; index++) {
      const row = rows?.[index] ?? index;
      addMix(
        values.subarray(index * columns, (index + 1) * columns),
        left.subarray(row * rank, (row + 1) * rank),
        right,
      );
    }
    if (lengths) setLengths(values, readValues(lengths, rows), transposed);
    return values;
  };
}

/** Adds the rows of `right`, weighted. Taking four at a time spares most of the writes. */
function addMix(sums: Float32Array, weights: Float32Array, right: Float32Array): void {
  const columns = sums.length;
  const rowOf = (k: number) => right.subarray((k % weights.length) * columns);
  for (let k = 0; k < weights.length; k += 4) {
    const [a = 0, b = 0, c = 0, d = 0] = weights.subarray(k);
    const [first, second, third, fourth] = [rowOf(k), rowOf(k + 1), rowOf(k + 2), rowOf(k + 3)];
    for (let i = 0; i < columns; i++) sums[i]! += a * first[i]! + b * second[i]! + c * third[i]! + d * fourth[i]!;
  }
}

function setLengths(values: Float32Array, lengths: Float32Array, transposed: boolean): void {
  const inputs = values.length / lengths.length;
  const outputAt = (i: number) => (transposed ? i % lengths.length : Math.floor(i / inputs));
  const squares = new Float64Array(lengths.length);
  for (let i = 0; i < values.length; i++) squares[outputAt(i)]! += values[i]! * values[i]!;
  const factors = squares.map((sum, output) => lengths[output]! / Math.sqrt(sum));
  for (let i = 0; i < values.length; i++) values[i]! *= factors[outputAt(i)]!;
}
