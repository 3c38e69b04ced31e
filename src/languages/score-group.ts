import type { Baseline } from "../record/language-units.js";
import { sum } from "../stats/descriptive.js";
import { geometryVectors } from "./geometry.js";
import { type PairScores, scorePairs } from "./group-scores.js";
import type { Embedded, Shape } from "./states.js";

export interface GroupResult {
  /** Null for text that is not parallel. */
  scores: PairScores | null;
  tokens: number;
  baselineTokens: number;
  truncated: number;
}

export interface ScoredGroup {
  result: GroupResult;
  vectors: Int16Array;
}

export async function scoreGroup(
  own: Embedded,
  baseline: Baseline | null,
  identical: readonly boolean[],
  shape: Shape,
): Promise<ScoredGroup> {
  const result = {
    scores: baseline && (await scorePairs(baseline, own, identical)),
    tokens: sum(own.tokens),
    baselineTokens: sum(baseline?.tokens.filter((_, row) => own.states[row]) ?? []),
    truncated: own.truncated + (baseline?.truncated ?? 0),
  };
  return { result, vectors: geometryVectors(own, shape) };
}
