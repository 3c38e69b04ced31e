import { describeLanguage } from "../../catalog/describe.js";
import { matchLanguage } from "../../catalog/find.js";
import { LingrankError } from "../../errors.js";
import { quotedList } from "../../formats/input.js";
import { isReviewCode, type RatingOptions } from "../../formats/translations/rating-tables.js";
import { readHumanRatings } from "../../formats/translations/ratings.js";
import type { HumanRating, LanguageTable } from "../../formats/translations/types.js";
import { counted, listed } from "../../present/format.js";
import { groupBy } from "../../stats/descriptive.js";
import type { TranslationInput } from "../input/read.js";
import { type Panel, panelOf } from "./panel.js";
import { decodeSheets } from "./review-sheet.js";

const isRated = ({ rating }: HumanRating) => !Number.isNaN(rating);

/** Reads ratings and filled review sheets, and gives each language of the input its own. Warnings name all that is left. */
export async function readPanels(
  paths: readonly string[],
  input: TranslationInput,
  options: RatingOptions,
): Promise<Map<string, Panel>> {
  const { grids, whole, warnings } = input;
  const { files, skipped } = await readHumanRatings(paths, options);
  const labels = [...new Set(files.flatMap((file) => file.filter(isRated).map(({ language }) => language)))];
  const unused = new Set(labels);
  const panels = new Map<string, Panel>();
  const notes: string[] = [];
  for (const { id, solutions } of grids) {
    const own = labelsOf(id, labels, [...whole.keys()]);
    if (own.length === 0) continue;
    for (const label of own) unused.delete(label);
    const table = whole.get(id)!;
    const parts = files
      .map((file) => file.filter(({ language }) => own.includes(language)))
      .filter((part) => part.some(isRated));
    const { ratings, rounds } = resolveNames(parts, table, notes);
    const panel = panelOf(
      ratings.filter(({ solution }) => solutions.includes(solution)),
      table,
      rounds,
    );
    if (panel) panels.set(id, panel);
    else notes.push(`${id}: the ratings cover fewer than two of the solutions, and are left out.`);
  }
  if (unused.size > 0)
    notes.push(`Ratings in ${quotedList([...unused])} match no language of this run, and are left out.`);
  if (skipped.length > 0) notes.push(`Not read, for being no table of solutions and ratings: ${listed(skipped)}.`);
  if (paths.length > 0 && panels.size === 0) {
    const problem = labels.length === 0 ? "no rating is filled in" : "no ratings can be used";
    throw new LingrankError("bad-input", [`${paths.join(", ")}: ${problem}.`, ...notes].join(" "));
  }
  warnings.push(...notes);
  return panels;
}

/** The closest label, in all its spellings. One that is another language's own is never taken. */
function labelsOf(id: string, labels: readonly string[], ids: readonly string[]): string[] {
  const free = labels.filter((label) => label === id || (!ids.includes(label) && matchLanguage(label, ids) === id));
  const spellings = [...groupBy(free, (label) => describeLanguage(label).name).values()];
  const closest = free.includes(id)
    ? id
    : matchLanguage(
        id,
        spellings.map(([label]) => label!),
      );
  return spellings.find((alike) => alike.includes(closest!)) ?? [];
}

function resolveNames(files: readonly HumanRating[][], table: LanguageTable, notes: string[]) {
  const { id, solutions } = table;
  const named = files.flat().filter(({ solution }) => !isReviewCode(solution));
  const strangers = new Set(named.map(({ solution }) => solution).filter((name) => !solutions.includes(name)));
  if (strangers.size > 0) notes.push(`${id}: ratings of ${listed([...strangers])} match no solution and are left out.`);
  const known = new Set<string | null>([null, ...table.segments]);
  const strays = [
    ...new Set(
      named.filter(({ segment, document }) => !document && !known.has(segment)).map(({ segment }) => segment!),
    ),
  ];
  if (strays.length > 0) {
    notes.push(
      `${id}: the rated segments ${quotedList(strays.slice(0, 3))}${strays.length > 3 ? " and others" : ""} match no segment id. Each counts as a segment of its own.`,
    );
  }
  const sheets = files
    .map((file) => file.filter(({ solution }) => isReviewCode(solution)))
    .filter(({ length }) => length > 0);
  const { ratings, stale, rounds } = decodeSheets(table, sheets);
  if (stale > 0) {
    notes.push(
      `${id}: ${counted(stale, "rating")} left out, because the translations have changed since the review sheet was made.`,
    );
  }
  return { ratings: [...named, ...ratings], rounds };
}
