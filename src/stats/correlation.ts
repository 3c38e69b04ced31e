import { isConstant, mean } from "./descriptive.js";
import { type Estimate, NEARLY_NORMAL } from "./intervals.js";
import { tCritical } from "./student.js";

/** Up to here, counting is faster than sorting. The gate ranks a few dozen scores for every segment. */
const COUNTED_UP_TO = 100;

/** Ranks from 1, smallest first. Ties share the mean of their ranks. */
export function ranks(values: ArrayLike<number>): Float64Array {
  return values.length <= COUNTED_UP_TO ? ranksByCounting(values) : ranksBySorting(values);
}

function ranksByCounting(values: ArrayLike<number>): Float64Array {
  const result = new Float64Array(values.length);
  for (let i = 0; i < values.length; i++) {
    const value = values[i]!;
    let halves = 2;
    for (let j = 0; j < i; j++) {
      const won = +(values[j]! < value) + +(values[j]! <= value);
      halves += won;
      result[j]! += 1 - won / 2;
    }
    result[i] = halves / 2;
  }
  return result;
}

function ranksBySorting(values: ArrayLike<number>): Float64Array {
  const order = Array.from(values, (_, i) => i).sort((i, j) => values[i]! - values[j]!);
  const result = new Float64Array(values.length);
  for (let start = 0, end = 1; start < order.length; start = end++) {
    while (end < order.length && values[order[end]!] === values[order[start]!]) end++;
    for (let tied = start; tied < end; tied++) result[order[tied]!] = (start + end + 1) / 2;
  }
  return result;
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

/** With Fisher's interval. Null for a constant side or under three points. */
export function pearsonEstimate(a: readonly number[], b: readonly number[], level: number): Estimate | null {
  return fisher(pearson(a, b), a.length, level, () => 1);
}

/** With Bonett and Wright's widening of Fisher's interval. */
export function spearmanEstimate(a: readonly number[], b: readonly number[], level: number): Estimate | null {
  return fisher(spearman(a, b), a.length, level, (value) => 1 + value ** 2 / 2);
}

function fisher(value: number | null, count: number, level: number, widen: (value: number) => number): Estimate | null {
  if (value === null || count < 3) return null;
  // A perfect correlation lies at infinity on Fisher's scale, where the interval would claim certainty.
  if (count === 3 || Math.abs(value) > 1 - 1e-12) return { value, low: null, high: null };
  const reach = tCritical(level, NEARLY_NORMAL) * Math.sqrt(widen(value) / (count - 3));
  return { value, low: Math.tanh(Math.atanh(value) - reach), high: Math.tanh(Math.atanh(value) + reach) };
}
