import { z } from "zod";
import { LingrankError } from "../../errors.js";
import type { TranslationSource } from "../../formats/translations/types.js";
import { baseModel, describeMetric, JUDGE, kindByName, type MetricSpec } from "../../metrics/registry.js";
import { listOption } from "../../options.js";
import { METRIC_KINDS, type MetricKind } from "../../record/score.js";
import type { Minimum, ThresholdsRecord } from "../../record/thresholds.js";
import { loadRun } from "../../runs/load.js";
import { hasScores, type SolutionGrid } from "../input/grid.js";
import type { InputOptions, ReadOptions } from "../input/read.js";
import { openScoredInput, type ScoredInput } from "../input/scored-input.js";

export interface MetricPair {
  name: string;
  kind: MetricKind;
  metrics: readonly [MetricSpec, MetricSpec];
}

export interface GatePair extends MetricPair {
  /** Null for a pair of quality metrics that has none. It can confirm differences, but qualify no language. */
  threshold: Minimum | null;
}

type Minimums = ReadonlyMap<string, Minimum>;

function frozen(first: string, second: string, minimum: number, provisional = false): Minimum {
  const named = (id: string) => ({ id, model: describeMetric(id).model });
  return { metrics: [named(first), named(second)], minimum, provisional };
}

/** In order of preference for the ranking. docs/translations-method.md says where each minimum comes from. */
const FROZEN_MINIMUMS: Minimums = new Map([
  ["quality", frozen("comet-kiwi", "metricx", 0.534)],
  ["similarity", frozen("labse", "cohere", 0.461)],
  ["open", frozen("labse", "minilm", 0.332, true)],
]);

/** Named, but without a minimum until `calibrate` derives one. */
const UNCALIBRATED_PAIRS = new Map([["reference", ["comet", "metricx-ref"]]]);

/** The minimums in what `calibrate` returned, or in a file or folder of it. */
export async function readMinimums(thresholds: string | ThresholdsRecord | undefined): Promise<Minimums> {
  const record = typeof thresholds === "string" ? await loadRun(thresholds, ["thresholds"]) : thresholds;
  return new Map(Object.entries(record?.pairs ?? {}));
}

/** A pair by its name, or two metrics joined by "+". */
export function describePair(name: string, calibrated: Minimums, options: PairOptions = {}): MetricPair {
  const known = calibrated.get(name) ?? FROZEN_MINIMUMS.get(name);
  const ids = known?.metrics.map(({ id }) => id) ?? UNCALIBRATED_PAIRS.get(name) ?? name.split("+");
  if (ids.length !== 2 || ids[0] === ids[1] || ids.includes("")) {
    const names = [...new Set([...FROZEN_MINIMUMS.keys(), ...UNCALIBRATED_PAIRS.keys(), ...calibrated.keys()])].join(
      ", ",
    );
    throw new LingrankError(
      "bad-option",
      `There is no pair "${name}". Name one of ${names}, or join two different metrics with "+".`,
    );
  }
  const side = (index: 0 | 1) => describeWithKind(ids[index]!, calibrated, options);
  const metrics = [side(0), side(1)] as const;
  const kinds = metrics.map(({ kind }) => kind);
  // With no sign of a quality metric, the cautious reading holds: embeddings claim large gaps only.
  return { name, kind: kinds.includes("quality") && !kinds.includes("embedding") ? "quality" : "embedding", metrics };
}

/** Imported scores come without their model, so their kind is the one declared, else the one in the thresholds. */
export function describeWithKind(id: string, calibrated: Minimums, { models, kinds = {} }: PairOptions): MetricSpec {
  const spec = describeMetric(id, models);
  if (spec.load) return spec;
  const stored = [...calibrated.values()].flatMap(({ metrics }) => metrics).find((metric) => metric.id === id);
  const declared = Object.hasOwn(kinds, id) ? kinds[id] : undefined;
  return { ...spec, kind: declared ?? stored?.kind ?? (stored && kindByName(stored.model)) ?? spec.kind };
}

/** Joins a pair to its minimum, which is refused for models other than those it was derived with. */
export function withMinimum(pair: MetricPair, calibrated: Minimums, isComputed: (id: string) => boolean): GatePair {
  const threshold = calibrated.get(pair.name) ?? FROZEN_MINIMUMS.get(pair.name);
  const remedy = `Derive one with \`lingrank calibrate --pairs ${pair.name}\` and pass the file as --thresholds`;
  if (!threshold && pair.kind === "quality") return { ...pair, threshold: null };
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
   * `quality`, `reference`, `similarity` (sends the texts to Cohere), `open`, or two metrics joined by "+".
   * Default: the pairs whose scores are in the input, else `quality`.
   */
  pairs?: readonly string[];
  /** By the id of a column of imported scores, the kind of metric that they come from. */
  kinds?: Readonly<Record<string, MetricKind>>;
}

export const PAIR_OPTIONS = { pairs: listOption, kinds: z.record(z.string(), z.string()) };

interface ChosenPairs {
  scored: ScoredInput;
  pairs: MetricPair[];
  /** Whether scores that the input lacks are to be computed. Not where it was the input that chose the pairs. */
  computes: boolean;
}

/** Reads the input and settles which pairs judge it. `otherMetrics` are imported too, if the input has them. */
export async function choosePairs(
  input: TranslationSource,
  options: PairOptions & ReadOptions,
  calibrated: Minimums,
  otherMetrics: readonly string[] = [],
): Promise<ChosenPairs> {
  const describe = (name: string) => describePair(name, calibrated, options);
  const candidates = [...new Set(options.pairs ?? [...FROZEN_MINIMUMS.keys(), ...calibrated.keys()])].map(describe);
  const ids = candidates.flatMap(({ metrics }) => metrics.map(({ id }) => id));
  checkKinds(options, [...ids, ...otherMetrics]);
  const scored = await openScoredInput(input, [...new Set([...ids, ...otherMetrics])], { ...options, distinct: true });
  const isIn = (grid: SolutionGrid, { metrics }: MetricPair) => metrics.every(({ id }) => hasScores(grid, id));
  const isImported = (pair: MetricPair) => scored.input.grids.some((grid) => isIn(grid, pair));
  const imported = candidates.filter(isImported);
  for (const { name, metrics } of imported.filter(({ metrics }) => metrics.every(({ kind }) => !kind))) {
    scored.input.warnings.push(
      `Nothing says what kind of metrics ${name} are, so they count as embeddings, which claim large gaps only. ` +
        `If they are quality metrics, add --kinds ${metrics.map(({ id }) => `${id}=quality`)}.`,
    );
  }
  if (options.pairs) return { scored, pairs: candidates, computes: true };
  if (imported.length > 0) return { scored, pairs: imported, computes: false };
  // A thresholds file says which pairs its user wants, but text goes to a service only when that is asked for by name.
  const local = candidates.filter(({ name, metrics }) => calibrated.has(name) && !metrics.some(({ remote }) => remote));
  if (local.length > 0) return { scored, pairs: local, computes: true };
  const others = [...UNCALIBRATED_PAIRS.keys(), `metricx+${JUDGE}`].map(describe).filter(isImported);
  return { scored, pairs: others.length > 0 ? others : [describe("quality")], computes: others.length === 0 };
}

function checkKinds({ kinds = {}, models }: PairOptions, ids: readonly string[]): void {
  for (const [id, kind] of Object.entries(kinds)) {
    const spec = describeMetric(id, models);
    const problem =
      (!METRIC_KINDS.includes(kind) && `A metric's kind is ${METRIC_KINDS.join(" or ")}`) ||
      (!ids.includes(id) && `The metrics here are ${[...new Set(ids)].join(", ")}`) ||
      (spec.load && spec.kind !== kind && `Its kind is ${spec.kind}`);
    if (problem) throw new LingrankError("bad-option", `Invalid --kinds ${id}=${kind}. ${problem}.`);
  }
}
