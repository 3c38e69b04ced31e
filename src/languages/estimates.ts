import type { Estimate } from "../record/common.js";
import type { RankingScore } from "../record/languages.js";
import { mean, withoutGaps } from "../stats/descriptive.js";
import { tInterval } from "../stats/intervals.js";
import { type Comparison, pairedTest, welchTest } from "../stats/significance.js";
import { MIN_PAIRS } from "./alignment.js";
import type { GroupResult } from "./score-group.js";

export const LEVEL = 0.95;

/** Which of a group's per-pair values carry each score's uncertainty. */
export const TESTED_VALUES = { alignment: "pseudoValues", similarity: "similarity" } as const;

/** Null without values, and without an interval for too few. NaN marks a pair that was left out. */
export function estimate(values: Float64Array): Estimate | null {
  const kept = withoutGaps(values);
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
  const byPosition = new Float64Array(perPair.map((value) => value ?? Number.NaN));
  return { byPosition, values: withoutGaps(byPosition) };
}

/** Whether the positions that both have are at least half of the smaller sample. */
export function overlapEnough(a: Sample, b: Sample): boolean {
  const needed = Math.max(MIN_PAIRS, Math.min(a.values.length, b.values.length) / 2);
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
