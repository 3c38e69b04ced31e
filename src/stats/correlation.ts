import { isConstant, mean } from "./descriptive.js";

/** Ranks from 1, smallest first. Ties share the mean of their ranks. */
export function ranks(values: ArrayLike<number>): Float64Array {
  // The gate ranks every segment's scores, and a sort without a callback is the fast one.
  const result = new Float64Array(values);
  const sorted = result.toSorted();
  for (let i = 0; i < result.length; i++) {
    const value = result[i]!;
    const first = placeAfter(sorted, value, false);
    const end = sorted[first + 1] === value ? placeAfter(sorted, value, true) : first + 1;
    result[i] = (first + end + 1) / 2;
  }
  return result;
}

/** The first place after the values below `value`, and after its `ties` if asked. */
function placeAfter(sorted: Float64Array, value: number, ties: boolean): number {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (sorted[middle]! < value || (ties && sorted[middle] === value)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Null where either side is constant. */
export function pearson(a: ArrayLike<number>, b: ArrayLike<number>): number | null {
  if (isConstant(a) || isConstant(b)) return null;
  const meanA = mean(a);
  const meanB = mean(b);
  let products = 0;
  let squaresA = 0;
  let squaresB = 0;
  for (let i = 0; i < a.length; i++) {
    const x = a[i]! - meanA;
    const y = b[i]! - meanB;
    products += x * y;
    squaresA += x * x;
    squaresB += y * y;
  }
  return Math.max(-1, Math.min(1, products / Math.sqrt(squaresA * squaresB)));
}

/** Null where either side is constant. */
export function spearman(a: ArrayLike<number>, b: ArrayLike<number>): number | null {
  return pearson(ranks(a), ranks(b));
}

/** Kendall's tau-b. Null where either side is constant. */
export function kendall(a: ArrayLike<number>, b: ArrayLike<number>): number | null {
  let balance = 0;
  let untiedA = 0;
  let untiedB = 0;
  for (let i = 0; i < a.length; i++) {
    for (let j = 0; j < i; j++) {
      const x = Math.sign(a[i]! - a[j]!);
      const y = Math.sign(b[i]! - b[j]!);
      balance += x * y;
      untiedA += x * x;
      untiedB += y * y;
    }
  }
  return untiedA === 0 || untiedB === 0 ? null : balance / Math.sqrt(untiedA * untiedB);
}
