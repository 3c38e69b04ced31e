// One code in a byte, or two of FP4, beside a scale: FP8 in all its spellings, ModelOpt, and most of compressed-tensors.

import { type StoredArray, sizeOf } from "../stored-tensor.js";
import type { Tensor } from "../tensor.js";
import { type Blocks, blockTensor, widened } from "./blocks.js";
import { bytesOf, LEVELS, levelsOf, numbersOf } from "./numbers.js";
import { FLOATS, type Quantisation, TABLE_SCALE, type TensorParts } from "./quantisation.js";

export const FP8 = ["F8_E4M3", "F8_E5M2"];

/** Despite its name, `weight_scale_inv` multiplies. */
const SCALES = ["weight_scale", "weight_scale_inv", TABLE_SCALE];
const SCALE_TYPES = [...FLOATS, "F8_E4M3", "F8_E8M0", "U8"];

/** `types` are those that the codes may have. */
export const scaled = (types: string[], blockLengths: number[]): Quantisation => ({
  parts: [...SCALES, "weight_scale_2", "pre_quant_scale"],
  open(parts) {
    if (parts.find("pre_quant_scale")) throw parts.fault("is not implemented", "pre_quant_scale");
    const blocks = scaledBlocks(parts, parts.need("weight", types), overallScale(parts, "weight_scale_2"));
    return blockTensor(parts, { ...blocks, blockLengths });
  },
});

/** NVFP4 has one more scale, for the whole tensor. */
export function overallScale(parts: TensorParts, part: string): number | undefined {
  const array = parts.find(part, FLOATS);
  if (array && sizeOf(array.shape) !== 1) throw parts.fault(`has the shape [${array.shape}], not one value`, part);
  return array && numbersOf(array).read()[0];
}

export function scaledBlocks(parts: TensorParts, codes: StoredArray, factor?: number): Omit<Blocks, "blockLengths"> {
  const isFp4 = codes.type === "U8";
  const scales = parts.need(SCALES.find((part) => parts.find(part)) ?? SCALES[0]!, SCALE_TYPES);
  if (scales.type === "F8_E4M3" && factor === undefined) throw parts.fault("lacks the overall scale of NVFP4");
  return {
    shape: widened(codes.shape, isFp4 ? 2 : 1),
    bits: isFp4 ? 4 : 8,
    levels: (isFp4 ? LEVELS.F4_E2M1 : levelsOf(codes.type)).map((level) => level * (factor ?? 1)),
    codes: (rows) => bytesOf(codes, rows),
    scales: perBlock(scales, codes.shape.length),
  };
}

/** Scales or zero points, with as many axes as their tensor. Writers leave out last axes of length 1, or add some. */
export function perBlock(array: StoredArray, axes: number): Tensor {
  const { shape } = array;
  // ModelOpt's blocks are [rows, 1, columns, 1].
  const lengths = shape.length === 4 && shape[1] === 1 && shape[3] === 1 ? [shape[0]!, shape[2]!] : shape;
  const padded = Array.from({ length: Math.max(axes, lengths.length) }, (_, axis) => lengths[axis] ?? 1);
  return numbersOf({ ...array, shape: padded }, "F8_E8M0");
}
