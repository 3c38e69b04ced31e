import { pearson, spearman } from "../../stats/correlation.js";
import { mean } from "../../stats/descriptive.js";
import { type Estimate, tInterval } from "../../stats/intervals.js";
import { type SolutionGrid, VALID } from "../input/grid.js";

const AGREEMENT_LEVEL = 0.9;
export const FEWEST_TRANSLATIONS = 3;
/** Unclamped errors can average 0 or less, which no ratio can be taken over. */
const SMALLEST_ERROR = 0.01;

/** Two metrics' scores per cell, both turned so that higher is better. */
export type ScorePair = readonly [Float64Array, Float64Array];

export interface Agreement {
  /** Null where no segment is usable. */
  estimate: Estimate | null;
  /** The usable segments. */
  segments: { segment: number; correlation: number; cells: number[] }[];
}

/** Mean Spearman correlation within a segment, over the unique translations of `solutions` (default: all). */
export function measureAgreement(grid: SolutionGrid, scores: ScorePair, solutions?: readonly number[]): Agreement {
  const among = solutions ?? grid.solutions.map((_, solution) => solution);
  const segments: Agreement["segments"] = [];
  for (let segment = 0; segment < grid.segments.length; segment++) {
    const cells = uniqueCells(grid, scores, segment, among);
    if (cells.length < FEWEST_TRANSLATIONS) continue;
    const correlation = spearman(scoresAt(scores[0], cells), scoresAt(scores[1], cells));
    if (correlation !== null) segments.push({ segment, correlation, cells });
  }
  const correlations = segments.map(({ correlation }) => correlation);
  return { estimate: segments.length > 0 ? tInterval(correlations, AGREEMENT_LEVEL) : null, segments };
}

export const scoresAt = (scores: Float64Array, cells: readonly number[]): number[] =>
  cells.map((cell) => scores[cell]!);

/** One cell for each valid translation that both metrics scored. Without texts, equal scores mean equal texts. */
function uniqueCells(grid: SolutionGrid, [a, b]: ScorePair, segment: number, among: readonly number[]): number[] {
  const { states, firstCopy } = grid;
  const cells: number[] = [];
  for (const solution of among) {
    const cell = segment * grid.solutions.length + solution;
    const scoreA = a[cell]!;
    const scoreB = b[cell]!;
    if (states[cell] !== VALID || Number.isNaN(scoreA + scoreB)) continue;
    let repeats = false;
    for (let i = 0; i < cells.length && !repeats; i++) {
      const other = cells[i]!;
      repeats = a[other] === scoreA && b[other] === scoreB && firstCopy?.[other] === firstCopy?.[cell];
    }
    if (!repeats) cells.push(cell);
  }
  return cells;
}

/** The mean error on each segment's worst third by `quality`, over the mean error on its best third. */
export function discrimination(agreement: Agreement, quality: Float64Array, errors: Float64Array): number | null {
  let worst = 0;
  let best = 0;
  let count = 0;
  for (const { cells } of agreement.segments) {
    const ascending = cells.toSorted((i, j) => quality[i]! - quality[j]!);
    for (let place = 0; place < Math.floor(cells.length / 3); place++) {
      worst += errors[ascending[place]!]!;
      best += errors[ascending[cells.length - 1 - place]!]!;
      count++;
    }
  }
  return count === 0 ? null : worst / count / Math.max(best / count, SMALLEST_ERROR);
}

/** Pearson's correlation over each solution's segments. Any two real metrics find the same segments hard. */
export function segmentCorrelation({ solutions, segments }: SolutionGrid, scores: ScorePair): number | null {
  const columns = solutions.map((_, solution) =>
    segments
      .map((_, segment) => segment * solutions.length + solution)
      .filter((cell) => !Number.isNaN(scores[0][cell]! + scores[1][cell]!)),
  );
  const [a, b] = scores.map((side) =>
    columns.flatMap((cells) => {
      const centre = mean(scoresAt(side, cells));
      return cells.map((cell) => side[cell]! - centre);
    }),
  );
  return pearson(a!, b!);
}
