// "A beats B", and the ranks that follow from it.

import { PEOPLE, type RankedSolution } from "../../record/translations.js";
import { clusteredEstimate, clusteredTest } from "../../stats/clusters.js";
import { type Comparison, ranksFromPairs, SIGNIFICANCE_LEVEL, significantPairs } from "../../stats/significance.js";
import type { Scoreboard } from "./scoreboard.js";

export interface Difference {
  better: string;
  worse: string;
}

export interface Ranking {
  /** By score, best first. */
  solutions: RankedSolution[];
  beats: Difference[];
  /** The differences that would hold but for a witness, once for each witness. */
  disputed: (Difference & { by: string })[];
}

/** The differences that the metrics find, with those that people dispute. */
export const beforePeople = ({ beats, disputed }: Ranking): Difference[] => [
  ...beats,
  ...disputed.filter(({ by }) => by === PEOPLE),
];

interface Rules {
  /** How often the growing evidence has been tested. Each look is a further chance for luck. */
  looks?: number;
  /** Whether a significant difference of this size meets the other conditions. */
  confirms(difference: Difference, size: number): boolean;
  /** Who significantly finds the opposite. */
  objectors(difference: Difference): string[];
}

const NO_EVIDENCE: Comparison = { difference: 0, p: 1 };

/** How far `a` is ahead of `b` on the segments that both have. */
export function sharedLead({ entries, clusters }: Scoreboard, a: string, b: string, enough?: number): Comparison {
  const [first, second] = [entries.get(a), entries.get(b)];
  return first && second ? clusteredTest(first.own, clusters, second.own, enough) : NO_EVIDENCE;
}

/** The weaker of that and the same with the rows that the leader lacks counted as worst. */
function fairLead(board: Scoreboard, a: string, b: string, enough?: number): Comparison {
  const shared = sharedLead(board, a, b, enough);
  if (shared.p === 1) return NO_EVIDENCE;
  const [leader, rival] = (shared.difference > 0 ? [a, b] : [b, a]).map((name) => board.entries.get(name)!);
  if (leader!.filled === leader!.own) return shared;
  const { difference, p } = clusteredTest(leader!.filled, board.clusters, rival!.own, enough);
  if (difference <= 0) return NO_EVIDENCE;
  return {
    difference: Math.sign(shared.difference) * Math.min(difference, Math.abs(shared.difference)),
    p: Math.max(p, shared.p),
  };
}

const isAhead = ({ difference, p }: Comparison): boolean => difference > 0 && p <= SIGNIFICANCE_LEVEL;

/** At 5%, uncorrected. */
export const confirms = (board: Scoreboard, { better, worse }: Difference): boolean =>
  isAhead(fairLead(board, better, worse, SIGNIFICANCE_LEVEL));

/** Likewise, on the segments that both have. */
export const reverses = (board: Scoreboard, { better, worse }: Difference): boolean =>
  isAhead(sharedLead(board, worse, better, SIGNIFICANCE_LEVEL));

/** Ranks the solutions in `scores`. A difference counts where `board` shows it after Holm's correction, and `rules` allow it. */
export function rankSolutions(board: Scoreboard, scores: ReadonlyMap<string, Float64Array>, rules: Rules): Ranking {
  const sorted = Array.from(scores)
    .flatMap(([solution, column]) => {
      const score = clusteredEstimate(column, board.clusters);
      return score ? { solution, score } : [];
    })
    .sort((a, b) => b.score.value - a.score.value);
  const name = (place: number) => sorted[place]!.solution;
  const claims = significantPairs(sorted.length, (i, j) => {
    const { difference, p } = fairLead(board, name(i), name(j));
    return { difference, p: p * (rules.looks ?? 1) };
  })
    .map((places) => ({ places, difference: { better: name(places.better), worse: name(places.worse) } }))
    .filter(({ places, difference }) => rules.confirms(difference, places.size))
    .map((claim) => ({ ...claim, objectors: rules.objectors(claim.difference) }));
  const upheld = claims.filter(({ objectors }) => objectors.length === 0);
  const ranks = ranksFromPairs(
    sorted.length,
    upheld.map(({ places }) => places),
  );
  return {
    solutions: sorted.map(({ solution, score }, place) => ({ solution, rank: ranks[place]!, score })),
    beats: upheld.map(({ difference }) => difference),
    disputed: claims.flatMap(({ difference, objectors }) => objectors.map((by) => ({ ...difference, by }))),
  };
}
