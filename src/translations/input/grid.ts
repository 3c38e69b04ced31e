import type { LanguageTable } from "../../formats/translations/types.js";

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
}

export const canonical = (text: string): string => text.normalize("NFC").trim();

export function toGrid(table: LanguageTable): SolutionGrid {
  const { rows, sources, translations, solutions } = table;
  const states = new Uint8Array(rows.length);
  for (let cell = 0; cell < rows.length; cell++) if (rows[cell]! < 0) states[cell] = MISSING;
  if (sources === null || translations === null) return { ...table, states, firstCopy: null };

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
  const grid = { ...table, states, firstCopy };
  excuseUntranslatable(grid, distinctSolutions(firstCopy, solutions.length));
  for (const scores of grid.scores.values()) unifyRepeats(scores, firstCopy);
  return grid;
}

/** Leaves out each solution that repeats an earlier one throughout, so that duplicates cannot sway a vote. */
function distinctSolutions(firstCopy: Int32Array, count: number): number[] {
  const alike = (a: number, b: number) => {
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

/** A copy of the source is no failure unless most solutions changed it: it may be a name or a link. */
function excuseUntranslatable({ states, solutions }: SolutionGrid, voters: readonly number[]): void {
  for (let start = 0; start < states.length; start += solutions.length) {
    const row = states.subarray(start, start + solutions.length);
    const votes = (state: number) => voters.filter((solution) => row[solution] === state).length;
    if (row.includes(COPIED) && votes(VALID) <= votes(COPIED)) {
      row.set(row.map((state) => (state === COPIED ? VALID : state)));
    }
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
