import { mean, variance } from "../../stats/descriptive.js";
import { MISSING, type SolutionGrid, VALID } from "../input/grid.js";

/** Every solution's score on the same segments, as its distance from the segment's mean. */
interface Scoreboard {
  segments: number;
  /** By the solution's index in the grid. A solution whose translations were never scored is absent. */
  columns: Map<number, Float64Array>;
}

/** Standardises each signal (per cell, higher is better) within the language, and averages them. */
export function buildScoreboard(grid: SolutionGrid, signals: readonly Float64Array[]): Scoreboard {
  const { states } = grid;
  const width = grid.solutions.length;
  const scores = combine(signals, states);
  const entrants = grid.solutions.map((_, solution) => solution).filter((s) => wasScored(grid, scores, s));
  let floor = Number.POSITIVE_INFINITY;
  for (let cell = 0; cell < scores.length; cell++) floor = lower(floor, scores[cell]!);
  const columns = entrants.map(() => new Float64Array(grid.segments.length));
  const row = new Float64Array(entrants.length);
  let segments = 0;

  for (let start = 0; start < states.length; start += width) {
    let worst = Number.POSITIVE_INFINITY;
    let answered = 0;
    for (const solution of entrants) {
      const score = scores[start + solution]!;
      const state = states[start + solution];
      if (state === VALID && score < worst) worst = score;
      if (state === VALID ? !Number.isNaN(score) : state !== MISSING) answered++;
    }
    // Counting a segment that most solutions lack would reward the few that were given more to translate.
    if (worst === Number.POSITIVE_INFINITY || answered * 2 < entrants.length) continue;
    for (let place = 0; place < row.length; place++) {
      const cell = start + entrants[place]!;
      row[place] = fairScore(states[cell]!, scores[cell]!, worst, floor);
    }
    const centre = mean(row);
    for (let place = 0; place < row.length; place++) columns[place]![segments] = row[place]! - centre;
    segments++;
  }
  const kept = segments === 0 ? [] : entrants;
  return {
    segments,
    columns: new Map(kept.map((solution, place) => [solution, columns[place]!.subarray(0, segments)])),
  };
}

/**
 * A failed output gets the segment's worst score. A missing one gets the language's worst:
 * anything higher would let a solution gain by withholding its bad segments.
 */
function fairScore(state: number, score: number, segmentWorst: number, languageWorst: number): number {
  if (state === MISSING) return languageWorst;
  if (state === VALID) return Number.isNaN(score) ? languageWorst : score;
  return lower(segmentWorst, score);
}

const lower = (known: number, score: number): number => (Number.isNaN(score) ? known : Math.min(known, score));

function combine(signals: readonly Float64Array[], states: Uint8Array): Float64Array {
  const combined = new Float64Array(states.length);
  const buffer = new Float64Array(states.length);
  for (const signal of signals) {
    let count = 0;
    for (let cell = 0; cell < states.length; cell++) {
      if (states[cell] === VALID && !Number.isNaN(signal[cell])) buffer[count++] = signal[cell]!;
    }
    const valid = buffer.subarray(0, count);
    const centre = mean(valid);
    const scale = (Math.sqrt(variance(valid)) || 1) * signals.length;
    for (let cell = 0; cell < states.length; cell++) combined[cell]! += (signal[cell]! - centre) / scale;
  }
  return combined;
}

/** A solution that only ever failed needs no scores to be ranked. */
function wasScored({ states, solutions }: SolutionGrid, scores: Float64Array, solution: number): boolean {
  let onlyFailed = true;
  for (let cell = solution; cell < states.length; cell += solutions.length) {
    if (states[cell] !== VALID) continue;
    if (!Number.isNaN(scores[cell])) return true;
    onlyFailed = false;
  }
  return onlyFailed;
}

/** Each solution's mean score, best first. */
export function solutionMeans({ columns }: Scoreboard): { solution: number; score: number }[] {
  return Array.from(columns, ([solution, column]) => ({ solution, score: mean(column) })).sort(
    (a, b) => b.score - a.score,
  );
}

/** The share of the variation within segments that comes from which solution translated them. */
export function fieldSpread({ columns }: Scoreboard): number | null {
  const all = [...columns.values()];
  const between = variance(all.map(mean));
  const share = between / (between + mean(all.map(variance)));
  return Number.isNaN(share) ? null : share;
}
