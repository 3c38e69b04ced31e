import type { RankedSolution, Standing } from "../../record/translations.js";
import { mean } from "../../stats/descriptive.js";

const FIT_ROUNDS = 1000;
/** Everybody starts with this share of a language's meetings as ties against an average rival. */
const PRIOR_LANGUAGES = 0.25;

/**
 * Orders solutions by their head-to-head results within languages. Scores are never averaged across languages,
 * and a solution gains nothing by appearing only where its rivals are weak.
 */
export function overallOrder(rankings: readonly RankedSolution[][]): Standing[] {
  const names = [...new Set(rankings.flatMap((solutions) => solutions.map(({ solution }) => solution)))].sort();
  const indexOf = new Map(names.map((name, index) => [name, index]));
  const standings = names.map((solution) => ({
    solution,
    strength: 0,
    wins: 0,
    ties: 0,
    losses: 0,
    languages: 0,
    unbeatenIn: 0,
  }));
  const meetings = names.map(() => new Float64Array(names.length));

  for (const solutions of rankings) {
    const indices = solutions.map(({ solution }) => indexOf.get(solution)!);
    solutions.forEach(({ rank }, place) => {
      const standing = standings[indices[place]!]!;
      standing.wins += solutions.length - rank.worst;
      standing.ties += rank.worst - rank.best;
      standing.losses += rank.best - 1;
      standing.languages++;
      if (rank.best === 1) standing.unbeatenIn++;
      for (const rival of indices) if (rival !== indices[place]) meetings[indices[place]!]![rival]!++;
    });
  }

  const powers = bradleyTerry(
    standings.map(({ wins, ties }) => wins + ties / 2),
    meetings,
    PRIOR_LANGUAGES * mean(rankings.map((solutions) => solutions.length)),
  );
  standings.forEach((standing, index) => {
    const power = powers[index]!;
    const points = powers.reduce((sum, rival) => sum + power / (power + rival), -0.5);
    // Rounded, so that equal results stay in order of name whatever the fit's last digits.
    standing.strength = names.length > 1 ? Number((points / (names.length - 1)).toFixed(6)) : 0.5;
  });
  return standings.sort((a, b) => b.strength - a.strength);
}

/** Zermelo's iteration. The prior ties keep one good language from outweighing a long record. */
function bradleyTerry(points: readonly number[], meetings: readonly Float64Array[], priorTies: number): number[] {
  let powers = points.map(() => 1);
  for (let round = 0; round < FIT_ROUNDS; round++) {
    powers = powers.map((power, index, all) => {
      let exposure = priorTies / (power + 1);
      for (let rival = 0; rival < all.length; rival++) exposure += meetings[index]![rival]! / (power + all[rival]!);
      return (points[index]! + priorTies / 2) / exposure;
    });
  }
  return powers;
}
