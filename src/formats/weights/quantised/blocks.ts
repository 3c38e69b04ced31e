import { type StoredArray, sizeOf } from "../stored-tensor.js";
import type { Tensor } from "../tensor.js";
import { integersOf, unpack } from "./numbers.js";
import type { TensorParts } from "./quantisation.js";

/** A matrix, or a stack of them, in which a value is `(levels[code] - zero) * scale + bias`, block by block. */
export interface Blocks {
  shape: number[];
  bits: number;
  levels: Float64Array;
  /** Each row's codes, lowest bits first. All rows take the same whole number of bytes. */
  codes(rows?: ArrayLike<number>): Uint8Array;
  /** With as many axes as `shape`. */
  scales: Tensor;
  zeros?: Tensor | undefined;
  biases?: Tensor | undefined;
  /** The lengths that a block may have along an axis, besides 1 and the whole. The last block may be cut short. */
  blockLengths: number[];
  /** The block of each column, where columns were quantised in another order. */
  order?: StoredArray | undefined;
}

export function blockTensor(parts: TensorParts, blocks: Blocks): Tensor {
  const { shape, bits, levels, scales, zeros, biases } = blocks;
  const block = blockShape(parts, blocks);
  const [height, width] = shape.slice(-2) as [number, number];
  const [bands, groupCount] = scales.shape.slice(-2) as [number, number];
  const isStack = shape.length === 3;

  function groupsOfColumns(): Int32Array {
    if (!blocks.order) return new Int32Array(width).map((_, column) => column / block.at(-1)!);
    const groups = integersOf(blocks.order);
    if (groups.length === width && groups.every((group) => group >= 0 && group < groupCount)) return groups;
    throw parts.fault(`has a g_idx that does not give each of ${width} columns one of ${groupCount} groups`);
  }

  function read(picked?: ArrayLike<number>): Float32Array {
    const rows = picked ?? (isStack ? Array.from({ length: shape[0]! }, (_, index) => index) : undefined);
    const blockRows = rows && Array.from(rows, (row) => Math.floor(row / block[0]!));
    const factors = scales.read(blockRows);
    const offsets = biases?.read(blockRows) ?? zeros?.read(blockRows) ?? new Float32Array(factors.length);
    if (zeros) for (let i = 0; i < offsets.length; i++) offsets[i]! *= -factors[i]!;

    const lines = (rows?.length ?? height) * (isStack ? height : 1);
    const bandHeight = rows && !isStack ? 1 : block.at(-2)!;
    const [bytes, groups, codes] = [blocks.codes(picked), groupsOfColumns(), new Uint8Array(width)];
    const values = new Float32Array(lines * width);
    for (let line = 0; line < lines; line++) {
      const matrix = isStack ? Math.floor(line / height) : 0;
      const first = (matrix * bands + Math.floor((line - matrix * height) / bandHeight)) * groupCount;
      unpack(bytes, line * (bytes.length / lines), bits, codes);
      decode(values.subarray(line * width), codes, levels, groups, factors, offsets, first);
    }
    return values;
  }
  return { shape, read };
}

function decode(
  values: Float32Array,
  codes: Uint8Array,
  levels: Float64Array,
  groups: Int32Array,
  factors: Float32Array,
  offsets: Float32Array,
  first: number,
): void {
  for (let i = 0; i < codes.length; i++) {
    const group = first + groups[i]!;
    values[i] = levels[codes[i]!]! * factors[group]! + offsets[group]!;
  }
}

/** The scales' own shape tells the block, since a configuration may give each module another. */
function blockShape(parts: TensorParts, { shape, scales, zeros, biases, blockLengths }: Blocks): number[] {
  if (![2, 3].includes(shape.length) || sizeOf(shape) === 0) throw parts.fault(`is no matrix: its shape is [${shape}]`);
  const block = shape.map((length, axis) =>
    [length, 1, ...blockLengths].find((size) => Math.ceil(length / size) === scales.shape[axis]),
  );
  if (block.includes(undefined) || scales.shape.length !== shape.length) {
    throw parts.fault(`has the shape [${shape}], which its scales [${scales.shape}] and the configuration do not fit`);
  }
  const offsets = zeros ?? biases;
  if (offsets && String(offsets.shape) !== String(scales.shape)) {
    throw parts.fault(`has scales of the shape [${scales.shape}], but zero points of [${offsets.shape}]`);
  }
  return block as number[];
}

/** The shape of an array in which each element of the last axis holds `count` codes. */
export const widened = (shape: number[], count: number) =>
  shape.map((length, axis) => (axis === shape.length - 1 ? length * count : length));
