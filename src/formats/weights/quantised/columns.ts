// For arrays that are stored or packed along the other axis than the matrix that they belong to.

import type { Tensor } from "../tensor.js";
import { LEVELS, unpack, valuesOfCodes, wordsFor } from "./numbers.js";

/** So many rows stay in the processor's cache while their columns are taken. */
const TILE = 16;

/** The columns of a matrix of 32-bit elements as rows: all of them, or the `picked` ones. */
export function columnsOf(matrix: ArrayBufferView, width: number, picked?: ArrayLike<number>): ArrayBuffer {
  const source = new Int32Array(matrix.buffer);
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

export function transposed({ shape: [height, width], read }: Tensor): Tensor {
  return { shape: [width!, height!], read: (rows) => new Float32Array(columnsOf(read(), width!, rows)) };
}

/** A matrix of unsigned integers, from rows that are each packed into whole words. */
export function unpackRows(bytes: Uint8Array, bits: number, width: number): Float32Array {
  const rowBytes = 4 * wordsFor(width, bits);
  const codes = new Uint8Array((bytes.length / rowBytes) * width);
  for (let row = 0; row * width < codes.length; row++) {
    unpack(bytes, row * rowBytes, bits, codes.subarray(row * width, (row + 1) * width));
  }
  return valuesOfCodes(codes, LEVELS.U8);
}
