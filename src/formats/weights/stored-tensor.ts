import { closeSync, openSync, readSync } from "node:fs";
import { LingrankError } from "../../errors.js";
import { fromHalf } from "./floats.js";
import type { Tensor } from "./tensor.js";

/** Where a checkpoint keeps one tensor: contiguous, row-major and little-endian. */
export interface StoredTensor {
  path: string;
  /** Bytes into that file. */
  offset: number;
  type: "float32" | "float16" | "bfloat16";
  shape: number[];
}

export const ELEMENT_BYTES: Record<StoredTensor["type"], number> = { float32: 4, float16: 2, bfloat16: 2 };

const MAX_READ_BYTES = 2 ** 30;

export const asTensor = (stored: StoredTensor): Tensor => ({
  shape: stored.shape,
  read: (rows) => readValues(stored, rows),
});

/** Reads a tensor as float32: all of it, or the given rows of a table. */
export function readValues(tensor: StoredTensor, rows?: ArrayLike<number>): Float32Array {
  const { type, shape } = tensor;
  const runBytes = shape.slice(rows ? 1 : 0).reduce((product, length) => product * length, ELEMENT_BYTES[type]);
  const buffer = readRuns(tensor, runBytes, rows ?? [0]);
  return type === "float32" ? new Float32Array(buffer) : fromHalf(new Uint16Array(buffer), type);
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
