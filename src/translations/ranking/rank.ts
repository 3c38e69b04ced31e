import type { RankedSolution } from "../../record/translations.js";
import { withoutGaps } from "../../stats/descriptive.js";
import { tInterval } from "../../stats/intervals.js";
import { pairedTest, ranksFromPairs, significantPairs } from "../../stats/significance.js";

const SCORE_LEVEL = 0.95;

export interface Ranking {
  /** Best first. */
  solutions: RankedSolution[];
  /** The differences that the rank ranges claim, as places in `solutions`. */
  differences: { better: number; worse: number }[];
}

/**
 * Ranks solutions by their scores on the same segments; NaN marks a segment that does not count for a solution.
 * A difference is claimed where it is significant and at least `smallestGap`.
 */
export function rankSolutions(columns: ReadonlyMap<string, Float64Array>, smallestGap = 0): Ranking {
  const entries = Array.from(columns, ([solution, column]) => ({
    solution,
    column,
    score: tInterval(withoutGaps(column), SCORE_LEVEL),
  })).sort((a, b) => b.score.value - a.score.value);
  const differences = significantPairs(entries.length, (i, j) =>
    pairedTest(entries[i]!.column, entries[j]!.column),
  ).filter(({ better, worse }) => entries[better]!.score.value - entries[worse]!.score.value >= smallestGap);
  const ranks = ranksFromPairs(entries.length, differences);
  return {
    solutions: entries.map(({ solution, score }, place) => ({ solution, rank: ranks[place]!, score })),
    differences,
  };
}
