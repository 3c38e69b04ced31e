import { dotProducts } from "../../engine/runtime/products.js";
import type { Geometry } from "../../record/languages.js";
import { boxOf, mean } from "../../stats/descriptive.js";
import { topEigenpairs } from "../../stats/eigen.js";
import { dot } from "../../stats/gram.js";
import { type Embedded, gather, rowLengths, type Shape, VIEW } from "./states.js";

export const DEFAULT_COMPONENTS = 10;
/** The paper's corpus size. Geometry takes a language's first texts up to this many. */
export const MAX_GEOMETRY_TEXTS = 2000;
const MAX_POINTS = 100;
const FIXED_POINT = 2 ** 15 - 1;
/** Texts that are transposed together, so that writes fill whole cache lines. */
const TILE = 16;

/** Geometry looks at the middle one of the probed layers. */
export const geometryLayerIndex = (layers: number): number => Math.floor(layers / 2);

/** The texts' vectors at unit length, in 16-bit fixed point: the size of float16, and as exact for such vectors. */
export function geometryVectors({ states }: Embedded, { layers, width }: Shape): Int16Array {
  const matrix = gather(states.filter(Boolean), { layer: geometryLayerIndex(layers), view: VIEW.last, width });
  const packed = new Int16Array(matrix.length);
  for (const [row, length] of rowLengths(matrix, width).entries()) {
    const scale = FIXED_POINT / length;
    for (let at = row * width; at < (row + 1) * width; at++) packed[at] = Math.floor(matrix[at]! * scale + 0.5);
  }
  return packed;
}

/** Null where the texts are too few, or too alike, to have `components` directions. */
export async function measureGeometry(
  groups: readonly Int16Array[],
  width: number,
  components: number,
): Promise<Geometry | null> {
  const vectors = unpack(groups, width);
  const size = vectors.length / width;
  if (size <= components || width < components) return null;

  const columns = centreAndTranspose(vectors, size, width);
  const scale = FIXED_POINT ** 2;
  const totalVariance = dot(vectors, vectors) / scale / size;
  if (totalVariance < 1e-6) return null;
  // The products between the texts have the covariance matrix's eigenvalues, and their eigenvectors are the coordinates.
  const multiply = async (weights: Float64Array) => {
    const direction = await dotProducts(new Float32Array(weights), columns, size);
    return new Float64Array(await dotProducts(direction, vectors, width));
  };
  const pairs = await topEigenpairs(multiply, size, components);
  const [first, second] = pairs.slice(0, 2).map(({ value, vector }) => {
    // An eigenvector's sign is arbitrary, so the longer tail is put on the positive side.
    const sign = vector.reduce((sum, entry) => sum + entry ** 3, 0) < 0 ? -1 : 1;
    return Array.from(vector, (entry) => rounded(sign * entry * Math.sqrt(Math.max(0, value) / scale)));
  }) as [number[], number[]];
  return {
    texts: size,
    eigenvalues: pairs.map(({ value }) => Math.max(0, value) / scale / size),
    totalVariance,
    points: first.slice(0, MAX_POINTS).map((x, text) => [x, second[text]!]),
    boxes: [boxOf(first), boxOf(second)],
  };
}

/** The variance of the eigenvalues after dividing them by their mean, which frees it from the model's scale. */
export function doubleVariance({ eigenvalues }: Geometry): number {
  const centre = mean(eigenvalues);
  return mean(eigenvalues.map((value) => (value / centre - 1) ** 2));
}

/** Five decimals keep records small, far inside the noise of any score. */
export const rounded = (value: number): number => Math.round(value * 1e5) / 1e5 + 0;

function unpack(groups: readonly Int16Array[], width: number): Float32Array {
  const vectors = new Float32Array(groups.reduce((sum, group) => sum + group.length, 0));
  let at = 0;
  for (const group of groups) {
    vectors.set(group, at);
    at += group.length;
  }
  return vectors.subarray(0, MAX_GEOMETRY_TEXTS * width);
}

/** Takes the mean from `vectors` in place, and returns them with a row per dimension. */
function centreAndTranspose(vectors: Float32Array, size: number, width: number): Float32Array {
  const sums = new Float64Array(width);
  for (let text = 0; text < size; text++) for (let i = 0; i < width; i++) sums[i]! += vectors[text * width + i]!;
  const columns = new Float32Array(vectors.length);
  for (let first = 0; first < size; first += TILE) {
    const end = Math.min(size, first + TILE);
    for (let i = 0; i < width; i++) {
      const centre = sums[i]! / size;
      for (let text = first; text < end; text++) columns[i * size + text] = vectors[text * width + i]! -= centre;
    }
  }
  return columns;
}
