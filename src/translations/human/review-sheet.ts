import { hash } from "node:crypto";
import type { HumanRating, LanguageTable } from "../../formats/translations/types.js";
import type { ReviewSheet } from "../../record/translations.js";
import { SEED, shuffled } from "../../stats/random.js";
import { canonical, type SolutionGrid } from "../input/grid.js";

const MOST_SOLUTIONS = 8;
const SEGMENTS = 25;
/** Solutions that were not on the sheet share a translation with one that was now and then, but not this often. */
const LEAST_COVERAGE = 2 / 3;
const CODE = /^item-[0-9a-f]{12}$/;

/** Names a translation by its contents, so that a sheet hides the solution and can be read back without a key. */
function codeOf({ id, segments, solutions, translations }: LanguageTable, cell: number): string {
  const contents = [id, segments[Math.floor(cell / solutions.length)], canonical(translations![cell]!)];
  return `item-${hash("sha256", JSON.stringify(contents)).slice(0, 12)}`;
}

export const isReviewCode = (solution: string): boolean => CODE.test(solution);

/** A sheet for the first few of `candidates`. Each translation appears once, and their order says nothing. */
export function reviewSheet(grid: SolutionGrid, candidates: readonly number[]): ReviewSheet | null {
  const { id: language, sources, translations, solutions } = grid;
  if (sources === null || translations === null) return null;
  const chosen = candidates.slice(0, MOST_SOLUTIONS);
  const rows: ReviewSheet["rows"] = [];
  let number = 0;
  for (const segment of shuffled(sources.keys(), SEED)) {
    const cells = chosen.map((solution) => segment * solutions.length + solution);
    const texts = new Map(cells.map((cell) => [codeOf(grid, cell), canonical(translations[cell]!)]));
    if (texts.size < 2) continue;
    number++;
    for (const code of [...texts.keys()].sort()) {
      rows.push({
        language,
        segment: number,
        solution: code,
        source: sources[segment]!,
        translation: texts.get(code)!,
      });
    }
    if (number === SEGMENTS) break;
  }
  return rows.length > 0 ? { solutions: chosen.map((solution) => solutions[solution]!).sort(), rows } : null;
}

/** Turns the ratings of a filled sheet into ratings of solutions, and counts those that fit no translation. */
export function decodeReview(
  table: LanguageTable,
  coded: readonly HumanRating[],
): { ratings: HumanRating[]; stale: number } {
  const cellsByCode = new Map(coded.map(({ solution }) => [solution, [] as number[]]));
  for (const cell of table.translations?.keys() ?? []) cellsByCode.get(codeOf(table, cell))?.push(cell);

  const width = table.solutions.length;
  const coverage = table.solutions.map(() => 0);
  for (const cell of [...cellsByCode.values()].flat()) coverage[cell % width]!++;
  const needed = LEAST_COVERAGE * Math.max(...coverage);
  const ratings = coded.flatMap(({ solution: code, rating }) =>
    cellsByCode
      .get(code)!
      .filter((cell) => coverage[cell % width]! >= needed)
      .map((cell) => ({
        language: table.id,
        segment: table.segments[Math.floor(cell / width)]!,
        solution: table.solutions[cell % width]!,
        rating,
      })),
  );
  return { ratings, stale: coded.filter(({ solution }) => cellsByCode.get(solution)!.length === 0).length };
}
