import { describeLanguage } from "../catalog/describe.js";
import { matchLanguage } from "../catalog/find.js";
import { type Against, LANGUAGE_SCORES, type LanguageResult, type LanguageScore } from "../record/languages.js";
import { pearsonEstimate, spearmanEstimate } from "../stats/correlation-interval.js";
import { LEVEL } from "./estimates.js";
import type { Figures } from "./figures.js";

/** Correlates each score with the figures. `unlisted` is the figure of a language that they do not list. */
export function correlate(languages: readonly LanguageResult[], figures: Figures, unlisted?: number): Against {
  const labels = [...figures.values.keys()];
  const matches = languages
    .filter((language) => !isBaselineVariant(language))
    .map((language) => {
      const label = matchLanguage(language.id, labels);
      return { language, label, value: (label === null ? unlisted : figures.values.get(label)) ?? Number.NaN };
    });
  const points = matches.filter(({ value }) => !Number.isNaN(value));
  const used = new Set(matches.map(({ label }) => label));

  return {
    name: figures.name,
    points: points.map(({ language, label, value }) => ({ id: language.id, label, value })),
    unmatched: matches.flatMap(({ language, value }) => (Number.isNaN(value) ? language.id : [])),
    unused: labels.filter((label) => !used.has(label)),
    correlations: LANGUAGE_SCORES.map((score) => {
      const scored = points.filter(({ language }) => scoreOf(language, score) !== null);
      const [a, b] = [scored.map(({ language }) => scoreOf(language, score)!), scored.map(({ value }) => value)];
      return {
        score,
        languages: scored.length,
        spearman: spearmanEstimate(a, b, LEVEL),
        pearson: pearsonEstimate(a, b, LEVEL),
      };
    }),
  };
}

/** British English against English scores near 1 whatever the model knows, and would flatter every correlation. */
function isBaselineVariant({ code, baseline }: LanguageResult): boolean {
  return code !== null && baseline !== null && describeLanguage(baseline).code === code;
}

function scoreOf(language: LanguageResult, score: LanguageScore): number | null {
  const found = language[score];
  return typeof found === "number" ? found : (found?.value ?? null);
}
