import { type Field, hasScores } from "./field.js";
import type { InputOptions } from "./input.js";
import { describePair, FROZEN_MINIMUMS, type MetricPair, type Minimums } from "./pairs.js";
import { openWorkload, type Workload } from "./workload.js";

export interface PairOptions extends InputOptions {
  /**
   * `quality`, `similarity` (sends the texts to Cohere), `open`, or two metrics joined by "+".
   * Default: the pairs whose scores are in the input, else `quality`.
   */
  pairs?: readonly string[];
}

export interface ChosenPairs {
  workload: Workload;
  pairs: MetricPair[];
  /** Whether scores that the input lacks are to be computed. Not where it was the input that chose the pairs. */
  computes: boolean;
}

/** Reads the input and settles which pairs judge it. `otherMetrics` are imported too, if the input has them. */
export async function choosePairs(
  input: string,
  options: PairOptions,
  calibrated: Minimums,
  otherMetrics: readonly string[] = [],
): Promise<ChosenPairs> {
  const describe = (name: string) => describePair(name, calibrated, options.models);
  const candidates = [...new Set(options.pairs ?? [...FROZEN_MINIMUMS.keys(), ...calibrated.keys()])].map(describe);
  const ids = candidates.flatMap(({ metrics }) => metrics.map(({ id }) => id));
  const workload = await openWorkload(input, [...new Set([...ids, ...otherMetrics])], options);
  if (options.pairs) return { workload, pairs: candidates, computes: true };

  const isIn = (field: Field, { metrics }: MetricPair) => metrics.every(({ id }) => hasScores(field, id));
  const imported = candidates.filter((pair) => workload.input.fields.some((field) => isIn(field, pair)));
  if (imported.length > 0) return { workload, pairs: imported, computes: false };
  // A thresholds file says which pairs its user wants, but text goes to a service only when that is asked for by name.
  const local = candidates.filter(({ name, metrics }) => calibrated.has(name) && !metrics.some(({ remote }) => remote));
  return { workload, pairs: local.length > 0 ? local : [describe("quality")], computes: true };
}
