// Observations that come in clusters, as segments do in documents, and are alike within each.

import { type Estimate, errorInterval } from "./intervals.js";
import { LEVEL, MIN_OBSERVATIONS } from "./samples.js";
import { signFlipP } from "./sign-flip.js";
import { type Comparison, SIGNIFICANCE_LEVEL, tTest } from "./significance.js";

export interface Clusters {
  /** Per observation, a number below `count`. */
  of: Int32Array;
  count: number;
}

/** With fewer, nothing could be shown, so the observations count one by one. */
export const FEWEST_CLUSTERS = 5;

/** Equal names make a cluster, and an observation without a name makes its own. */
export function clustersOf(names: readonly string[]): Clusters {
  const numbers = new Map<string | number, number>();
  const of = Int32Array.from(names, (name, index) => {
    if (!numbers.has(name || index)) numbers.set(name || index, numbers.size);
    return numbers.get(name || index)!;
  });
  return { of, count: numbers.size };
}

interface ClusteredMean {
  value: number;
  error: number;
  degrees: number;
  observations: number;
  /** The observations that are not 0. */
  nonzero: number;
  clusters: number;
}

/** Each cluster's sum and size in the latest mean. Shared by all calls, of which a wide field makes a million. */
let scratch = new Float64Array();

/**
 * The mean of `values` less `others`, where neither is NaN. Its error comes from a jackknife that leaves out one
 * cluster at a time, and has fewer degrees of freedom where their sizes differ. Clusters of one give Student's t.
 */
export function clusteredMean(values: Float64Array, { of, count }: Clusters, others?: Float64Array): ClusteredMean {
  if (scratch.length < 2 * count) scratch = new Float64Array(2 * count);
  const totals = scratch.fill(0, 0, 2 * count);
  let observations = 0;
  let nonzero = 0;
  let sum = 0;
  for (let i = 0; i < values.length; i++) {
    const value = others ? values[i]! - others[i]! : values[i]!;
    if (Number.isNaN(value)) continue;
    totals[2 * of[i]!]! += value;
    totals[2 * of[i]! + 1]!++;
    observations++;
    if (value !== 0) nonzero++;
    sum += value;
  }
  const value = sum / observations;
  let clusters = 0;
  let squaredSizes = 0;
  let shifts = 0;
  let squaredShifts = 0;
  for (let cluster = 0; cluster < count; cluster++) {
    const size = totals[2 * cluster + 1]!;
    if (size === 0) continue;
    const shift = (size * value - totals[2 * cluster]!) / (observations - size);
    clusters++;
    squaredSizes += size * size;
    shifts += shift;
    squaredShifts += shift * shift;
  }
  if (clusters < FEWEST_CLUSTERS && clusters < observations) {
    return clusteredMean(values, { of: of.map((_, index) => index), count: of.length }, others);
  }
  const error = Math.sqrt(((clusters - 1) / clusters) * Math.max(0, squaredShifts - shifts ** 2 / clusters));
  return { value, error, degrees: Math.max(1, observations ** 2 / squaredSizes - 1), observations, nonzero, clusters };
}

/** Null without observations, and without an interval for too few. */
export function clusteredEstimate(values: Float64Array, clusters: Clusters, others?: Float64Array): Estimate | null {
  const { value, error, degrees, observations } = clusteredMean(values, clusters, others);
  return observations === 0 ? null : errorInterval(value, error, observations < MIN_OBSERVATIONS ? 0 : degrees, LEVEL);
}

/** Smaller p-values survive any correction. */
const SETTLED = 1e-6;
/** Flipping signs pays for being a second try. At full weight, equal solutions would differ 7% of the time. */
const SECOND_CHANCE = 3;

/**
 * Whether `a` and `b` differ, by the t-test or by flipping the signs of whole clusters. One long document that a
 * solution fails utterly blinds the first, and the second needs many clusters to give a small p-value. One that
 * is under `enough` is not lowered further.
 */
export function clusteredTest(a: Float64Array, clusters: Clusters, b: Float64Array, enough = SETTLED): Comparison {
  const { value, error, degrees, nonzero, observations, clusters: count } = clusteredMean(a, clusters, b);
  // Five differences can all fall one way by chance, however large they are.
  const test = tTest(value, error, nonzero < MIN_OBSERVATIONS ? 0 : degrees);
  if (count === observations || test.p <= enough || test.p === 1) return test;
  const sums: number[] = [];
  for (let cluster = 0; cluster < clusters.count; cluster++) sums.push(scratch[2 * cluster]!);
  return { difference: value, p: Math.min(test.p, SECOND_CHANCE * signFlipP(sums)) };
}

/** The mean of `a` less `b`, with the interval of the differences that `clusteredTest` does not reject. */
export function clusteredDifference(a: Float64Array, clusters: Clusters, b: Float64Array): Estimate | null {
  const estimate = clusteredEstimate(a, clusters, b);
  if (estimate?.low == null || estimate.high === null) return estimate;
  const [low, high] = [estimate.low, estimate.high].map((end) => {
    let [inside, outside] = [estimate.value, end];
    for (let step = 0; step < 30; step++) {
      const middle = (inside + outside) / 2;
      const shifted = b.map((value) => value + middle);
      if (clusteredTest(a, clusters, shifted, SIGNIFICANCE_LEVEL).p <= SIGNIFICANCE_LEVEL) outside = middle;
      else inside = middle;
    }
    return outside;
  });
  return { ...estimate, low: low!, high: high! };
}

const FIT_ROUNDS = 500;

/**
 * Fits each value as a sum of effects, one for its cluster in each factor, and takes out those of `removed`. The mean
 * and the gaps stay. So being measured on easy segments, or by a lenient rater, is no advantage.
 */
export function withoutEffects(values: Float64Array, kept: Clusters, removed: readonly Clusters[]): Float64Array {
  const [residuals, result] = [values.slice(), values.slice()];
  for (let round = 0, largest = 1; round < FIT_ROUNDS && largest > 1e-10; round++) {
    largest = 0;
    for (const factor of [kept, ...removed]) {
      const { of, count } = factor;
      const [sums, sizes] = [new Float64Array(count), new Float64Array(count)];
      for (let i = 0; i < values.length; i++) {
        if (Number.isNaN(values[i])) continue;
        sums[of[i]!]! += residuals[i]!;
        sizes[of[i]!]!++;
      }
      const effects = sums.map((sum, cluster) => sum / (sizes[cluster] || 1));
      for (let i = 0; i < values.length; i++) residuals[i]! -= effects[of[i]!]!;
      if (factor !== kept) for (let i = 0; i < values.length; i++) result[i]! -= effects[of[i]!]!;
      for (const effect of effects) largest = Math.max(largest, Math.abs(effect));
    }
  }
  return result;
}
