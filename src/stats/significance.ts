import { mean, variance } from "./descriptive.js";
import { tTwoSided } from "./student.js";

/** How much higher the first of two things is, and the two-sided p-value of that difference. */
export interface Comparison {
  difference: number;
  p: number;
}

/** The places that the evidence allows. */
export type Rank = { best: number; worst: number };

export const SIGNIFICANCE_LEVEL = 0.05;

/** A t-test of `difference` against 0. Too few observations are no evidence: p is 1. */
export function tTest(difference: number, standardError: number, degrees: number): Comparison {
  if (!(degrees >= 1) || difference === 0) return { difference, p: 1 };
  return { difference, p: tTwoSided(difference / standardError, degrees) };
}

/** A paired t-test over the positions where neither side is NaN. With no such position the difference is NaN. */
export function pairedTest(a: ArrayLike<number>, b: ArrayLike<number>): Comparison {
  let count = 0;
  let sum = 0;
  for (let i = 0; i < a.length; i++) {
    const gap = a[i]! - b[i]!;
    if (Number.isNaN(gap)) continue;
    count++;
    sum += gap;
  }
  const difference = sum / count;
  let squares = 0;
  for (let i = 0; i < a.length; i++) {
    const deviation = a[i]! - b[i]! - difference;
    if (!Number.isNaN(deviation)) squares += deviation * deviation;
  }
  return tTest(difference, Math.sqrt(squares / (count - 1) / count), count - 1);
}

/** Welch's t-test, for unpaired samples of unequal variance. */
export function welchTest(a: ArrayLike<number>, b: ArrayLike<number>): Comparison {
  const errorA = variance(a) / a.length;
  const errorB = variance(b) / b.length;
  const total = errorA + errorB;
  const degrees =
    total === 0 ? a.length + b.length - 2 : total ** 2 / (errorA ** 2 / (a.length - 1) + errorB ** 2 / (b.length - 1));
  return tTest(mean(a) - mean(b), Math.sqrt(total), degrees);
}

/** Holm's adjusted p-values, in the order given. */
export function holm(pValues: ArrayLike<number>): Float64Array {
  const order = Array.from(pValues, (_, i) => i).sort((i, j) => pValues[i]! - pValues[j]!);
  const adjusted = new Float64Array(order.length);
  let highest = 0;
  order.forEach((index, position) => {
    highest = Math.max(highest, Math.min(1, (order.length - position) * pValues[index]!));
    adjusted[index] = highest;
  });
  return adjusted;
}

type Compare = (first: number, second: number) => Comparison;

/** Two things by their numbers, and how far apart they are. */
type Gap = { better: number; worse: number; size: number };

/** Every pair of `count` things that differs at 5% after Holm's correction. `compare` is called once per pair. */
export function significantPairs(count: number, compare: Compare): Gap[] {
  const pairs: Gap[] = [];
  const pValues: number[] = [];
  for (let i = 0; i < count; i++) {
    for (let j = i + 1; j < count; j++) {
      const { difference, p } = compare(i, j);
      pairs.push(
        difference > 0 ? { better: i, worse: j, size: difference } : { better: j, worse: i, size: -difference },
      );
      pValues.push(p);
    }
  }
  const adjusted = holm(pValues);
  return pairs.filter((_, index) => adjusted[index]! <= SIGNIFICANCE_LEVEL);
}

/** Each rank runs from 1 + the number that are better to `count` - the number that are worse. */
export function ranksFromPairs(count: number, pairs: readonly Gap[]): Rank[] {
  const ranges = Array.from({ length: count }, () => ({ best: 1, worst: count }));
  for (const { better, worse } of pairs) {
    ranges[worse]!.best++;
    ranges[better]!.worst--;
  }
  return ranges;
}

/** The ranks that each of `count` things could hold, given which differences are significant. Higher is better. */
export function rankRanges(count: number, compare: Compare): Rank[] {
  return ranksFromPairs(count, significantPairs(count, compare));
}
