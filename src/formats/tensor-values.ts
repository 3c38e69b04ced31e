import { closeSync, openSync, readSync } from "node:fs";
import { LingrankError } from "../errors.js";
import { widen } from "./floats.js";
import { ELEMENT_BYTES, type StoredTensor } from "./stored-tensor.js";

const MAX_READ_BYTES = 2 ** 30;

/** Reads a tensor as float32: all of it, or the given rows of a table. */
export function readValues(tensor: StoredTensor, rows?: ArrayLike<number>): Float32Array {
  const { path, offset, type, shape } = tensor;
  const runs = rows ?? [0];
  const runBytes = shape.slice(rows ? 1 : 0).reduce((product, length) => product * length, ELEMENT_BYTES[type]);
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
  return type === "float32" ? new Float32Array(buffer) : widen(new Uint16Array(buffer), type);
}
