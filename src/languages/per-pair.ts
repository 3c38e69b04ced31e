// A language's values by pair, at their places in the seeded order, with NaN between them.

import type { RankingScore } from "../record/languages.js";
import { ratioValues } from "../stats/samples.js";
import { withoutSpelling } from "../stats/spelling-fit.js";
import type { GroupInput, LanguageInput } from "./input.js";
import type { GroupResult, PairScores } from "./scores/group.js";

/** The results of a language's first groups. */
export interface ScoredGroups {
  language: LanguageInput;
  results: GroupResult[];
}

type PerRow = (result: GroupResult, row: number, unit: GroupInput) => number | undefined;

export function byPosition({ language, results }: ScoredGroups, valueAt: PerRow): Float64Array {
  const values = new Float64Array((language.units[results.length - 1]?.positions.at(-1) ?? -1) + 1).fill(Number.NaN);
  for (const [index, result] of results.entries()) {
    const unit = language.units[index]!;
    unit.positions.forEach((position, row) => {
      if (unit.translation[row] !== "") values[position] = valueAt(result, row, unit) ?? Number.NaN;
    });
  }
  return values;
}

export const scoresOf = (scored: ScoredGroups, field: Exclude<keyof PairScores, "layers">): Float64Array =>
  byPosition(scored, ({ scores }, row) => scores?.[field][row]);

/** One probed layer's alignment, or the layers' mean, with the shared spelling still in it. */
export const unfitted = (scored: ScoredGroups, layer?: number): Float64Array =>
  byPosition(
    scored,
    ({ scores }, row) => (layer === undefined ? scores?.pseudoValues : scores?.layers[layer]?.alignment)?.[row],
  );

export const alignmentFit = (scored: ScoredGroups, layer?: number) =>
  withoutSpelling(unfitted(scored, layer), scoresOf(scored, "spelling"));

/** Per score: values whose mean is the score, and whose spread gives its interval. */
export const TESTED_VALUES: Record<RankingScore, (scored: ScoredGroups) => Float64Array> = {
  alignment: (scored) => alignmentFit(scored).pseudoValues,
  similarity: (scored) => scoresOf(scored, "similarity"),
  parity(scored) {
    // The sides of a pair that was cut no longer say the same, and an untranslated pair says nothing.
    const bitsOf = (side: "own" | "baseline") =>
      byPosition(scored, (result, row, { identical }) =>
        identical[row] || result.own.cut[row] || result.baseline?.cut[row] ? undefined : result[side]?.bits[row],
      );
    return ratioValues(bitsOf("baseline"), bitsOf("own"));
  },
};
