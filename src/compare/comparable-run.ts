import { LingrankError } from "../errors.js";
import { type AccuracyRecord, gradesOf } from "../record/accuracy.js";
import type { LanguageResult, LanguagesRecord, RankingScore } from "../record/languages.js";
import type { Estimate } from "../stats/intervals.js";
import { MIN_OBSERVATIONS, type Sample, sampleOf } from "../stats/samples.js";

/** One language of one run. */
export interface RunLanguage extends Pick<LanguageResult, "id" | "name" | "resource" | "textHash" | "fullTextHash"> {
  score: Estimate;
  sample: Sample;
  /** How the model's tokenizer cut the texts, where that bears on the score's scale. */
  tokenRatio?: number | null;
}

/** What a comparison needs of a run, whatever its kind. */
export interface ComparableRun {
  label: string;
  model: string;
  signature: string;
  /** Equal for runs whose scores are on one scale. */
  lineage: string;
  /** Settings that change what is measured. */
  task: Record<string, string>;
  /** Settings that change only how exactly it is measured. */
  settings: Record<string, string>;
  /** Best first. */
  entries: RunLanguage[];
}

/** One language across the runs. */
export interface LanguageRow extends Pick<RunLanguage, "id" | "name" | "resource"> {
  entries: (RunLanguage | null)[];
}

/** Whether two runs drew a language's texts from the same ones, in the same order, whatever their limits. */
export function haveSameTexts(a: RunLanguage, b: RunLanguage): boolean {
  // A record without `fullTextHash` has it as its `textHash` if the run had no limit.
  return a.textHash === b.textHash || (a.fullTextHash ?? a.textHash) === (b.fullTextHash ?? b.textHash);
}

/** Whether run `index` may be the first run's model or its fine-tune. Those have one shape and one tokenizer. */
export function isRelated(runs: readonly ComparableRun[], rows: readonly LanguageRow[], index: number): boolean {
  const cutOtherwise = ({ entries: { 0: a, [index]: b } }: LanguageRow) =>
    a &&
    b &&
    a.textHash === b.textHash &&
    a.sample.values.length === b.sample.values.length &&
    a.tokenRatio !== b.tokenRatio;
  return runs[index]!.lineage === runs[0]!.lineage && !rows.some(cutOtherwise);
}

export function comparableLanguagesRun(record: LanguagesRecord, label: string, by: RankingScore): ComparableRun {
  const { model, settings, corpus, languages, signature } = record;
  if (corpus.design === "monolingual") {
    throw new LingrankError("bad-input", `${label} was run on text that is not parallel, so it has no ${by}.`);
  }
  const entries = languages.flatMap(
    ({ id, name, resource, textHash, fullTextHash, tokenRatio, perPair, [by]: score }) =>
      score ? { id, name, resource, textHash, fullTextHash, tokenRatio, score, sample: sampleOf(perPair[by]) } : [],
  );
  return {
    label,
    model: model.name,
    signature,
    lineage: `${model.family} ${model.blocks} ${model.width}`,
    task: { layers: settings.layers.join(",") },
    settings: {
      limit: String(settings.limit ?? "none"),
      within: String(settings.within ?? "none"),
      precision: settings.precision,
    },
    entries: entries.sort((a, b) => b.score.value - a.score.value),
  };
}

/** Accuracy is on one scale for all models. A question has the same place in the samples of every run. */
export function comparableAccuracyRuns(
  records: readonly AccuracyRecord[],
  labels?: readonly string[],
): ComparableRun[] {
  const questionIds = new Map<string, Set<string>>();
  for (const { textHash, perQuestion } of records.flatMap(({ languages }) => languages)) {
    questionIds.set(textHash, new Set([...(questionIds.get(textHash) ?? []), ...perQuestion.ids]));
  }
  return records.map(({ model, signature, settings, languages }, index) => ({
    label: labels?.[index] ?? model.name,
    model: model.name,
    signature,
    lineage: "accuracy",
    task: { shots: String(settings.shots) },
    settings: { limit: String(settings.limit), precision: settings.precision },
    entries: languages.flatMap((language) => {
      const { id, name, resource, textHash, accuracy, questions, perQuestion } = language;
      if (!accuracy) return [];
      const marks = new Map(gradesOf(language).map((mark, at) => [perQuestion.ids[at], mark]));
      const sample = sampleOf(Array.from(questionIds.get(textHash)!, (question) => marks.get(question) ?? null));
      const score = questions < MIN_OBSERVATIONS ? { ...accuracy, low: null, high: null } : accuracy;
      return { id, name, resource, textHash, score, sample };
    }),
  }));
}
