import { fromHalf } from "../floats.js";
import { readRuns, sizeOf } from "../stored-tensor.js";
import type { Tensor } from "../tensor.js";
import { BLOCK_TYPES, decodeBlocks } from "./blocks.js";

/** One entry of a GGUF file's table of tensors. */
export interface GgufEntry {
  /** ggml's number for it. */
  type: number;
  /** The slowest dimension first, which is the reverse of the file's order. */
  shape: number[];
  /** Bytes into the file. */
  offset: number;
}

interface TensorType {
  name: string;
  /** The values and bytes of one block. */
  values: number;
  bytes: number;
  read(buffer: ArrayBuffer): Float32Array;
}

export const GGUF_TYPES = new Map<number, TensorType>([
  [0, { name: "F32", values: 1, bytes: 4, read: (buffer) => new Float32Array(buffer) }],
  [1, { name: "F16", values: 1, bytes: 2, read: (buffer) => fromHalf(new Uint16Array(buffer), "float16") }],
  [30, { name: "BF16", values: 1, bytes: 2, read: (buffer) => fromHalf(new Uint16Array(buffer), "bfloat16") }],
]);
for (const [id, type] of BLOCK_TYPES) {
  GGUF_TYPES.set(id, { ...type, read: (buffer) => decodeBlocks(new Uint8Array(buffer), type) });
}

/** The types that are not read, as number and name. */
const OTHER_TYPES =
  "9 Q8_1, 15 Q8_K, 16 IQ2_XXS, 17 IQ2_XS, 18 IQ3_XXS, 19 IQ1_S, 21 IQ3_S, 22 IQ2_S, 24 I8, 25 I16, 26 I32, 27 I64, " +
  "28 F64, 29 IQ1_M, 31 Q4_0_4_4, 32 Q4_0_4_8, 33 Q4_0_8_8, 34 TQ1_0, 35 TQ2_0, 40 NVFP4, 41 Q1_0, 42 Q2_0, 43 F8_E4M3";

export const otherTypeName = (type: number) => new RegExp(`\\b${type} (\\w+)`).exec(OTHER_TYPES)?.[1] ?? `type ${type}`;

/** For one of `GGUF_TYPES`. */
export function entryBytes({ type, shape }: Omit<GgufEntry, "offset">): number {
  const { values, bytes } = GGUF_TYPES.get(type)!;
  return (sizeOf(shape) / values) * bytes;
}

/** What lies at one index of the first dimension. */
export function sliceEntry({ type, shape, offset }: GgufEntry, index: number): GgufEntry {
  const slice = { type, shape: shape.slice(1) };
  return { ...slice, offset: offset + index * entryBytes(slice) };
}

export function ggufTensor(path: string, entry: GgufEntry): Tensor {
  const { shape } = entry;
  const { read } = GGUF_TYPES.get(entry.type)!;
  const whole = (part: GgufEntry) => read(readRuns({ path, offset: part.offset }, entryBytes(part), [0]));
  return {
    shape,
    read(rows) {
      if (!rows) return whole(entry);
      if (shape.length > 1)
        return read(readRuns({ path, offset: entry.offset }, entryBytes(sliceEntry(entry, 0)), rows));
      // One value is less than a block.
      const values = whole(entry);
      return Float32Array.from(rows, (row) => values[row]!);
    },
  };
}
