import { describeLanguage } from "../catalog/describe.js";
import { listed } from "../present/format.js";
import { isParallel } from "../present/languages.js";
import type { LanguageFacts } from "../record/common.js";
import type { LanguageResult, LanguagesRecord, RankingScore } from "../record/languages.js";
import { boxOf, sum, withoutGaps } from "../stats/descriptive.js";
import { estimate, MIN_OBSERVATIONS, withRanks } from "../stats/samples.js";
import type { LanguageScores } from "./schedule.js";
import { doubleVariance, rounded } from "./scores/geometry.js";
import type { PairScores } from "./scores/group.js";

/** Reduces a language's groups to its part of the record. Its rank is left to `rankResults`. */
export function summariseLanguage(scored: LanguageScores, layers: readonly number[]): LanguageResult {
  const { language, results, geometry } = scored;
  const { id, name, code, script, family, resource, pair } = describeLanguage(language.id);
  const units = language.units.slice(0, results.length);
  const total = (field: "tokens" | "baselineTokens" | "truncated") => sum(results.map((result) => result[field]));
  const [similarity, pseudoValues] = [byPosition(scored, "similarity"), byPosition(scored, "pseudoValues")];
  const perLayer = language.baseline === null ? [] : layerScores(scored, layers);
  const overLayers = (score: "shuffled" | "mexa") => weightedMean(perLayer.map((layer) => [layer[score], 1]));
  const sides = pair ? [pair.source, pair.target] : [language.id, language.baseline ?? ""].map(describeLanguage);

  return {
    id,
    name,
    code,
    script,
    family,
    resource,
    baseline: language.baseline,
    pairClass: pairClass(sides),
    pairs: sum(units.map((unit) => unit.translation.filter(Boolean).length)),
    dropped: language.dropped,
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
    boxes: { alignment: box(byPosition(scored, "alignment")), similarity: box(similarity) },
    geometry,
    textHash: language.textHash,
    fullTextHash: language.fullTextHash,
    perPair: { alignment: compact(pseudoValues), similarity: compact(similarity) },
  };
}

/** The groups' per-pair values at their places in the seeded order, with NaN between them. */
function byPosition({ language, results }: LanguageScores, field: Exclude<keyof PairScores, "layers">): Float64Array {
  const last = results.at(-1)?.scores ? language.units[results.length - 1]!.positions.at(-1)! : -1;
  const values = new Float64Array(last + 1).fill(Number.NaN);
  for (const [index, { scores }] of results.entries()) {
    const { positions } = language.units[index]!;
    scores?.[field].forEach((value, row) => {
      values[positions[row]!] = value;
    });
  }
  return values;
}

/** Each group counts by the pairs that went into its score. */
function layerScores({ results }: LanguageScores, layers: readonly number[]) {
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
function weightedMean(entries: [value: number | null, weight: number][]): number | null {
  const kept = entries.filter(([value]) => Number.isFinite(value));
  if (kept.length === 0) return null;
  return sum(kept.map(([value, weight]) => value! * weight)) / sum(kept.map(([, weight]) => weight));
}

function pairClass(sides: readonly Pick<LanguageFacts, "code" | "resource">[]): LanguageResult["pairClass"] {
  if (sides.some((side) => side.code === null)) return null;
  return (["low-low", "high-low", "high-high"] as const)[sides.filter((side) => side.resource === "high").length]!;
}

function box(values: Float64Array) {
  const kept = withoutGaps(values);
  return kept.length === 0 ? null : boxOf(kept);
}

const compact = (values: Float64Array) => [...values].map((value) => (Number.isNaN(value) ? null : rounded(value)));

/** Best first, with rank ranges. Languages without an interval have no rank, and come after the others. */
export function rankResults(results: readonly LanguageResult[], by: RankingScore, paired: boolean): LanguageResult[] {
  const merit = (language: LanguageResult) => language[by]?.value ?? -Number.MAX_VALUE;
  const spread = (language: LanguageResult) => language.doubleVariance ?? Number.MAX_VALUE;
  const sorted = results.toSorted((a, b) => merit(b) - merit(a) || spread(a) - spread(b));
  return withRanks(sorted, (language) => (language[by]?.low == null ? null : language.perPair[by]), paired);
}

export function summarisePairClasses(results: readonly LanguageResult[]): LanguagesRecord["pairClasses"] {
  return (["high-high", "high-low", "low-low"] as const).flatMap((pairClass) => {
    const members = results.filter((language) => language.pairClass === pairClass && language.similarity?.low != null);
    const meanOf = (score: RankingScore) =>
      weightedMean(members.map((language) => [language[score]?.value ?? null, 1]));
    if (members.length === 0) return [];
    return { pairClass, languages: members.length, alignment: meanOf("alignment"), similarity: meanOf("similarity") };
  });
}

/** What a reader should know before trusting a ranking. */
export function rankingWarnings(
  { corpus, settings, languages, against }: Pick<LanguagesRecord, "corpus" | "settings" | "languages" | "against">,
  maxTokens: number,
): string[] {
  const { by, within, components } = settings;
  const parallel = isParallel({ corpus });
  const idOf = ({ id }: LanguageResult) => id;
  const naming = (message: string, ids: string[]) => (ids.length === 0 ? [] : [`${message}: ${listed(ids)}.`]);
  const where = (message: string, applies: (language: LanguageResult) => boolean) =>
    naming(message, languages.filter(applies).map(idOf));
  const counts = (field: "dropped" | "identical" | "truncated") =>
    languages.flatMap((language) => (language[field] > 0 ? `${language.id} (${language[field]})` : []));
  const reach = (language: LanguageResult) => (language[by]?.high ?? 0) - (language[by]?.value ?? 0);

  return [
    ...(corpus.design === "unpaired" && languages.length > 1 ? [UNPAIRED] : []),
    ...where(
      `Too few pairs for an interval or a rank (${by} needs ${MIN_OBSERVATIONS})`,
      (language) => parallel && language.rank === null,
    ),
    ...where(
      `Too few different texts for double variance (it needs ${components + 1})`,
      (language) => !parallel && language.geometry === null,
    ),
    ...where(
      `The pairs ran out before the interval was within ${within}`,
      (language) => within !== null && language.rank !== null && reach(language) > within,
    ),
    ...naming(parallel ? "Pairs with an empty side were dropped" : "Empty lines were dropped", counts("dropped")),
    ...naming("Pairs with identical sides count in similarity, but not in alignment", counts("identical")),
    ...naming(`Texts were cut to ${maxTokens} tokens`, counts("truncated")),
    ...naming(`${against?.name} has no figure for`, against?.unmatched ?? []),
  ];
}

const UNPAIRED =
  "The comparison is unpaired: each language has different baseline sentences, so their topic and length are mixed up with the language.";
