import { closeSync, openSync, readSync } from "node:fs";
import { LingrankError } from "../../errors.js";
import { fromHalf } from "./floats.js";
import type { Tensor } from "./tensor.js";

/** Where a checkpoint keeps one tensor: little-endian and, unless it has `strides`, contiguous and row-major. */
export interface StoredTensor {
  path: string;
  /** Bytes into that file. */
  offset: number;
  type: "float32" | "float16" | "bfloat16";
  shape: number[];
  /** The elements between neighbours along each axis, as in a tensor that was transposed or sliced before saving. */
  strides?: number[];
}

/** The same for elements of any type. Other types than floats have safetensors' names, such as `F8_E4M3`. */
export interface StoredArray extends Omit<StoredTensor, "type"> {
  type: string;
}

export const ELEMENT_BYTES: Record<StoredTensor["type"], number> = { float32: 4, float16: 2, bfloat16: 2 };

const MAX_READ_BYTES = 2 ** 30;

export const isFloat = (array: StoredArray): array is StoredTensor => Object.hasOwn(ELEMENT_BYTES, array.type);

export const sizeOf = (shape: number[]) => shape.reduce((product, length) => product * length, 1);

/** The bytes of a contiguous array: all of them, or those at the given indices of its first dimension. */
export function readBytes(array: StoredArray, elementBytes: number, rows?: ArrayLike<number>): ArrayBuffer {
  return readRuns(array, sizeOf(array.shape.slice(rows ? 1 : 0)) * elementBytes, rows ?? [0]);
}

export const asTensor = (stored: StoredTensor): Tensor => ({
  shape: stored.shape,
  read: (rows) => readValues(stored, rows),
});

/** Reads a tensor as float32: all of it, or the given rows of a table. */
export function readValues(tensor: StoredTensor, rows?: ArrayLike<number>): Float32Array {
  const { type, strides } = tensor;
  if (strides) return readStrided(tensor, strides, rows);
  const buffer = readBytes(tensor, ELEMENT_BYTES[type], rows);
  return type === "float32" ? new Float32Array(buffer) : fromHalf(new Uint16Array(buffer), type);
}

/** Reads one row or column at a time, whichever lies closer together, so that a few rows never cost the whole in memory. */
function readStrided({ path, offset, type, shape }: StoredTensor, strides: number[], rows?: ArrayLike<number>) {
  const along = (axis: number) => Array.from({ length: shape[axis]! }, (_, index) => index * strides[axis]!);
  let columns = [0];
  for (let axis = 1; axis < shape.length; axis++) columns = columns.flatMap((at) => along(axis).map((by) => at + by));
  const [inner, outer] = [
    { places: columns, step: 1 },
    { places: rows ? Array.from(rows, (row) => row * strides[0]!) : along(0), step: columns.length },
  ]
    .map((side) => ({ ...side, span: side.places.reduce((most, place) => Math.max(most, place + 1), 0) }))
    .sort((a, b) => a.span - b.span);
  const { places, step, span } = inner!;
  const values = new Float32Array(places.length * outer!.places.length);
  for (const [line, start] of outer!.places.entries()) {
    const run = readValues({ path, offset: offset + start * ELEMENT_BYTES[type], type, shape: [span] });
    const first = line * outer!.step;
    for (let at = 0; at < places.length; at++) values[first + at * step] = run[places[at]!]!;
  }
  return values;
}

/** The runs at these indices, of those that lie end to end from `offset` on. */
export function readRuns(
  { path, offset }: Pick<StoredTensor, "path" | "offset">,
  runBytes: number,
  runs: ArrayLike<number>,
): ArrayBuffer {
  const buffer = new ArrayBuffer(runs.length * runBytes);
  const file = openSync(path, "r");
  try {
    for (let run = 0; run < runs.length; run++) {
      for (let done = 0; done < runBytes; ) {
        const part = new Uint8Array(buffer, run * runBytes + done, Math.min(runBytes - done, MAX_READ_BYTES));
        const read = readSync(file, part, 0, part.length, offset + runs[run]! * runBytes + done);
        if (read === 0) throw new LingrankError("bad-input", `${path} ends in the middle of a tensor.`);
        done += read;
      }
    }
  } finally {
    closeSync(file);
  }
  return buffer;
}
