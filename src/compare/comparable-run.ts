import { type AccuracyRecord, gradesOf } from "../record/accuracy.js";
import type { TestedScore } from "../record/compare.js";
import type { LanguageResult, LanguagesRecord } from "../record/languages.js";
import type { Estimate } from "../stats/intervals.js";
import { MIN_OBSERVATIONS, overlapEnough, ratioValues, type Sample, sampleOf, withGapsOf } from "../stats/samples.js";
import { withoutSpelling } from "../stats/spelling-fit.js";

/** One language of one run. */
export interface RunLanguage extends Pick<LanguageResult, "id" | "name" | "resource" | "textHash" | "fullTextHash"> {
  score: Estimate;
  sample: Sample;
  /** Makes the sample anew from some of its texts, for a score that is no plain mean. `keep` puts NaN for the others. */
  remake?(keep: (values: Float64Array) => Float64Array): Float64Array;
  lowerIsBetter?: true;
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
  /** Best first, except for bits per byte. */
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

/** A GGUF file holds only a text part, and calls Mistral a Llama. */
const kinOf = (family: string) => family.replace(/(_unified)?(_text)?$/, "").replace(/^mi(ni)?stral3?$/, "llama");

export type LanguagesScore = Exclude<TestedScore, "accuracy">;

export function comparableLanguagesRuns(
  records: readonly LanguagesRecord[],
  labels: readonly string[],
  by: LanguagesScore,
): ComparableRun[] {
  const baselines = by === "bitsPerByte" ? baselineEntries(records) : [];
  return records.map(({ model, settings, languages, signature }, index) => {
    const entries = languages.flatMap(
      ({ id, name, resource, textHash, fullTextHash, tokenRatio, perPair, [by]: score }): RunLanguage[] => {
        if (!score) return [];
        const values = samplesBy(by, perPair);
        return [{ id, name, resource, textHash, fullTextHash, tokenRatio, score, ...values }];
      },
    );
    const precisions = new Set(languages.map(({ precision = settings.precision }) => precision));
    const usesLayers = by === "alignment" || by === "similarity";
    return {
      label: labels[index]!,
      model: model.name,
      signature,
      lineage: `${kinOf(model.family)} ${model.blocks} ${model.width}`,
      task: (usesLayers ? { layers: settings.layers.join(",") } : {}) as Record<string, string>,
      settings: {
        limit: String(settings.limit ?? "none"),
        within: String(settings.within ?? "none"),
        precision: [...precisions].sort().join(" and "),
      },
      entries: [
        ...(baselines[index] ?? []),
        ...(by === "bitsPerByte" ? entries : entries.sort((a, b) => b.score.value - a.score.value)),
      ],
    };
  });
}

type Samples = Pick<RunLanguage, "sample" | "remake" | "lowerIsBetter">;

const floats = (values: readonly (number | null)[]) => sampleOf(values).byPosition;

const remade = (remake: NonNullable<Samples["remake"]>): Samples => ({
  remake,
  sample: sampleOf([...remake((all) => all)]),
});

const lossSample = (bits: (number | null)[], bytes: (number | null)[]): Samples => ({
  ...remade((keep) => ratioValues(keep(floats(bits)), floats(bytes))),
  lowerIsBetter: true,
});

function samplesBy(score: LanguagesScore, { unfitted, bits, bytes, ...plain }: LanguageResult["perPair"]): Samples {
  if (score === "bitsPerByte") return lossSample(bits, bytes);
  if (score === "lastBlock" || (score === "alignment" && unfitted)) {
    return remade((keep) => withoutSpelling(keep(floats(unfitted![score])), floats(unfitted!.spelling)).pseudoValues);
  }
  return { sample: sampleOf(plain[score]) };
}

/** Per run. A baseline's text has the same place in the samples of every run. */
function baselineEntries(records: readonly LanguagesRecord[]): RunLanguage[][] {
  const keys = [...new Set(records.flatMap(({ baselines }) => baselines.flatMap(({ perText }) => perText.keys)))];
  return records.map(({ baselines, languages }) =>
    baselines.map(({ id, name, resource, bitsPerByte, perText }) => {
      const places = new Map(perText.keys.map((key, place) => [key, place]));
      const inOrder = (values: (number | null)[]) => keys.map((key) => values[places.get(key) ?? -1] ?? null);
      return {
        ...{ id: languages.some((language) => language.id === id) ? `${id} (baseline)` : id, name, resource },
        ...{ textHash: "baseline", score: bitsPerByte },
        ...lossSample(inOrder(perText.bits), inOrder(perText.bytes)),
      };
    }),
  );
}

/** Null unless the two can be set against each other text by text. */
export function pairedSamples(a: RunLanguage, b: RunLanguage): [Float64Array, Float64Array] | null {
  if (!haveSameTexts(a, b) || !overlapEnough(a.sample, b.sample)) return null;
  function shared({ sample, remake }: RunLanguage, other: RunLanguage): Float64Array {
    const keep = (values: Float64Array) => withGapsOf(values, other.sample.byPosition);
    return remake ? remake(keep) : keep(sample.byPosition);
  }
  return [shared(a, b), shared(b, a)];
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
