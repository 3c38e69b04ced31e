import type { HumanCheck, OrderMatch } from "../../record/translations.js";
import { spearman } from "../../stats/correlation.js";
import { beforePeople, type Ranking } from "../ranking/rank.js";

type SolutionScores = ReadonlyMap<string, number>;

const scoresOf = ({ solutions }: Ranking): SolutionScores =>
  // Rounded, so that a fit's last digits break no ties.
  new Map(solutions.map(({ solution, score }) => [solution, Number(score.value.toPrecision(9))]));

/** How well each metric's order of the solutions, and the metrics' ranking, match people's. */
export function checkAgainstPeople(
  byPeople: Ranking,
  metrics: ReadonlyMap<string, SolutionScores>,
  ranking: Ranking | null,
): Pick<HumanCheck, "metrics" | "ranking"> {
  const people = scoresOf(byPeople);
  return {
    metrics: Object.fromEntries(Array.from(metrics, ([id, scores]) => [id, match(scores, people)])),
    ranking: ranking && checkRanking(ranking, people),
  };
}

function checkRanking(ranking: Ranking, people: SolutionScores): HumanCheck["ranking"] {
  const rating = (solution: string) => people.get(solution) ?? Number.NaN;
  // What people struck out counts too, or the check could find no clear reversal.
  const gaps = beforePeople(ranking)
    .map(({ better, worse }) => rating(better) - rating(worse))
    .filter((gap) => !Number.isNaN(gap));
  return { ...match(scoresOf(ranking), people), claimed: gaps.length, reversed: gaps.filter((gap) => gap < 0).length };
}

/** Pairwise accuracy is the share of the pairs that people do not tie which the scores order the same way. */
function match(scores: SolutionScores, people: SolutionScores): OrderMatch {
  const names = [...scores.keys()].filter((name) => people.has(name));
  const ours = names.map((name) => scores.get(name)!);
  const theirs = names.map((name) => people.get(name)!);
  let pairs = 0;
  let alike = 0;
  for (let i = 0; i < names.length; i++) {
    for (let j = 0; j < names.length; j++) {
      if (theirs[i]! <= theirs[j]!) continue;
      pairs++;
      if (ours[i]! > ours[j]!) alike++;
    }
  }
  return { spearman: spearman(ours, theirs), pairwiseAccuracy: pairs > 0 ? alike / pairs : null };
}
