import { createRequire } from "node:module";
import { dot } from "./gram.js";
import { shuffled } from "./random.js";

interface Eigenpair {
  value: number;
  vector: Float64Array;
}

/** A residual this small against the largest eigenvalue leaves an error near its square. */
const TOLERANCE = 1e-5;
const STEPS_BETWEEN_CHECKS = 10;

/**
 * The `count` largest eigenpairs of a positive semi-definite matrix, by Lanczos' method with full
 * reorthogonalisation. It needs only a few dozen products of the matrix with a vector.
 */
export async function topEigenpairs(
  multiply: (vector: Float64Array) => Promise<Float64Array>,
  size: number,
  count: number,
): Promise<Eigenpair[]> {
  // An import would first scan this large CommonJS file for its exports, which takes longer than the whole job.
  const { EigenvalueDecomposition, Matrix }: typeof import("ml-matrix") = createRequire(import.meta.url)("ml-matrix");
  const basis: Float64Array[] = [];
  const diagonal: number[] = [];
  const offDiagonal: number[] = [];
  let next = freshDirection(size, basis);

  for (let checkAt = 2 * count + STEPS_BETWEEN_CHECKS; ; checkAt += Math.max(STEPS_BETWEEN_CHECKS, count)) {
    while (basis.length < Math.min(checkAt, size)) {
      const current = next;
      basis.push(current);
      next = await multiply(current);
      diagonal.push(dot(next, current));
      const length = orthonormalise(next, basis);
      // The basis spans an invariant subspace, so the search goes on outside it.
      const exhausted = !(length > 1e-12 * Math.abs(diagonal[0]!));
      if (exhausted) next = freshDirection(size, basis);
      offDiagonal.push(exhausted ? 0 : length);
    }

    const steps = basis.length;
    const projected = Matrix.diag(diagonal);
    for (let i = 1; i < steps; i++) projected.set(i, i - 1, offDiagonal[i - 1]!).set(i - 1, i, offDiagonal[i - 1]!);
    const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(projected, { assumeSymmetric: true });
    const top = realEigenvalues
      .map((value, column) => ({ value, weights: eigenvectorMatrix.getColumn(column) }))
      .sort((a, b) => b.value - a.value)
      .slice(0, count);
    const residual = Math.max(...top.map(({ weights }) => Math.abs(offDiagonal.at(-1)! * weights.at(-1)!)));
    if (steps === size || residual <= TOLERANCE * top[0]!.value) {
      return top.map(({ value, weights }) => ({ value, vector: combine(basis, weights) }));
    }
  }
}

function freshDirection(size: number, basis: readonly Float64Array[]): Float64Array {
  const direction = Float64Array.from(shuffled(Array(size).keys(), basis.length), (value) => Math.sin(value + 1));
  orthonormalise(direction, basis);
  return direction;
}

/** Works in place, and returns the length that was left before scaling. One pass would leave rounding behind. */
function orthonormalise(vector: Float64Array, basis: readonly Float64Array[]): number {
  for (let pass = 0; pass < 2; pass++) {
    for (const direction of basis) addScaled(vector, direction, -dot(vector, direction));
  }
  const length = Math.sqrt(dot(vector, vector));
  for (let i = 0; i < vector.length; i++) vector[i]! /= length;
  return length;
}

function combine(basis: readonly Float64Array[], weights: readonly number[]): Float64Array {
  const sum = new Float64Array(basis[0]!.length);
  for (const [index, direction] of basis.entries()) addScaled(sum, direction, weights[index]!);
  return sum;
}

function addScaled(target: Float64Array, vector: Float64Array, scale: number): void {
  for (let i = 0; i < target.length; i++) target[i]! += scale * vector[i]!;
}
