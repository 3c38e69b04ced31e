import { matchLanguage } from "../../catalog/find.js";
import { LingrankError } from "../../errors.js";
import { type RatingOptions, readHumanRatings } from "../../formats/translations/ratings.js";
import type { HumanRating } from "../../formats/translations/types.js";
import { counted } from "../../present/format.js";
import type { HumanCheck, OrderMatch } from "../../record/translations.js";
import { spearman } from "../../stats/correlation.js";
import { mean, withoutGaps } from "../../stats/descriptive.js";
import type { TranslationInput } from "../input/read.js";
import type { Ranking } from "../ranking/rank.js";
import { decodeReview, isReviewCode } from "./review-sheet.js";

/** Reads ratings and filled review sheets, and gives each language of the input its own. */
export async function readRatingMatrices(
  files: readonly string[],
  input: TranslationInput,
  options: RatingOptions,
): Promise<Map<string, RatingMatrix>> {
  const all = (await Promise.all(files.map((file) => readHumanRatings(file, options)))).flat();
  const labels = [...new Set(all.map(({ language }) => language))];
  const ratingMatrices = new Map<string, RatingMatrix>();
  for (const grid of input.grids) {
    // Only a label that is nobody's own may be matched loosely: distinct languages never merge.
    const label = labels.includes(grid.id) ? grid.id : matchLanguage(grid.id, labels);
    if (label === null || (label !== grid.id && matchLanguage(label, [...input.whole.keys()]) !== grid.id)) continue;
    const own = all.filter(({ language }) => language === label);
    const ratings = resolveNames(own, grid.id, input);
    const ratingMatrix = toRatingMatrix(ratings.filter(({ solution }) => grid.solutions.includes(solution)));
    if (ratingMatrix) ratingMatrices.set(grid.id, ratingMatrix);
  }
  if (files.length > 0 && ratingMatrices.size === 0) {
    const found = all.length === 0 ? "holds no ratings" : `rates ${labels.join(", ")}`;
    throw new LingrankError(
      "bad-input",
      `${files.join(", ")} ${found}, and in no language of this run does it rate two of the solutions. ` +
        "Check the names of languages and solutions; a review sheet fits only the translations it was made from.",
    );
  }
  return ratingMatrices;
}

function resolveNames(
  ratings: readonly HumanRating[],
  language: string,
  { whole, warnings }: TranslationInput,
): HumanRating[] {
  const table = whole.get(language)!;
  const coded = ratings.filter(({ solution }) => isReviewCode(solution));
  const named = ratings.filter(({ solution }) => !isReviewCode(solution));
  const strangers = new Set(named.map(({ solution }) => solution).filter((name) => !table.solutions.includes(name)));
  if (strangers.size > 0)
    warnings.push(`${language}: ratings of ${[...strangers].join(", ")} match no solution and are left out.`);
  if (coded.length === 0) return named;

  const { ratings: decoded, stale } = decodeReview(table, coded);
  if (stale > 0)
    warnings.push(
      `${language}: ${counted(stale, "rating")} left out, because the translations have changed since the sheet was made.`,
    );
  return [...named, ...decoded];
}

const FIT_ROUNDS = 50;

/** People's ratings of one language's solutions. */
export interface RatingMatrix {
  /** 0 where the solutions were only rated as a whole. */
  segments: number;
  /** Per solution and rated segment, with the segment's difficulty taken out. NaN where it was not rated. */
  columns: Map<string, Float64Array>;
}

/** Null with under two rated solutions. Ratings of whole solutions count only where there are none of segments. */
export function toRatingMatrix(ratings: readonly HumanRating[]): RatingMatrix | null {
  const bySegment = ratings.some(({ segment }) => segment !== null);
  const used = ratings.filter(({ segment }) => (segment !== null) === bySegment);
  const places = new Map([...new Set(used.map(({ segment }) => segment))].map((segment, place) => [segment, place]));
  const names = [...new Set(used.map(({ solution }) => solution))].sort();
  if (names.length < 2) return null;

  const cells = new Map(names.map((name) => [name, Array.from(places, () => [] as number[])]));
  for (const { solution, segment, rating } of used) cells.get(solution)![places.get(segment)!]!.push(rating);
  const columns = new Map(Array.from(cells, ([name, column]) => [name, Float64Array.from(column, mean)]));
  removeDifficulty([...columns.values()], places.size);
  return { segments: bySegment ? places.size : 0, columns };
}

const ratedMean = (values: Float64Array): number => mean(withoutGaps(values));

/** Fits rating = solution + segment by turns, so that being rated on easy segments is no advantage. */
function removeDifficulty(columns: readonly Float64Array[], segments: number): void {
  for (let round = 0; round < FIT_ROUNDS; round++) {
    const levels = columns.map(ratedMean);
    let largest = 0;
    for (let segment = 0; segment < segments; segment++) {
      const difficulty = ratedMean(new Float64Array(columns.map((column, i) => column[segment]! - levels[i]!)));
      for (const column of columns) column[segment]! -= difficulty;
      largest = Math.max(largest, Math.abs(difficulty));
    }
    if (largest < 1e-9) return;
  }
}

type SolutionScores = ReadonlyMap<string, number>;

/** How well each metric's order of the solutions, and the final ranking, match people's. */
export function checkAgainstPeople(
  ratingMatrix: RatingMatrix,
  metrics: ReadonlyMap<string, SolutionScores>,
  ranking: Ranking | null,
): HumanCheck {
  // Rounded, so that the fit's last digits break no ties.
  const people = new Map(
    Array.from(ratingMatrix.columns, ([name, column]) => [name, Number(ratedMean(column).toPrecision(10))]),
  );
  return {
    solutions: people.size,
    segments: ratingMatrix.segments,
    metrics: Object.fromEntries(Array.from(metrics, ([id, scores]) => [id, match(scores, people)])),
    ranking: ranking && checkRanking(ranking, people),
  };
}

function checkRanking({ solutions, differences }: Ranking, people: SolutionScores): HumanCheck["ranking"] {
  const rating = (place: number) => people.get(solutions[place]!.solution) ?? Number.NaN;
  const gaps = differences
    .map(({ better, worse }) => rating(better) - rating(worse))
    .filter((gap) => !Number.isNaN(gap));
  return {
    ...match(new Map(solutions.map(({ solution, score }) => [solution, score.value])), people),
    claimed: gaps.length,
    reversed: gaps.filter((gap) => gap < 0).length,
  };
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
