import { badInput, quoted, quotedList } from "../input.js";
import { COLUMN_NAMES, RATING_COLUMN_NAMES } from "../table/column-names.js";
import { foldName } from "../table/sheet.js";
import type { TranslationInputOptions } from "./types.js";

/** Per usual metric, the folded names that may hold it, the versions that the frozen minimums were made for first. */
const USUAL_METRICS = new Map([
  ["labse", [/^labse$/, /^labse/]],
  ["cohere", [/^cohere$/, /^cohere(?!nc)/]],
  ["comet-kiwi", [/cometkiwi(23)?(da)?xl$/, /^cometkiwi$/, /^(unbabel)?(wmt\d\d)?cometkiwi|^kiwi$/]],
  ["metricx", [/^metricx$/, /metricx24(hybrid)?qe/, /metricx24/, /metricx.*qe/, /^(google)?metricx/]],
]);

/** The same for those that need a reference. An input may have these for several, so they are sought only on request. */
const REFERENCE_METRICS = new Map([
  ["comet", [/^comet$/, /^(unbabel)?(wmt22)?comet(22)?(da)?(ref[a-z]?)?$/]],
  [
    "metricx-ref",
    [/^metricxref$/, /metricx24hybrid(xl)?ref[a-z]?$/, /metricx24.*ref[a-z]?$/, /metricx(?!.*qe).*ref[a-z]?$/],
  ],
  ["chrf", [/^chrf2?$/, /^chrf2?ref[a-z]?$/]],
]);

export const asksForReferenceScores = ({ metrics = [] }: TranslationInputOptions): boolean =>
  metrics.some((id) => REFERENCE_METRICS.has(id));

/** Whether lower is better. */
export const isErrorScore = (id: string): boolean => id === "metricx" || id === "metricx-ref";

export const metricIds = ({ metrics = [], columns = {} }: TranslationInputOptions): string[] => [
  ...new Set([
    ...USUAL_METRICS.keys(),
    ...REFERENCE_METRICS.keys(),
    ...metrics,
    ...Object.keys(columns).filter((key) => !Object.hasOwn({ ...COLUMN_NAMES, ...RATING_COLUMN_NAMES }, key)),
  ]),
];

/** Whether scores of this name are a language model's judgements. */
export const isJudge = (name: string): boolean => /^(gemba|(llm)?judge(score)?$)/.test(foldName(name));

export interface MetricSource {
  /** The metric's place among the ids. */
  metric: number;
  /** One of the names offered. */
  name: string;
  /** The user put a minus before the name. */
  negated: boolean;
}

/**
 * Which of the input's `names` fills each metric: the one that `columns` gives, else the one named like the metric.
 * A name in `columns` that is not on offer is reported by the builder, once the whole input has been seen.
 */
export function chooseMetrics(
  place: string,
  names: readonly string[],
  ids: readonly string[],
  { columns = {}, metrics = [] }: TranslationInputOptions,
): MetricSource[] {
  const taken = new Set(Object.values(columns).map(foldName));
  const free = names.filter((name) => !taken.has(foldName(name)));
  const like = (id: string): string[] => {
    if (REFERENCE_METRICS.has(id) && !metrics.includes(id)) return free.filter((name) => name === id);
    const isTaken = (name: string) => id === "metricx" && like("metricx-ref").includes(name);
    return likeMetric(
      id,
      free.filter((name) => !isTaken(name)),
    );
  };
  return ids.flatMap((id, metric) => {
    const chosen = Object.hasOwn(columns, id) ? columns[id] : undefined;
    const found = chosen === undefined ? like(id) : named(chosen, names);
    if (found.length > 1) {
      throw badInput(
        place,
        `${id} could be any of ${quotedList(found)}. Choose one with --columns ${id}=${quoted(found[0]!)}.`,
      );
    }
    return found.map((name) => ({ metric, name, negated: chosen !== name && (chosen?.startsWith("-") ?? false) }));
  });
}

function named(wanted: string, names: readonly string[]): string[] {
  const exact = names.filter((name) => name === wanted);
  return exact.length > 0 ? exact : names.filter((name) => foldName(name) === foldName(wanted));
}

function likeMetric(id: string, names: readonly string[]): string[] {
  const tiers = (USUAL_METRICS.get(id) ?? REFERENCE_METRICS.get(id) ?? []).map((pattern) =>
    names.filter((name) => pattern.test(foldName(name))),
  );
  // WMT's plain "CometKiwi" is a smaller model than its "CometKiwi-XL", so only the exact id outranks a version.
  return [names.filter((name) => name === id), ...tiers, named(id, names)].find((found) => found.length > 0) ?? [];
}
