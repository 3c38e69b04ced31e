import { describeLanguage } from "../catalog/describe.js";
import type { RowId } from "../formats/corpus/corpus.js";
import { listed } from "../present/format.js";
import { isParallel } from "../present/languages.js";
import type { LanguageFacts } from "../record/common.js";
import type { Precision } from "../record/engine.js";
import type { LanguageResult, LanguagesRecord, RankingScore } from "../record/languages.js";
import { boxOf, groupBy, sum, withoutGaps } from "../stats/descriptive.js";
import { estimate, MIN_OBSERVATIONS, ratioValues, withRanks } from "../stats/samples.js";
import { withoutSpelling } from "../stats/spelling-fit.js";
import { shortHash } from "../store/content-hash.js";
import { GROUP_SIZE } from "./input.js";
import { alignmentFit, byPosition, scoresOf, TESTED_VALUES, unfitted } from "./per-pair.js";
import type { LanguageScores } from "./schedule.js";
import { doubleVariance, rounded } from "./scores/geometry.js";
import type { TextCounts } from "./scores/group.js";
import type { ProbedModel } from "./scores/handler.js";

/** Reduces a language's groups to its part of the record. Its rank is left to `rankResults`. */
export function summariseLanguage(
  scored: LanguageScores,
  { layers, shape }: Pick<ProbedModel, "layers" | "shape">,
  precision: Precision,
): LanguageResult {
  const { language, results, geometry } = scored;
  const { id, name, code, script, family, resource, pair } = describeLanguage(language.id);
  const units = language.units.slice(0, results.length);
  const counts = (field: keyof TextCounts, side: "own" | "baseline" = "own") =>
    byPosition(scored, (result, row) => result[side]?.[field][row]);
  const total = (values: Float64Array) => sum(withoutGaps(values));
  const [tokens, baselineTokens] = [total(counts("tokens")), total(counts("tokens", "baseline"))];
  const [bits, bytes] = [counts("bits"), counts("bytes")];
  const [similarity, parity] = [TESTED_VALUES.similarity(scored), TESTED_VALUES.parity(scored)];
  const { explained, pseudoValues } = alignmentFit(scored);
  const spelling = scoresOf(scored, "spelling");
  const lastBlock = shape.addsLast ? unfitted(scored, layers.length) : new Float64Array();
  const perLayer = language.baseline === null ? [] : layerScores(scored, layers);
  const overLayers = (score: "shuffled" | "mexa") => weightedMean(perLayer.map((layer) => [layer[score], 1]));
  const sides = pair ? [pair.source, pair.target] : [language.id, language.baseline ?? ""].map(describeLanguage);
  const ids = Array.from(bytes, (): RowId | null => null);
  for (const unit of units)
    for (const [row, position] of unit.positions.entries()) if (unit.translation[row]) ids[position] = unit.ids[row]!;

  return {
    id,
    name,
    code,
    script,
    family,
    resource,
    baseline: language.baseline,
    pairClass: pairClass(sides),
    precision,
    pairs: sum(units.map((unit) => unit.translation.filter(Boolean).length)),
    dropped: language.dropped,
    repeats: language.repeats,
    identical: sum(units.map((unit) => unit.identical.filter(Boolean).length)),
    truncated: total(counts("cut")) + total(counts("cut", "baseline")),
    tokens,
    rank: null,
    alignment: estimate(pseudoValues),
    surface: estimate(scoresOf(scored, "surface"))?.value ?? null,
    lastBlock: estimate(withoutSpelling(lastBlock, spelling).pseudoValues),
    similarity: estimate(similarity),
    bitsPerByte: estimate(ratioValues(bits, bytes)),
    parity: estimate(parity),
    shuffled: overLayers("shuffled"),
    mexa: overLayers("mexa"),
    tokenRatio: baselineTokens > 0 ? tokens / baselineTokens : null,
    ...fertility(scored),
    doubleVariance: geometry && doubleVariance(geometry),
    perLayer,
    boxes: {
      alignment: box(scoresOf(scored, "alignment").map((score, at) => score - explained[at]!)),
      similarity: box(similarity),
    },
    geometry,
    textHash: language.textHash,
    fullTextHash: language.fullTextHash,
    perPair: {
      ids,
      alignment: compact(pseudoValues),
      similarity: compact(similarity),
      parity: compact(parity),
      unfitted: { alignment: compact(unfitted(scored)), lastBlock: compact(lastBlock), spelling: compact(spelling) },
      bits: compact(bits),
      bytes: compact(bytes),
    },
  };
}

/** The scripts that part no words by spaces. */
const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}]+/gu;

/** Over the texts that were not cut. */
function fertility({
  language,
  results,
}: LanguageScores): Pick<LanguageResult, "tokensPerWord" | "tokensPerCharacter"> {
  const whole = results.flatMap(({ own }, index) =>
    language.units[index]!.translation.flatMap((text, row) =>
      text && !own.cut[row] ? { text, tokens: own.content[row]! } : [],
    ),
  );
  if (whole.length === 0) return { tokensPerWord: null, tokensPerCharacter: null };
  const [tokens, texts] = [sum(whole.map(({ tokens }) => tokens)), whole.map(({ text }) => text)];
  const start = texts.slice(0, GROUP_SIZE).join("");
  const hasWords = start.replace(UNSPACED, "").length > (2 / 3) * start.length;
  return {
    tokensPerWord: hasWords ? tokens / sum(texts.map((text) => text.trim().split(/\s+/).length)) : null,
    tokensPerCharacter: tokens / sum(texts.map((text) => text.replace(/[\ud800-\udbff]/g, "").length)),
  };
}

/** Each baseline's own loss, over the different texts that its languages were measured against. */
export function summariseBaselines(scored: readonly LanguageScores[]): LanguagesRecord["baselines"] {
  const parallel = scored.filter(({ language }) => language.baseline !== null);
  return [...groupBy(parallel, ({ language }) => language.baseline!)].flatMap(([id, alike]) => {
    const texts = new Map<string, [bits: number, bytes: number]>();
    for (const { language, results } of alike) {
      for (const [index, { baseline }] of results.entries()) {
        for (const [row, text] of language.units[index]!.baseline.entries())
          texts.set(text, [baseline!.bits[row]!, baseline!.bytes[row]!]);
      }
    }
    const [bits, bytes] = [0, 1].map((side) => Float64Array.from(texts.values(), (counts) => counts[side]!));
    const bitsPerByte = estimate(ratioValues(bits!, bytes!));
    if (bitsPerByte === null) return [];
    const { name, resource } = describeLanguage(id);
    const keys = Array.from(texts.keys(), (text) => shortHash(text));
    return { id, name, resource, bitsPerByte, perText: { keys, bits: compact(bits!), bytes: compact(bytes!) } };
  });
}

/** Each group counts by the pairs that went into its score. */
function layerScores(scored: LanguageScores, layers: readonly number[]) {
  const present = scored.results.map(({ scores }) => withoutGaps(scores!.similarity).length);
  return layers.map((layer, index) => {
    const over = (score: "similarity" | "shuffled" | "mexa") =>
      weightedMean(scored.results.map(({ scores }, group) => [scores!.layers[index]![score], present[group]!]));
    const { intercept } = alignmentFit(scored, index);
    return {
      layer,
      alignment: Number.isNaN(intercept) ? null : intercept,
      similarity: over("similarity"),
      shuffled: over("shuffled"),
      mexa: over("mexa"),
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

/** Empty where nothing was measured. */
const compact = (values: Float64Array) =>
  values.every(Number.isNaN) ? [] : [...values].map((value) => (Number.isNaN(value) ? null : rounded(value)));

/** Best first, with rank ranges. Languages without an interval have no rank, and come after the others. */
export function rankResults(results: readonly LanguageResult[], by: RankingScore, paired: boolean): LanguageResult[] {
  const merit = (language: LanguageResult) => language[by]?.value ?? -Number.MAX_VALUE;
  const spread = (language: LanguageResult) => language.doubleVariance ?? Number.MAX_VALUE;
  const sorted = results.toSorted((a, b) => merit(b) - merit(a) || spread(a) - spread(b));
  return withRanks(sorted, (language) => (language[by]?.low == null ? null : language.perPair[by]), paired);
}

export function summarisePairClasses(results: readonly LanguageResult[]): LanguagesRecord["pairClasses"] {
  return (["high-high", "high-low", "low-low"] as const).flatMap((pairClass) => {
    const all = results.filter((language) => language.pairClass === pairClass);
    const members = all.filter(({ similarity }) => similarity?.low != null);
    const leftOut = all.filter((language) => !members.includes(language)).map(({ id }) => id);
    const meanOf = (score: RankingScore) =>
      weightedMean(members.map((language) => [language[score]?.value ?? null, 1]));
    if (members.length === 0) return [];
    return {
      pairClass,
      languages: members.length,
      alignment: meanOf("alignment"),
      similarity: meanOf("similarity"),
      leftOut,
    };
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
  const counts = (field: "dropped" | "repeats" | "identical" | "truncated") =>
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
    ...naming(`Repeated ${parallel ? "pairs" : "texts"} count once`, counts("repeats")),
    ...naming("Pairs with identical sides count in similarity, but not in alignment or parity", counts("identical")),
    ...naming(`Texts were cut to ${maxTokens} tokens`, counts("truncated")),
    ...naming(`${against?.name} has no figure for`, against?.unmatched ?? []),
  ];
}

const UNPAIRED =
  "The comparison is unpaired: each language has different baseline sentences, so their topic and length are mixed up with the language.";
