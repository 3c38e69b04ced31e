import { float16Value } from "../floats.js";
import { bytesOfType } from "../safetensors.js";
import { asTensor, isFloat, readBytes, type StoredArray } from "../stored-tensor.js";
import type { Tensor } from "../tensor.js";

const table = (bits: number, level: (code: number) => number) =>
  Float64Array.from({ length: 1 << bits }, (_, code) => level(code));

function e4m3(code: number): number {
  if ((code & 127) === 127) return Number.NaN;
  return 256 * float16Value(((code & 128) << 8) | ((code & 127) << 7));
}

/** What each code of a narrow type stands for. */
export const LEVELS = {
  U8: table(8, (code) => code),
  I8: table(8, (code) => (code << 24) >> 24),
  F8_E4M3: table(8, e4m3),
  F8_E5M2: table(8, (code) => float16Value(code << 8)),
  F8_E8M0: table(8, (code) => 2 ** (code - 127)),
  F4_E2M1: table(4, (code) => [0, 0.5, 1, 1.5, 2, 3, 4, 6][code & 7]! * (code & 8 ? -1 : 1)),
};

export const levelsOf = (type: string) => LEVELS[type as keyof typeof LEVELS];

export const bytesOf = (array: StoredArray, rows?: ArrayLike<number>) =>
  new Uint8Array(readBytes(array, bytesOfType(array.type), rows));

export function integersOf(array: StoredArray): Int32Array {
  const { buffer } = bytesOf(array);
  return array.type === "I64" ? Int32Array.from(new BigInt64Array(buffer), Number) : new Int32Array(buffer);
}

/** An array of floats, or of a type in `LEVELS`. Plain bytes are taken as `byteType`. */
export function numbersOf(array: StoredArray, byteType: keyof typeof LEVELS = "U8"): Tensor {
  if (isFloat(array)) return asTensor(array);
  const levels = levelsOf(array.type === "U8" ? byteType : array.type);
  return { shape: array.shape, read: (rows) => valuesOfCodes(bytesOf(array, rows), levels) };
}

export function valuesOfCodes(codes: Uint8Array, levels: Float64Array): Float32Array {
  const values = new Float32Array(codes.length);
  for (let i = 0; i < codes.length; i++) values[i] = levels[codes[i]!]!;
  return values;
}

/** Fills `codes` from the bits that start at `bytes[at]`, lowest first. */
export function unpack(bytes: Uint8Array, at: number, bits: number, codes: Uint8Array): void {
  if (bits === 8) {
    codes.set(bytes.subarray(at, at + codes.length));
  } else if (bits === 4) {
    for (let i = 0; i < codes.length; i += 2) {
      const pair = bytes[at++]!;
      codes[i] = pair & 15;
      codes[i + 1] = pair >> 4;
    }
  } else {
    const mask = (1 << bits) - 1;
    for (let i = 0, held = 0, count = 0; i < codes.length; i++, held >>= bits, count -= bits) {
      if (count < bits) {
        held |= bytes[at++]! << count;
        count += 8;
      }
      codes[i] = held & mask;
    }
  }
}

/** How many 32-bit words hold this many codes. */
export const wordsFor = (codes: number, bits: number) => Math.ceil((codes * bits) / 32);

/** A matrix of unsigned integers, from rows that are each packed into whole words. */
export function unpackRows(bytes: Uint8Array, bits: number, width: number): Float32Array {
  const rowBytes = 4 * wordsFor(width, bits);
  const codes = new Uint8Array((bytes.length / rowBytes) * width);
  for (let row = 0; row * width < codes.length; row++) {
    unpack(bytes, row * rowBytes, bits, codes.subarray(row * width, (row + 1) * width));
  }
  return valuesOfCodes(codes, LEVELS.U8);
}
