import type { LanguageResult, LanguagesRecord, RankingScore } from "../record/languages.js";
import { rankRanges } from "../stats/significance.js";
import { compareSamples, sampleOf } from "./estimates.js";
import { weightedMean } from "./summarise.js";

/** Best first, with rank ranges. Languages without an interval have no rank, and come after the others. */
export function rankResults(results: readonly LanguageResult[], by: RankingScore, paired: boolean): LanguageResult[] {
  const merit = (language: LanguageResult) => language[by]?.value ?? -Number.MAX_VALUE;
  const spread = (language: LanguageResult) => language.doubleVariance ?? Number.MAX_VALUE;
  const sorted = results.toSorted((a, b) => merit(b) - merit(a) || spread(a) - spread(b));
  const hasInterval = (language: LanguageResult) => language[by]?.low != null;
  const ranked = sorted.filter(hasInterval);
  const samples = ranked.map((language) => sampleOf(language.perPair[by]));
  const ranks = rankRanges(ranked.length, (i, j) => compareSamples(samples[i]!, samples[j]!, paired));
  return [
    ...ranked.map((language, index) => ({ ...language, rank: ranks[index]! })),
    ...sorted.filter((language) => !hasInterval(language)),
  ];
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
