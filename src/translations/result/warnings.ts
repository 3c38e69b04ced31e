import { baseModel } from "../../metrics/registry.js";
import { listed } from "../../present/format.js";
import type { UsedMetric } from "../../record/score.js";
import type { GatedLanguage } from "../../record/translations.js";
import { FEWEST_TRANSLATIONS } from "../gate/agreement.js";
import type { GatePair } from "../gate/pairs.js";
import { FEWEST_SEGMENTS } from "../gate/verdict.js";
import type { SolutionGrid } from "../input/grid.js";

const MOST_NAMES = 8;

/** One sentence about `names`, or none if there are none. */
const about = (names: readonly string[], sentence: (names: string) => string): string[] =>
  names.length > 0 ? [sentence(listed(names, MOST_NAMES))] : [];

/** Said before any scoring, which would be wasted on these languages. */
export function tooSmall(grids: readonly SolutionGrid[]): string[] {
  const small = grids.filter(
    ({ solutions, segments }) => solutions.length < FEWEST_TRANSLATIONS || segments.length < FEWEST_SEGMENTS,
  );
  return about(
    small.map(({ id }) => id),
    (names) => `${names} cannot qualify with under ${FEWEST_TRANSLATIONS} solutions or ${FEWEST_SEGMENTS} segments.`,
  );
}

/** What a reader should know before trusting a ranking of translations. */
export function translationWarnings(
  grids: readonly SolutionGrid[],
  languages: readonly GatedLanguage[],
  pairs: readonly GatePair[],
  metrics: readonly UsedMetric[],
  shortlist: readonly string[] | undefined,
): string[] {
  const byMetrics = languages.filter(({ rankedBy }) => rankedBy !== null && rankedBy.kind !== "human");
  const incomplete = byMetrics.flatMap(({ id, solutions }) =>
    solutions.filter(({ missing }) => missing > 0).map(({ solution, missing }) => `${solution} in ${id} (${missing})`),
  );
  const unscored = byMetrics.flatMap(({ id, solutions, ranking }) =>
    solutions
      .filter(
        ({ solution }) =>
          (shortlist?.includes(solution) ?? true) && !ranking?.some((ranked) => ranked.solution === solution),
      )
      .map(({ solution }) => `${solution} in ${id}`),
  );
  return [
    ...pairs.flatMap((pair) => otherVersions(pair, metrics)),
    ...about(
      pairs.filter(({ threshold }) => threshold.provisional).map(({ name }) => name),
      (names) => `The minimum of ${names} is provisional: some reference languages were missing when it was derived.`,
    ),
    ...(grids.some(({ translations }) => translations === null)
      ? ["Without the texts, translations with equal scores count once, and failed outputs cannot be found."]
      : []),
    ...metrics.flatMap(({ id }) =>
      about(
        languages.filter(({ unlistedBy }) => unlistedBy.includes(id)).map(({ name }) => name),
        (names) => `The published language list of ${id} does not cover ${names}.`,
      ),
    ),
    ...about(
      incomplete,
      (names) =>
        `Missing segments get the language's worst score: ${names}. --shared-segments compares only what all solutions have.`,
    ),
    ...about(unscored, (names) => `Not ranked for lack of scores: ${names}. \`lingrank score\` adds them.`),
  ];
}

function otherVersions({ name, threshold }: GatePair, metrics: readonly UsedMetric[]): string[] {
  return threshold.metrics.flatMap((own) => {
    const used = metrics.find(({ id }) => id === own.id);
    if (!used || baseModel(used.model) === baseModel(own.model)) return [];
    return `The ${own.id} scores come from ${used.model}, but the ${name} minimum was derived for ${own.model}. They are taken as they are.`;
  });
}
