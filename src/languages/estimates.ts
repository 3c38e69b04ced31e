import type { Estimate } from "../record/common.js";
import type { RankingScore } from "../record/languages.js";
import { mean } from "../stats/descriptive.js";
import { tInterval } from "../stats/intervals.js";
import { type Comparison, pairedTest, welchTest } from "../stats/significance.js";
import { MIN_PAIRS } from "./alignment.js";
import type { GroupResult } from "./score-group.js";

export const LEVEL = 0.95;

/** Which of a group's per-pair values carry each score's uncertainty. */
export const TESTED_VALUES = { alignment: "pseudoValues", similarity: "similarity" } as const;

export const measured = (values: Float64Array): Float64Array => values.filter((value) => !Number.isNaN(value));

/** Null without values, and without an interval for too few. NaN marks a pair that was left out. */
export function estimate(values: Float64Array): Estimate | null {
  const kept = measured(values);
  if (kept.length === 0) return null;
  return kept.length < MIN_PAIRS ? { value: mean(kept), low: null, high: null } : tInterval(kept, LEVEL);
}

/** How far the score's interval reaches to either side, after these groups. */
export function halfWidth(results: readonly GroupResult[], score: RankingScore): number {
  const found = estimate(Float64Array.from(results.flatMap(({ scores }) => [...scores![TESTED_VALUES[score]]])));
  return found?.high == null ? Number.POSITIVE_INFINITY : found.high - found.value;
}

/** A score's per-pair values, by position in the seeded order and without the gaps. */
export interface Sample {
  byPosition: Float64Array;
  values: Float64Array;
}

export function sampleOf(perPair: readonly (number | null)[]): Sample {
  const byPosition = Float64Array.from(perPair, (value) => value ?? Number.NaN);
  return { byPosition, values: measured(byPosition) };
}

/** The differences at the positions that both have, or null if those are under half of the smaller sample. */
export function pairedDifferences(a: Sample, b: Sample): Float64Array | null {
  const differences = new Float64Array(Math.min(a.values.length, b.values.length));
  let count = 0;
  for (let at = 0; at < Math.min(a.byPosition.length, b.byPosition.length); at++) {
    const difference = a.byPosition[at]! - b.byPosition[at]!;
    if (!Number.isNaN(difference)) differences[count++] = difference;
  }
  return count < Math.max(MIN_PAIRS, differences.length / 2) ? null : differences.subarray(0, count);
}

/** Paired where the samples come from the same baseline texts and overlap enough, and Welch's test otherwise. */
export function compareSamples(a: Sample, b: Sample, sameTexts: boolean): Comparison {
  return sameTexts && pairedDifferences(a, b) ? pairedTest(a.byPosition, b.byPosition) : welchTest(a.values, b.values);
}
