import { z } from "zod";
import { bytesOfType } from "../safetensors.js";
import { readRuns, type StoredArray, sizeOf } from "../stored-tensor.js";
import type { Tensor } from "../tensor.js";
import { blockTensor } from "./blocks.js";
import { bytesOf, LEVELS, numbersOf } from "./numbers.js";
import { ANY_MATRIX, FLOATS, type Quantisation, type TensorParts } from "./quantisation.js";
import { perBlock } from "./scaled.js";

/** LLM.int8. Its outliers are a matter of activations, and leave the weights as they are. */
export const bitsandbytes8: Quantisation = {
  parts: ["SCB", "weight_format"],
  open(parts) {
    const codes = parts.need("weight", ["I8"], ANY_MATRIX);
    const layout = parts.find("weight_format", ["U8"]);
    if (layout && bytesOf(layout)[0] !== 0) throw parts.fault("names a GPU's own layout, not rows", "weight_format");
    return blockTensor(parts, {
      shape: codes.shape,
      bits: 8,
      levels: LEVELS.I8.map((level) => level / 127),
      codes: (rows) => bytesOf(codes, rows),
      scales: perBlock(parts.need("SCB", FLOATS, [codes.shape[0]]), 2),
      blockLengths: [],
    });
  },
};

const STATES = ["nf4", "fp4"].map((type) => `weight.quant_state.bitsandbytes__${type}`);

const even = z.int().positive().multipleOf(2);
const stateSchema = z.object({
  shape: z.array(z.int().positive()).refine((shape) => sizeOf(shape.slice(1)) % 2 === 0),
  blocksize: even,
  nested_blocksize: even.optional(),
  nested_offset: z.number().default(0),
});
type State = z.infer<typeof stateSchema>;

/** NF4 and FP4. Their blocks run on from one row into the next, and a byte's high half comes first. */
export const bitsandbytes4: Quantisation = {
  parts: [...STATES, ...["absmax", "quant_map", "nested_absmax", "nested_quant_map"].map((part) => `weight.${part}`)],
  open(parts): Tensor {
    const state = readState(parts);
    const { shape, blocksize } = state;
    // The bytes may be declared as any type, so that they can be sharded among floats.
    const codes = parts.need("weight");
    if (2 * sizeOf(codes.shape) * bytesOfType(codes.type) !== sizeOf(shape)) {
      throw parts.fault(`does not hold [${shape}] values of 4 bits`);
    }
    const levels = numbersOf(parts.need("weight.quant_map", FLOATS, [16]));
    const readScales = scalesOf(parts, state);
    return { shape, read: (rows) => decode(codes, shape, blocksize, levels.read(), readScales(), rows) };
  },
};

function readState(parts: TensorParts): State {
  const part = STATES.find((name) => parts.find(name)) ?? STATES[0]!;
  const text = Buffer.from(bytesOf(parts.need(part, ["U8"]))).toString();
  try {
    return stateSchema.parse(JSON.parse(text));
  } catch {
    throw parts.fault("gives no usable shape and block size", part);
  }
}

/** With double quantisation, the scales are themselves codes in blocks. */
function scalesOf(parts: TensorParts, state: State): () => Float32Array {
  const { nested_blocksize: length, nested_offset: offset } = state;
  const count = Math.ceil(sizeOf(state.shape) / state.blocksize);
  const scales = numbersOf(parts.need("weight.absmax", length ? ["U8"] : FLOATS, [count]));
  if (!length) return scales.read;
  const outer = numbersOf(parts.need("weight.nested_absmax", FLOATS, [Math.ceil(count / length)]));
  const table = numbersOf(parts.need("weight.nested_quant_map", FLOATS, [256]));
  return () => {
    const [values, factors, levels] = [scales.read(), outer.read(), table.read()];
    for (let i = 0; i < count; i++) values[i] = levels[values[i]!]! * factors[Math.floor(i / length)]! + offset;
    return values;
  };
}

function decode(
  codes: StoredArray,
  shape: number[],
  blocksize: number,
  levels: Float32Array,
  scales: Float32Array,
  rows?: ArrayLike<number>,
): Float32Array {
  const [runs, runBytes, blockBytes] = [rows ?? [0], sizeOf(shape.slice(rows ? 1 : 0)) / 2, blocksize / 2];
  const bytes = new Uint8Array(readRuns(codes, runBytes, runs));
  const values = new Float32Array(2 * bytes.length);
  for (let at = 0; at < bytes.length; ) {
    const done = at % runBytes;
    const place = runs[(at - done) / runBytes]! * runBytes + done;
    const scale = scales[Math.floor(place / blockBytes)]!;
    for (const end = at + Math.min(blockBytes - (place % blockBytes), runBytes - done); at < end; at++) {
      values[2 * at] = levels[bytes[at]! >> 4]! * scale;
      values[2 * at + 1] = levels[bytes[at]! & 15]! * scale;
    }
  }
  return values;
}
