import type { Graph, Value } from "../graph/graph.js";
import { derive, type Matrix, multiplyRows } from "../graph/matrix.js";

/**
 * A Hadamard rotation of each block of channels. It spreads a channel with outliers over its whole block, which
 * 8-bit integers need, and changes no dot product. Where the graph is not quantised it does nothing.
 */
export class Rotation {
  readonly #size: number;

  constructor(
    private readonly graph: Graph,
    private readonly width: number,
    largestBlock: number,
  ) {
    this.#size = graph.quantised ? Math.min(width & -width, largestBlock) : 1;
  }

  /** Rotates each row of a matrix: a vector itself, or the weights that read rotated inputs. */
  eachRow(source: Matrix): Matrix {
    return this.#transform(source, 1);
  }

  /** Rotates each column of a matrix: the weights that write rotated outputs. */
  eachColumn(source: Matrix): Matrix {
    return this.#transform(source, source.columns);
  }

  #transform(source: Matrix, stride: number): Matrix {
    const size = this.#size;
    return size === 1 ? source : derive(`rotate ${size}x${stride}`, [source], (values) => rotate(values, size, stride));
  }

  apply(x: Value): Value {
    const { graph } = this;
    const size = this.#size;
    if (size === 1) return x;
    const identity: Matrix = {
      recipe: `identity ${size}`,
      rows: size,
      columns: size,
      needs: [],
      read: () => Float32Array.from({ length: size * size }, (_, i) => Number(i % (size + 1) === 0)),
    };
    const blocks = graph.op("Gemm", [graph.reshape(x, -1, size), graph.matrix(this.eachRow(identity))]);
    return graph.reshape(blocks, -1, this.width);
  }
}

/** These signs spread a constant offset evenly too; the plain transform would gather it into one channel. */
function sign(channel: number): number {
  const pairs = channel & (channel >> 1) & 0b1010101;
  return (pairs ^ (pairs >> 2) ^ (pairs >> 4) ^ (pairs >> 6)) & 1 ? -1 : 1;
}

const CACHED_VALUES = 4096;

/** The fast Walsh-Hadamard transform, in place, of each run of `size` values that lie `stride` apart. */
function rotate(values: Float32Array, size: number, stride: number): Float32Array {
  const block = size * stride;
  const factors = new Float32Array(block);
  for (let i = 0; i < size; i++) factors.fill(sign(i) / Math.sqrt(size), i * stride, (i + 1) * stride);
  // A few blocks at a time stay in the processor's cache through all the passes.
  const length = block * Math.ceil(CACHED_VALUES / block);
  for (let start = 0; start < values.length; start += length) {
    const part = values.subarray(start, start + length);
    multiplyRows(part, factors);
    let gap = stride;
    for (; 8 * gap <= block; gap *= 8) mixEights(part, gap);
    for (; gap < block; gap *= 2) mixPairs(part, gap);
  }
  return values;
}

function mixPairs(values: Float32Array, gap: number): void {
  for (let group = 0; group < values.length; group += 2 * gap) {
    for (let i = group; i < group + gap; i++) {
      const a = values[i]!;
      const b = values[i + gap]!;
      values[i] = a + b;
      values[i + gap] = a - b;
    }
  }
}

/** Three passes of `mixPairs` in one. Converting a large model spends most of its time here. */
function mixEights(values: Float32Array, gap: number): void {
  for (let group = 0; group < values.length; group += 8 * gap) {
    for (let i = group; i < group + gap; i++) {
      const a = values[i]! + values[i + gap]!;
      const b = values[i]! - values[i + gap]!;
      const c = values[i + 2 * gap]! + values[i + 3 * gap]!;
      const d = values[i + 2 * gap]! - values[i + 3 * gap]!;
      const e = values[i + 4 * gap]! + values[i + 5 * gap]!;
      const f = values[i + 4 * gap]! - values[i + 5 * gap]!;
      const g = values[i + 6 * gap]! + values[i + 7 * gap]!;
      const h = values[i + 6 * gap]! - values[i + 7 * gap]!;
      values[i] = a + c + (e + g);
      values[i + gap] = b + d + (f + h);
      values[i + 2 * gap] = a - c + (e - g);
      values[i + 3 * gap] = b - d + (f - h);
      values[i + 4 * gap] = a + c - (e + g);
      values[i + 5 * gap] = b + d - (f + h);
      values[i + 6 * gap] = a - c - (e - g);
      values[i + 7 * gap] = b - d - (f - h);
    }
  }
}
