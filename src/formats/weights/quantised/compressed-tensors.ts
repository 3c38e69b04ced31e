import type { StoredArray } from "../stored-tensor.js";
import type { Tensor } from "../tensor.js";
import { columnsOf, transposed } from "../transpose.js";
import { type Blocks, blockTensor } from "./blocks.js";
import { bytesOf, integersOf, LEVELS, unpackRows, wordsFor } from "./numbers.js";
import { FLOATS, type Quantisation, type TensorParts } from "./quantisation.js";
import { FP8, overallScale, perBlock, scaledBlocks } from "./scaled.js";

/** What the groups of modules in a configuration allow between them. */
export interface Schemes {
  bitWidths: number[];
  blockLengths: number[];
  /** Every quantised module then needs its zero points. */
  asymmetric: boolean;
  /** Every one then needs its order of columns. */
  reordered: boolean;
}

export const compressedTensors = (schemes: Schemes): Quantisation => ({
  parts: ["packed", "scale", "zero_point", "g_idx", "shape", "global_scale"].map((part) => `weight_${part}`),
  open(parts) {
    const codes = parts.find("weight_packed", ["I32", "U8"]) ?? parts.need("weight", [...FP8, "I8"]);
    const divisor = overallScale(parts, "weight_global_scale");
    const blocks =
      codes.type === "I32"
        ? packedIntegers(parts, codes, schemes.bitWidths)
        : scaledBlocks(parts, codes, divisor && 1 / divisor);
    const order = parts[schemes.reordered ? "need" : "find"]("weight_g_idx", ["I32", "I64"]);
    return blockTensor(parts, {
      ...blocks,
      blockLengths: schemes.blockLengths,
      zeros: zeroPoints(parts, blocks, schemes.asymmetric),
      // An order that was never set is all -1.
      order: order && integersOf({ ...order, shape: [1] })[0] === -1 ? undefined : order,
    });
  },
});

/** Packed integers are stored with this much added. */
const shift = (bits: number) => 2 ** (bits - 1);

function packedIntegers(parts: TensorParts, codes: StoredArray, bitWidths: number[]): Omit<Blocks, "blockLengths"> {
  const shape = [...integersOf(parts.need("weight_shape", ["I64", "I32"], [codes.shape.length]))];
  const fits = (bits: number) => String(shape.with(-1, wordsFor(shape.at(-1)!, bits))) === String(codes.shape);
  const bits = bitWidths.find(fits);
  if (!bits) throw parts.fault(`does not hold [${shape}] values of ${bitWidths.join(" or ")} bits`, "weight_packed");
  return {
    shape,
    bits,
    levels: LEVELS.U8.map((code) => code - shift(bits)),
    codes: (rows) => bytesOf(codes, rows),
    scales: perBlock(parts.need("weight_scale", FLOATS), shape.length),
  };
}

function zeroPoints(
  parts: TensorParts,
  { shape, bits }: Pick<Blocks, "shape" | "bits">,
  needed: boolean,
): Tensor | undefined {
  const zeros = parts[needed ? "need" : "find"]("weight_zero_point", ["I32", "I8", ...FP8, ...FLOATS]);
  if (zeros?.type !== "I32") return zeros && perBlock(zeros, shape.length);
  // These are packed down the columns.
  const height = shape[0]!;
  const groups = parts.need("weight_zero_point", ["I32"], [wordsFor(height, bits), undefined]).shape[1]!;
  const read = () =>
    unpackRows(new Uint8Array(columnsOf(bytesOf(zeros), groups)), bits, height).map((zero) => zero - shift(bits));
  return transposed({ shape: [groups, height], read });
}
