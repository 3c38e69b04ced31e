import { LingrankError } from "../../errors.js";
import { baseModel, describeMetric, type MetricModels, type MetricSpec } from "../../metrics/registry.js";
import type { Minimum, ThresholdsRecord } from "../../record/thresholds.js";
import { loadRun } from "../../runs/load.js";
import { hasScores, type SolutionGrid } from "../input/grid.js";
import type { InputOptions } from "../input/read.js";
import { openScoredInput, type ScoredInput } from "../input/scored-input.js";

export interface MetricPair {
  name: string;
  kind: "quality" | "embedding";
  metrics: readonly [MetricSpec, MetricSpec];
}

export interface GatePair extends MetricPair {
  threshold: Minimum;
}

export type Minimums = ReadonlyMap<string, Minimum>;

function frozen(first: string, second: string, minimum: number, provisional = false): Minimum {
  const named = (id: string) => ({ id, model: describeMetric(id).model });
  return { metrics: [named(first), named(second)], minimum, provisional };
}

/** In order of preference for the ranking. docs/translations-method.md says where each minimum comes from. */
export const FROZEN_MINIMUMS: Minimums = new Map([
  ["quality", frozen("comet-kiwi", "metricx", 0.534)],
  ["similarity", frozen("labse", "cohere", 0.461)],
  ["open", frozen("labse", "minilm", 0.301, true)],
]);

/** The minimums in what `calibrate` returned, or in a file or folder of it. */
export async function readMinimums(thresholds: string | ThresholdsRecord | undefined): Promise<Minimums> {
  const record = typeof thresholds === "string" ? await loadRun(thresholds, ["thresholds"]) : thresholds;
  return new Map(Object.entries(record?.pairs ?? {}));
}

/** A pair by its name, or two metrics joined by "+". */
export function describePair(name: string, calibrated: Minimums, models: MetricModels = {}): MetricPair {
  const known = calibrated.get(name) ?? FROZEN_MINIMUMS.get(name);
  const ids = known?.metrics.map(({ id }) => id) ?? name.split("+");
  if (ids.length !== 2 || ids[0] === ids[1] || ids.includes("")) {
    const names = [...new Set([...FROZEN_MINIMUMS.keys(), ...calibrated.keys()])].join(", ");
    throw new LingrankError(
      "bad-option",
      `There is no pair "${name}". Name one of ${names}, or join two different metrics with "+".`,
    );
  }
  const metrics = [describeMetric(ids[0]!, models), describeMetric(ids[1]!, models)] as const;
  return { name, kind: metrics.some(({ kind }) => kind === "embedding") ? "embedding" : "quality", metrics };
}

/** Joins a pair to its minimum, which is refused for models other than those it was derived with. */
export function withMinimum(pair: MetricPair, calibrated: Minimums, isComputed: (id: string) => boolean): GatePair {
  const threshold = calibrated.get(pair.name) ?? FROZEN_MINIMUMS.get(pair.name);
  const remedy = `Derive one with \`lingrank calibrate --pairs ${pair.name}\` and pass the file as --thresholds`;
  if (!threshold) throw new LingrankError("bad-option", `The pair ${pair.name} has no minimum agreement. ${remedy}.`);
  pair.metrics.forEach(({ id, model }, side) => {
    const own = threshold.metrics[side]!.model;
    const isDeclared = model !== describeMetric(id).model;
    if (baseModel(model) === baseModel(own) || !(isDeclared || isComputed(id))) return;
    throw new LingrankError(
      "bad-option",
      `The minimum of the ${pair.name} pair belongs to ${own}, not to ${model}. ${remedy}, with the same --models both times.`,
    );
  });
  return { ...pair, threshold };
}

export interface PairOptions extends InputOptions {
  /**
   * `quality`, `similarity` (sends the texts to Cohere), `open`, or two metrics joined by "+".
   * Default: the pairs whose scores are in the input, else `quality`.
   */
  pairs?: readonly string[];
}

export interface ChosenPairs {
  scored: ScoredInput;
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
  const scored = await openScoredInput(input, [...new Set([...ids, ...otherMetrics])], options);
  if (options.pairs) return { scored, pairs: candidates, computes: true };

  const isIn = (grid: SolutionGrid, { metrics }: MetricPair) => metrics.every(({ id }) => hasScores(grid, id));
  const imported = candidates.filter((pair) => scored.input.grids.some((grid) => isIn(grid, pair)));
  if (imported.length > 0) return { scored, pairs: imported, computes: false };
  // A thresholds file says which pairs its user wants, but text goes to a service only when that is asked for by name.
  const local = candidates.filter(({ name, metrics }) => calibrated.has(name) && !metrics.some(({ remote }) => remote));
  return { scored, pairs: local.length > 0 ? local : [describe("quality")], computes: true };
}
