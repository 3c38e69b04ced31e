import { mean, withoutGaps } from "./descriptive.js";
import { type Estimate, tInterval } from "./intervals.js";
import { type Comparison, pairedTest, type Rank, rankRanges, welchTest } from "./significance.js";

export const LEVEL = 0.95;
/** Fewer get no interval and no rank. */
export const MIN_OBSERVATIONS = 6;

/** Null without values, and without an interval for too few. NaN marks a pair that was left out. */
export function estimate(values: Float64Array): Estimate | null {
  const kept = withoutGaps(values);
  if (kept.length === 0) return null;
  return kept.length < MIN_OBSERVATIONS ? { value: mean(kept), low: null, high: null } : tInterval(kept, LEVEL);
}

/** `values` with NaN also where `other` has NaN, or has ended. */
export const withGapsOf = (values: Float64Array, other: Float64Array): Float64Array =>
  values.map((value, at) => value + 0 * other[at]!);

/** Values whose mean is the ratio of the two sums, and whose spread gives that ratio's error (the delta method). */
export function ratioValues(above: Float64Array, below: Float64Array): Float64Array {
  const meanOf = (own: Float64Array, other: Float64Array) => mean(withoutGaps(withGapsOf(own, other)));
  const size = meanOf(below, above) || Number.NaN;
  const ratio = meanOf(above, below) / size;
  return above.map((value, at) => ratio + (value - ratio * below[at]!) / size);
}

/** A score's per-pair values, by position in the seeded order and without the gaps. */
export interface Sample {
  byPosition: Float64Array;
  values: Float64Array;
}

export function sampleOf(perPair: readonly (number | null)[]): Sample {
  const byPosition = new Float64Array(perPair.map((value) => value ?? Number.NaN));
  return { byPosition, values: withoutGaps(byPosition) };
}

/** Whether the positions that both have are at least half of the smaller sample. */
export function overlapEnough(a: Sample, b: Sample): boolean {
  const needed = Math.max(MIN_OBSERVATIONS, Math.min(a.values.length, b.values.length) / 2);
  let count = 0;
  for (let at = 0; at < a.byPosition.length && count < needed; at++) {
    if (!Number.isNaN(a.byPosition[at]! - b.byPosition[at]!)) count++;
  }
  return count >= needed;
}

/** Paired where the samples come from the same baseline texts and overlap enough, and Welch's test otherwise. */
export function compareSamples(a: Sample, b: Sample, sameTexts: boolean): Comparison {
  return sameTexts && overlapEnough(a, b) ? pairedTest(a.byPosition, b.byPosition) : welchTest(a.values, b.values);
}

/** Gives rank ranges to those of `sorted` that have a sample. The others come after them. */
export function withRanks<Item extends { rank: Rank | null }>(
  sorted: readonly Item[],
  valuesOf: (item: Item) => readonly (number | null)[] | null,
  paired: boolean,
): Item[] {
  const values = sorted.map(valuesOf);
  const ranked = sorted.filter((_, index) => values[index]);
  const samples = values.flatMap((own) => (own ? sampleOf(own) : []));
  const ranks = rankRanges(ranked.length, (i, j) => compareSamples(samples[i]!, samples[j]!, paired));
  return [
    ...ranked.map((item, index) => ({ ...item, rank: ranks[index]! })),
    ...sorted.filter((_, index) => !values[index]),
  ];
}
