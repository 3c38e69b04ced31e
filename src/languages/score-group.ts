import type { LanguageWork } from "../record/language-units.js";
import { sum } from "../stats/descriptive.js";
import { geometryVectors } from "./geometry.js";
import { type PairScores, scorePairs } from "./group-scores.js";
import { type Embedded, prepareBaseline, type Shape } from "./states.js";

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
  work: Extract<LanguageWork, { task: "score" }>,
  shape: Shape,
  embed: (texts: string[]) => Promise<Embedded>,
): Promise<ScoredGroup> {
  const own = await embed(work.texts);
  const baseline = Array.isArray(work.baseline)
    ? await prepareBaseline(await embed(work.baseline), shape)
    : work.baseline;
  const result = {
    scores: baseline && (await scorePairs(baseline, own, work.identical)),
    tokens: sum(own.tokens),
    baselineTokens: sum(baseline?.tokens.filter((_, row) => own.states[row]) ?? []),
    truncated: own.truncated + (baseline?.truncated ?? 0),
  };
  return { result, vectors: geometryVectors(own, shape) };
}
