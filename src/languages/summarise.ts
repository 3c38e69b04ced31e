import { describeLanguage, type LanguageFacts } from "../catalog/describe.js";
import type { LanguageResult, RankingScore } from "../record/languages.js";
import { boxOf } from "../stats/box.js";
import { sum, withoutGaps } from "../stats/descriptive.js";
import { estimate } from "./estimates.js";
import { doubleVariance, rounded } from "./geometry.js";
import type { PairScores } from "./group-scores.js";
import type { Outcome } from "./schedule.js";

/** Reduces a language's groups to its part of the record. Its rank is left to `rankResults`. */
export function summarise(outcome: Outcome, layers: readonly number[]): LanguageResult {
  const { subject, results, geometry } = outcome;
  const { id, name, code, script, family, resource, pair } = describeLanguage(subject.id);
  const units = subject.units.slice(0, results.length);
  const total = (field: "tokens" | "baselineTokens" | "truncated") => sum(results.map((result) => result[field]));
  const [similarity, pseudoValues] = [byPosition(outcome, "similarity"), byPosition(outcome, "pseudoValues")];
  const perLayer = subject.baseline === null ? [] : layerScores(outcome, layers);
  const overLayers = (score: "shuffled" | "mexa") => weightedMean(perLayer.map((layer) => [layer[score], 1]));
  const sides = pair ? [pair.source, pair.target] : [subject.id, subject.baseline ?? ""].map(describeLanguage);

  return {
    id,
    name,
    code,
    script,
    family,
    resource,
    baseline: subject.baseline,
    pairClass: pairClass(sides),
    pairs: sum(units.map((unit) => unit.translation.filter(Boolean).length)),
    dropped: subject.dropped,
    identical: sum(units.map((unit) => unit.identical.filter(Boolean).length)),
    truncated: total("truncated"),
    tokens: total("tokens"),
    rank: null,
    alignment: estimate(pseudoValues),
    similarity: estimate(similarity),
    shuffled: overLayers("shuffled"),
    mexa: overLayers("mexa"),
    tokenRatio: total("baselineTokens") > 0 ? total("tokens") / total("baselineTokens") : null,
    doubleVariance: geometry && doubleVariance(geometry),
    perLayer,
    boxes: { alignment: box(byPosition(outcome, "alignment")), similarity: box(similarity) },
    geometry,
    textHash: subject.textHash,
    perPair: { alignment: compact(pseudoValues), similarity: compact(similarity) },
  };
}

/** The groups' per-pair values at their places in the seeded order, with NaN between them. */
function byPosition({ subject, results }: Outcome, field: Exclude<keyof PairScores, "layers">): Float64Array {
  const last = results.at(-1)?.scores ? subject.units[results.length - 1]!.positions.at(-1)! : -1;
  const values = new Float64Array(last + 1).fill(Number.NaN);
  for (const [index, { scores }] of results.entries()) {
    const { positions } = subject.units[index]!;
    scores?.[field].forEach((value, row) => {
      values[positions[row]!] = value;
    });
  }
  return values;
}

/** Each group counts by the pairs that went into its score. */
function layerScores({ results }: Outcome, layers: readonly number[]) {
  const pairsIn = (score: RankingScore) => results.map(({ scores }) => withoutGaps(scores![score]).length);
  const [aligned, present] = [pairsIn("alignment"), pairsIn("similarity")];
  return layers.map((layer, index) => {
    const over = (score: keyof PairScores["layers"][number], pairs: number[]) =>
      weightedMean(results.map(({ scores }, group) => [scores!.layers[index]![score], pairs[group]!]));
    return {
      layer,
      alignment: over("alignment", aligned),
      similarity: over("similarity", present),
      shuffled: over("shuffled", present),
      mexa: over("mexa", present),
    };
  });
}

/** Of the values that were measured. */
export function weightedMean(entries: [value: number | null, weight: number][]): number | null {
  const kept = entries.filter(([value]) => Number.isFinite(value));
  if (kept.length === 0) return null;
  return sum(kept.map(([value, weight]) => value! * weight)) / sum(kept.map(([, weight]) => weight));
}

function pairClass(sides: readonly LanguageFacts[]): LanguageResult["pairClass"] {
  if (sides.some((side) => side.code === null)) return null;
  return (["low-low", "high-low", "high-high"] as const)[sides.filter((side) => side.resource === "high").length]!;
}

function box(values: Float64Array) {
  const kept = withoutGaps(values);
  return kept.length === 0 ? null : boxOf(kept);
}

const compact = (values: Float64Array) => [...values].map((value) => (Number.isNaN(value) ? null : rounded(value)));
