import { LingrankError } from "../errors.js";
import type { AccuracyRecord } from "../record/accuracy.js";
import type { Estimate } from "../record/common.js";
import type { LanguageResult, LanguagesRecord, RankingScore } from "../record/languages.js";
import { marksOf } from "./accuracy/results.js";
import { MIN_PAIRS } from "./alignment.js";
import { type Sample, sampleOf } from "./estimates.js";

/** One language of one run. */
export interface Entry extends Pick<LanguageResult, "id" | "name" | "resource" | "textHash"> {
  score: Estimate;
  sample: Sample;
  /** How the model's tokenizer cut the texts, where that bears on the score's scale. */
  tokenRatio?: number | null;
}

/** What a comparison needs of a run, whatever its kind. */
export interface Contender {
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
  entries: Entry[];
}

/** One language across the runs. */
export interface Row extends Pick<Entry, "id" | "name" | "resource"> {
  entries: (Entry | null)[];
}

/** Whether run `index` may be the first run's model or its fine-tune. Those have one shape and one tokenizer. */
export function isRelated(runs: readonly Contender[], rows: readonly Row[], index: number): boolean {
  const cutOtherwise = ({ entries: { 0: a, [index]: b } }: Row) =>
    a &&
    b &&
    a.textHash === b.textHash &&
    a.sample.values.length === b.sample.values.length &&
    a.tokenRatio !== b.tokenRatio;
  return runs[index]!.lineage === runs[0]!.lineage && !rows.some(cutOtherwise);
}

export function contenderOf(record: LanguagesRecord, label: string, by: RankingScore): Contender {
  const { model, settings, corpus, languages, signature } = record;
  if (corpus.design === "monolingual") {
    throw new LingrankError("bad-input", `${label} was run on text that is not parallel, so it has no ${by}.`);
  }
  const entries = languages.flatMap(({ id, name, resource, textHash, tokenRatio, perPair, [by]: score }) =>
    score ? { id, name, resource, textHash, tokenRatio, score, sample: sampleOf(perPair[by]) } : [],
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
export function accuracyContenders(records: readonly AccuracyRecord[], labels?: readonly string[]): Contender[] {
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
      const marks = new Map(marksOf(language).map((mark, at) => [perQuestion.ids[at], mark]));
      const sample = sampleOf(Array.from(questionIds.get(textHash)!, (question) => marks.get(question) ?? null));
      const score = questions < MIN_PAIRS ? { ...accuracy, low: null, high: null } : accuracy;
      return { id, name, resource, textHash, score, sample };
    }),
  }));
}
