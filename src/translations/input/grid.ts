import type { LanguageTable } from "../../formats/translations/types.js";
import { type Clusters, clustersOf } from "../../stats/clusters.js";
import { wordsToTranslate } from "./names.js";

export const VALID = 0;
export const MISSING = 1;
export const EMPTY = 2;
export const COPIED = 3;

/** One language's translations, with its repeats and failed outputs marked. */
export interface SolutionGrid extends LanguageTable {
  /** Per cell: `VALID`, `MISSING`, `EMPTY` or `COPIED`. */
  states: Uint8Array;
  /** Per cell: the segment's first cell with the same translation. Null without texts. */
  firstCopy: Int32Array | null;
  /** The segments that are no independent evidence of each other. */
  clusters: Clusters;
}

/** What a segment shares its luck with: its document or, failing that, the segments with the same source. */
export const clusterNames = ({ documents, sources, segments }: LanguageTable): readonly string[] =>
  documents ?? sources ?? segments;

export const canonical = (text: string): string => text.normalize("NFC").trim();

export function toGrid(table: LanguageTable): SolutionGrid {
  const { rows, sources, translations, solutions } = table;
  const states = new Uint8Array(rows.length);
  for (let cell = 0; cell < rows.length; cell++) if (rows[cell]! < 0) states[cell] = MISSING;
  const clusters = clustersOf(clusterNames(table));
  if (sources === null || translations === null) return { ...table, states, clusters, firstCopy: null };

  const firstCopy = new Int32Array(rows.length);
  sources.forEach((source, segment) => {
    const seen = new Map<string, number>();
    const original = canonical(source);
    for (let cell = segment * solutions.length; cell < (segment + 1) * solutions.length; cell++) {
      firstCopy[cell] = cell;
      if (states[cell] === MISSING) continue;
      const text = canonical(translations[cell]!);
      if (seen.has(text)) firstCopy[cell] = seen.get(text)!;
      else seen.set(text, cell);
      if (text === "") states[cell] = EMPTY;
      else if (text === original) states[cell] = COPIED;
    }
  });
  const grid = { ...table, states, clusters, firstCopy };
  excuseRightCopies(grid);
  for (const scores of grid.scores.values()) unifyRepeats(scores, firstCopy);
  return grid;
}

/** Leaves out each solution that repeats an earlier one throughout. Without texts, all are taken to differ. */
export function distinctSolutions({ firstCopy, solutions: { length: count } }: SolutionGrid): number[] {
  const alike = (a: number, b: number) => {
    if (firstCopy === null) return false;
    for (let start = 0; start < firstCopy.length; start += count) {
      if (firstCopy[start + a] !== firstCopy[start + b]) return false;
    }
    return true;
  };
  const distinct: number[] = [];
  for (let solution = 0; solution < count; solution++) {
    if (!distinct.some((earlier) => alike(earlier, solution))) distinct.push(solution);
  }
  return distinct;
}

/** Where the solutions are evenly split, a copy of this many words is a failure. */
const SENTENCE = 4;
/** A solution that leaves most of this many segments unchanged is not translating. */
const FEWEST_FOR_HABIT = 10;

/** A copy of the source is no failure where most solutions leave it, or where it may be a name or a loanword. */
function excuseRightCopies(grid: SolutionGrid): void {
  const { states, solutions, sources } = grid;
  if (!states.includes(COPIED)) return;
  // Duplicates must not sway a vote.
  const voters = distinctSolutions(grid);
  const segments = sources!.map((source, segment) => {
    const row = states.subarray(segment * solutions.length, (segment + 1) * solutions.length);
    const votes = (state: number) => voters.filter((solution) => row[solution] === state).length;
    return { source, row, majority: votes(VALID) > 0 ? votes(VALID) - votes(COPIED) : -1 };
  });
  const changed = segments.filter(({ majority }) => majority >= 0);
  const isHabit = solutions.map((_, solution) => {
    const copies = changed.filter(({ row }) => row[solution] === COPIED).length;
    return changed.length >= FEWEST_FOR_HABIT && copies * 2 > changed.length;
  });
  for (const { source, row, majority } of segments.filter(({ row }) => row.includes(COPIED))) {
    const isFailure = majority >= 0 && wordsToTranslate(source) >= (majority > 0 ? 2 : SENTENCE);
    row.set(
      row.map((state, solution) =>
        state !== COPIED || isFailure || (majority >= 0 && isHabit[solution]) ? state : VALID,
      ),
    );
  }
}

/** Imported scores of one text can differ in their last digits. The first solution by name stands for all. */
function unifyRepeats(scores: Float64Array, firstCopy: Int32Array): void {
  const standing = new Float64Array(scores.length).fill(Number.NaN);
  for (let cell = 0; cell < scores.length; cell++) {
    if (Number.isNaN(scores[cell])) continue;
    const first = firstCopy[cell]!;
    if (Number.isNaN(standing[first])) standing[first] = scores[cell]!;
    scores[cell] = standing[first]!;
  }
}

export function hasScores(table: LanguageTable, metric: string): boolean {
  return table.scores.get(metric)?.some((score) => !Number.isNaN(score)) ?? false;
}

/** A metric's scores, turned so that higher is better. */
export function oriented(grid: SolutionGrid, metric: { id: string; higherIsBetter: boolean }): Float64Array {
  const scores = grid.scores.get(metric.id)!;
  return metric.higherIsBetter ? scores : scores.map((score) => -score);
}
