import { type Clusters, withoutEffects } from "../../stats/clusters.js";
import { mean, variance, withoutGaps } from "../../stats/descriptive.js";
import { MISSING, type SolutionGrid, VALID } from "../input/grid.js";

/** One solution's score on each segment. NaN where it has none. */
export interface Entry {
  own: Float64Array;
  /** With the worst score of all for each row that it lacks. The very same array where it lacks none. */
  filled: Float64Array;
}

/** What one metric, a mean of metrics, or people make of the solutions. Higher is better. */
export interface Scoreboard {
  /** How many segments count. */
  segments: number;
  clusters: Clusters;
  /** By name. A solution whose translations were never scored is absent. */
  entries: Map<string, Entry>;
}

/** A failed output is at least this many standard deviations below its segment's mean, or it would tie a lone rival. */
const FAILURE = 1;

/** Standardises each signal (per cell, higher is better) within the language, and averages them. */
export function buildScoreboard(grid: SolutionGrid, signals: readonly Float64Array[]): Scoreboard {
  const { states, solutions, clusters } = grid;
  const scores = combine(signals, states);
  const entrants = solutions.map((_, solution) => solution).filter((s) => wasScored(grid, scores, s));
  const columns = entrants.map(() => new Float64Array(grid.segments.length).fill(Number.NaN));
  const gaps = entrants.map(() => [] as number[]);
  let floor = Number.POSITIVE_INFINITY;
  let segments = 0;

  for (let segment = 0, start = 0; start < states.length; segment++, start += solutions.length) {
    let [worst, sum, valid, present] = [Number.POSITIVE_INFINITY, 0, 0, 0];
    for (const solution of entrants) {
      const score = scores[start + solution]!;
      if (states[start + solution] !== MISSING) present++;
      if (states[start + solution] !== VALID || Number.isNaN(score)) continue;
      worst = Math.min(worst, score);
      sum += score;
      valid++;
    }
    // Counting a segment that most of its rivals lack too would let a solution that was given more stay unbeaten.
    if (valid === 0 || present * 2 < entrants.length - 1) continue;
    const failure = Math.min(worst, sum / valid - FAILURE);
    floor = Math.min(floor, failure);
    for (let place = 0; place < entrants.length; place++) {
      const [state, score] = [states[start + entrants[place]!], scores[start + entrants[place]!]!];
      if (state === MISSING) gaps[place]!.push(segment);
      else columns[place]![segment] = state === VALID || score < failure ? score : failure;
      if (score < floor) floor = score;
    }
    segments++;
  }
  const kept = segments === 0 ? [] : entrants;
  const entries = kept.map(
    (solution, place) => [solutions[solution]!, entryOf(columns[place]!, gaps[place]!, floor)] as const,
  );
  return { segments, clusters, entries: new Map(entries) };
}

/** Anything above `floor` in the `gaps` would let a solution gain by withholding its bad segments. */
export function entryOf(own: Float64Array, gaps: readonly number[], floor: number): Entry {
  const filled = gaps.length > 0 ? own.slice() : own;
  for (const segment of gaps) filled[segment] = floor;
  return { own, filled };
}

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

/** Per solution and segment, the distance from the average solution, with lacking rows counted as worst. */
export function distances({
  entries,
  clusters: {
    of: { length },
  },
}: Scoreboard): Map<string, Float64Array> {
  const values = new Float64Array(entries.size * length);
  const [solutions, segments] = [new Int32Array(values.length), new Int32Array(values.length)];
  const numbered = new Int32Array(length).map((_, segment) => segment);
  [...entries.values()].forEach(({ filled }, place) => {
    values.set(filled, place * length);
    solutions.fill(place, place * length, (place + 1) * length);
    segments.set(numbered, place * length);
  });
  const fitted = withoutEffects(values, { of: solutions, count: entries.size }, [{ of: segments, count: length }]);
  const columns = Array.from(
    entries.keys(),
    (name, place) => [name, fitted.subarray(place * length, (place + 1) * length)] as const,
  );
  const average = mean(columns.map(([, column]) => mean(withoutGaps(column))));
  for (let cell = 0; cell < fitted.length; cell++) fitted[cell]! -= average;
  return new Map(columns);
}

/** Best first. */
export function solutionMeans(columns: ReadonlyMap<string, Float64Array>): Map<string, number> {
  const means = Array.from(columns, ([name, column]) => [name, mean(withoutGaps(column))] as const);
  return new Map(means.sort((a, b) => b[1] - a[1]));
}

/** The share of the variation within segments that comes from which solution translated them. */
export function fieldSpread(columns: ReadonlyMap<string, Float64Array>): number | null {
  const all = Array.from(columns.values(), withoutGaps);
  const between = variance(all.map(mean));
  const share = between / (between + mean(all.map(variance)));
  return Number.isNaN(share) ? null : share;
}
