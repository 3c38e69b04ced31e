import type { StoredArray } from "../stored-tensor.js";
import { columnsOf, transposed } from "../transpose.js";
import { blockTensor } from "./blocks.js";
import { bytesOf, LEVELS, numbersOf, valuesOfCodes } from "./numbers.js";
import { ANY_MATRIX, FLOATS, type Quantisation } from "./quantisation.js";

/** The "gemm" packing: a word holds the 4-bit codes of eight outputs for one input, at these bits. */
const SHIFTS = [0, 16, 4, 20, 8, 24, 12, 28];

export const awq = (blockLengths: number[]): Quantisation => ({
  parts: ["qweight", "qzeros", "scales"],
  open(parts) {
    const codes = parts.need("qweight", ["I32"], ANY_MATRIX);
    const [inputs, words] = codes.shape as [number, number];
    const scales = transposed(numbersOf(parts.need("scales", FLOATS, [undefined, 8 * words])));
    const zeros = parts.need("qzeros", ["I32"], [scales.shape[1], words]);
    return blockTensor(parts, {
      shape: [8 * words, inputs],
      bits: 8,
      levels: LEVELS.U8,
      codes: (rows) => byOutput(codes, rows),
      scales,
      zeros: { shape: scales.shape, read: (rows) => valuesOfCodes(byOutput(zeros, rows), LEVELS.U8) },
      blockLengths,
    });
  },
});

/** One code in a byte, and a row for each output. */
function byOutput(array: StoredArray, outputs?: ArrayLike<number>): Uint8Array {
  const [length, width] = array.shape as [number, number];
  const words = new Int32Array(columnsOf(bytesOf(array), width));
  const count = outputs?.length ?? 8 * width;
  const codes = new Uint8Array(count * length);
  for (let row = 0; row < count; row++) {
    const output = outputs?.[row] ?? row;
    const [from, to, shift] = [(output >> 3) * length, row * length, SHIFTS[output & 7]!];
    for (let i = 0; i < length; i++) codes[to + i] = (words[from + i]! >> shift) & 15;
  }
  return codes;
}
