import { hash } from "node:crypto";
import type { HumanRating, LanguageTable } from "../../formats/translations/types.js";
import type { HumanCheck, ReviewSheet } from "../../record/translations.js";
import { clusteredMean } from "../../stats/clusters.js";
import { NEARLY_NORMAL } from "../../stats/intervals.js";
import { SEED, shuffled } from "../../stats/random.js";
import { MIN_OBSERVATIONS } from "../../stats/samples.js";
import { SIGNIFICANCE_LEVEL } from "../../stats/significance.js";
import { tCritical } from "../../stats/student.js";
import { canonical, MISSING, type SolutionGrid } from "../input/grid.js";
import type { Ranking } from "../ranking/rank.js";
import type { Panel } from "./panel.js";

const MOST_SOLUTIONS = 8;
const USUAL_SIZE = 25;
/** Solutions that were not on the sheet share a translation with one that was now and then, but not this often. */
const LEAST_COVERAGE = 2 / 3;

/** Names a translation by its contents, so that a sheet hides the solution and can be read back without a key. */
function codeOf({ id, segments, solutions, translations }: LanguageTable, cell: number, round = 1): string {
  const contents = [id, segments[Math.floor(cell / solutions.length)], canonical(translations![cell]!)];
  return `item${round > 1 ? round : ""}-${hash("sha256", JSON.stringify(contents)).slice(0, 12)}`;
}

/**
 * A sheet for the first few of `candidates`, on `size` segments that the panel has not rated. Each translation appears
 * once, and their order says nothing.
 */
export function reviewSheet(
  grid: SolutionGrid,
  candidates: readonly string[],
  panel?: Panel,
  size = USUAL_SIZE,
): ReviewSheet | null {
  const { id: language, segments, sources, translations, solutions, states } = grid;
  if (sources === null || translations === null || size === 0) return null;
  const round = (panel?.rounds ?? 0) + 1;
  const chosen = candidates.slice(0, MOST_SOLUTIONS).sort();
  const rows: ReviewSheet["rows"] = [];
  let number = 0;
  for (const segment of shuffled(sources.keys(), SEED)) {
    if (panel?.rated.has(segments[segment]!)) continue;
    const cells = chosen
      .map((name) => segment * solutions.length + solutions.indexOf(name))
      .filter((cell) => states[cell] !== MISSING);
    const texts = new Map(cells.map((cell) => [codeOf(grid, cell, round), canonical(translations[cell]!)]));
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
    if (number === size) break;
  }
  return rows.length > 0 ? { round, solutions: chosen, rows } : null;
}

/** The normal quantile for a power of 80%. */
const POWER = 0.842;
/** No round is sized for a gap under this share of the differences' deviation: there would be no end to it. */
const SMALLEST_GAP = 0.25;
const SMALLEST_ROUND = 10;

/** What it takes for the first of `contenders` to beat the others, if the gaps seen so far are real. Null where too little is rated to tell. */
export function ratingsNeeded(
  { board, rounds }: Panel,
  ranking: Ranking,
  contenders: readonly string[],
): HumanCheck["needed"] {
  const [first, ...others] = contenders.flatMap((name) => board.entries.get(name)?.own ?? []);
  const open = (ranking.solutions.length * (ranking.solutions.length - 1)) / 2 - ranking.beats.length;
  const rivals = others
    .map((other) => clusteredMean(first!, board.clusters, other))
    .filter(({ nonzero, error }) => nonzero >= MIN_OBSERVATIONS && error > 0)
    .map(({ value, error, observations }) => {
      const deviation = error * Math.sqrt(observations);
      const gap = Math.max(Math.abs(value), SMALLEST_GAP * deviation);
      const reach = tCritical(1 - SIGNIFICANCE_LEVEL / open / (rounds + 1), NEARLY_NORMAL) + POWER;
      const more = Math.ceil(((reach * deviation) / gap) ** 2) - observations;
      if (more <= 0 && gap > Math.abs(value)) return { gap: Math.abs(value) + 2 * error, segments: 0 };
      return { gap, segments: Math.max(SMALLEST_ROUND, more) };
    });
  const [hardest] = rivals.sort((a, b) => b.segments - a.segments || b.gap - a.gap);
  return hardest ? { ...hardest, ratings: hardest.segments * Math.min(MOST_SOLUTIONS, contenders.length) } : null;
}

/** Turns the rows of filled sheets into ratings of solutions, and counts the ratings that fit no translation. */
export function decodeSheets(table: LanguageTable, sheets: readonly HumanRating[][]) {
  const plainCode = ({ solution }: HumanRating) => solution.replace(/^item\d*/, "item");
  const cellsByCode = new Map(sheets.flat().map((row) => [plainCode(row), [] as number[]]));
  for (const cell of sheets.length > 0 ? (table.translations?.keys() ?? []) : [])
    cellsByCode.get(codeOf(table, cell))?.push(cell);
  const cellsOf = (row: HumanRating) => cellsByCode.get(plainCode(row))!;
  const rated = (sheet: readonly HumanRating[]) => sheet.filter(({ rating }) => !Number.isNaN(rating));
  const width = table.solutions.length;
  const ratings = sheets.flatMap((sheet) => {
    const onSheet = solutionsOn([...new Set(sheet.map(cellsOf))], width);
    return rated(sheet).flatMap((row) =>
      cellsOf(row)
        .filter((cell) => onSheet[cell % width])
        .map((cell) => ({
          ...row,
          segment: table.segments[Math.floor(cell / width)]!,
          solution: table.solutions[cell % width]!,
        })),
    );
  });
  const roundOf = ({ solution }: HumanRating) =>
    Number.parseInt(solution.slice("item".length).split("-")[0] || "1", 10);
  const rounds = rated(sheets.flat()).reduce((latest, row) => Math.max(latest, roundOf(row)), 1);
  return { ratings, rounds, stale: rated(sheets.flat()).filter((row) => cellsOf(row).length === 0).length };
}

/** Per solution, whether a sheet was made for it: one of the rows is its alone, or it has a row in most segments. */
function solutionsOn(rows: readonly number[][], width: number): boolean[] {
  const coverage = new Array<number>(width).fill(0);
  for (const cell of rows.flat()) coverage[cell % width]!++;
  const needed = LEAST_COVERAGE * Math.max(...coverage);
  const alone = new Set(rows.filter(({ length }) => length === 1).map(([cell]) => cell! % width));
  return coverage.map((count, solution) => alone.has(solution) || count >= needed);
}
