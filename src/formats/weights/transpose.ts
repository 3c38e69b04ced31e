import type { Tensor } from "./tensor.js";

/** So many rows stay in the processor's cache while their columns are taken. */
const TILE = 16;

/** The columns of a matrix of 32-bit elements as rows: all of them, or the `picked` ones. */
export function columnsOf(matrix: ArrayBufferView, width: number, picked?: ArrayLike<number>): ArrayBuffer {
  const source = new Int32Array(matrix.buffer, matrix.byteOffset, matrix.byteLength / 4);
  const height = source.length / width;
  const count = picked?.length ?? width;
  const columns = new Int32Array(count * height);
  for (let top = 0; top < height; top += TILE) {
    const bottom = Math.min(top + TILE, height);
    for (let index = 0; index < count; index++) {
      const column = picked ? picked[index]! : index;
      for (let row = top; row < bottom; row++) columns[index * height + row] = source[row * width + column]!;
    }
  }
  return columns.buffer;
}

export const transposeValues = (values: Float32Array, width: number, picked?: ArrayLike<number>) =>
  new Float32Array(columnsOf(values, width, picked));

export function transposed({ shape: [height, width], read }: Tensor): Tensor {
  return { shape: [width!, height!], read: (rows) => transposeValues(read(), width!, rows) };
}
