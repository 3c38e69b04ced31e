import { foldName } from "../../formats/table/sheet.js";
import { baseModel, JUDGE } from "../../metrics/registry.js";
import { counted, joined, listed } from "../../present/format.js";
import { hasDifferences } from "../../present/translations.js";
import type { UsedMetric } from "../../record/score.js";
import type { GatedLanguage } from "../../record/translations.js";
import type { GatePair } from "../gate/pairs.js";
import type { Panel } from "../human/panel.js";
import type { SolutionGrid } from "../input/grid.js";

const MOST_NAMES = 8;

/** One sentence about `names`, or none if there are none. */
const about = (names: readonly string[], sentence: (names: string) => string): string[] =>
  names.length > 0 ? [sentence(listed(names, MOST_NAMES))] : [];

/** Said before any scoring. */
export const notScored = (pair: GatePair, grids: readonly SolutionGrid[]): string[] =>
  about(
    grids.map(({ id }) => id),
    (names) =>
      `${joined(pair.metrics.map(({ id }) => id))} do not score ${names}, where that could lead to no answer. \`lingrank score\` gives scores regardless.`,
  );

/** Where strictness and quality cannot be told apart, and where raters pull in opposite directions. */
export function ratingWarnings(
  { id, human }: GatedLanguage,
  { linked }: Panel,
  isShown: (solution: string) => boolean,
): string[] {
  const [one, other] = linked.flatMap((set) => set.find(isShown) ?? []);
  const [first, ...more] = human!.contradictions;
  return [
    other === undefined
      ? []
      : `${id}: no rater links ${one} and ${other}, so their quality cannot be told from their raters' strictness.`,
    first === undefined
      ? []
      : `${id}: the raters contradict each other. ${first.solution} is better than ${first.rival} for ${listed(first.for, 3)}, and worse for ${listed(first.against, 3)}.` +
        (more.length > 0 ? ` They also split on ${counted(more.length, "other comparison")}.` : ""),
  ].flat();
}

/** What a reader should know before trusting a ranking of translations. */
export function translationWarnings(
  grids: readonly SolutionGrid[],
  languages: readonly GatedLanguage[],
  pairs: readonly GatePair[],
  metrics: readonly UsedMetric[],
  isShown: (solution: string) => boolean,
): string[] {
  const shown = languages.flatMap((language) =>
    language.solutions
      .filter(({ solution }) => isShown(solution))
      .map((row) => ({ ...row, language, label: `${row.solution} in ${language.id}` })),
  );
  const compared = shown.filter(({ language }) => language.ranking !== null || hasDifferences(language));
  const gaps = (kind: "missing" | "unscored") =>
    compared.flatMap((row) => (row[kind] > 0 ? `${row.label} (${row[kind]})` : []));
  const absent = (byPeople: boolean) =>
    shown
      .filter(
        ({ solution, language: { ranking, rankedBy } }) =>
          (rankedBy?.kind === "human") === byPeople && ranking?.every((ranked) => ranked.solution !== solution),
      )
      .map(({ label }) => label);
  return [
    ...pairs.flatMap((pair) => otherVersions(pair, metrics)),
    ...about(
      pairs
        .filter(
          ({ name, threshold }) =>
            threshold?.provisional && languages.some((language) => language.pairs[name]!.agreement),
        )
        .map(({ name }) => name),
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
      gaps("missing"),
      (names) =>
        `Missing segments count as worst against the solution that lacks them: ${names}. --shared-segments compares only what all solutions have.`,
    ),
    ...about(
      gaps("unscored"),
      (names) =>
        `Translations without a score are left out of their comparisons: ${names}. \`lingrank score\` adds them.`,
    ),
    ...about(absent(false), (names) => `Not ranked for lack of scores: ${names}. \`lingrank score\` adds them.`),
    ...about(absent(true), (names) => `Not ranked for lack of ratings: ${names}.`),
  ];
}

function otherVersions({ name, threshold }: GatePair, metrics: readonly UsedMetric[]): string[] {
  return (threshold?.metrics ?? []).flatMap((own) => {
    const used = metrics.find(({ id }) => id === own.id);
    if (!used || baseModel(used.model) === baseModel(own.model)) return [];
    return `The ${own.id} scores come from ${used.model}, but the ${name} minimum was derived for ${own.model}. They are taken as they are.`;
  });
}

/** Language models favour their own text. */
export function judgingItself(
  grids: readonly SolutionGrid[],
  metrics: readonly { id: string; model: string }[],
): string[] {
  const model = metrics.find(({ id, model }) => id === JUDGE && model !== JUDGE)?.model ?? "";
  const own = foldName(model.replace(/^openai:(.*\/)?/, ""));
  const isIt = (name: string) => name.includes(own) || (/\d/.test(name) && own.startsWith(name));
  const solutions = [...new Set(grids.flatMap((grid) => grid.solutions))];
  return about(
    solutions.filter((name) => own !== "" && isIt(foldName(name))),
    (names) => `The judge, ${model}, seems to be one of the solutions (${names}), and may favour its own translations.`,
  );
}
