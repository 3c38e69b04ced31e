// What every view says of a `languages` or an `accuracy` run.

import { type AccuracyResult, NOT_ANSWERED } from "../record/accuracy.js";
import type { Against, LanguageResult, LanguagesRecord } from "../record/languages.js";
import { groupBy, mean } from "../stats/descriptive.js";
import {
  type Column,
  type Columns,
  countColumn,
  estimateColumn,
  FACT_COLUMNS,
  NAME_COLUMNS,
  numberColumn,
  RANK_COLUMN,
  textColumn,
} from "./columns.js";
import { decimal, finePercent, hundredths, listed, times } from "./format.js";
import { labelled } from "./labels.js";

export const SCORE_MEANINGS = {
  alignment: "how much closer a text is to its translation than to other texts, beyond shared spelling; 0 is chance",
  surface: "what the shared names and numbers would score by themselves",
  bitsPerByte: "the model's loss on the texts; lower is better, and it compares models, not languages",
  parity: "the bits of the baseline's texts over those of their translations; 1 is equal",
  tokensPerWord: "with words parted by spaces",
  similarity: `the Language Ranker paper's cosine; unrelated texts score "Shuffled"`,
  mexa: "the share of texts that are closest to their own translation",
  tokenRatio: "how many the language takes for each one of the baseline",
  doubleVariance: "high where a few directions hold most of a language's spread",
  accuracy: "the share of right answers",
};

export const corpusCautions = ({ corpus }: LanguagesRecord): string[] =>
  corpus.name === "udhr"
    ? ["This corpus is a quick demonstration: one short, widely copied text. Decide on FLORES or your own texts."]
    : [];

export const isParallel = ({ corpus }: Pick<LanguagesRecord, "corpus">) => corpus.design !== "monolingual";

export const baselinesOf = (languages: readonly LanguageResult[]) => [
  ...new Set(languages.map(({ baseline }) => baseline)),
];

/** Classes of pairs say more than a resource level only where the baselines differ. */
export const shownPairClasses = ({ languages, pairClasses }: LanguagesRecord) =>
  baselinesOf(languages).length > 1 ? pairClasses : [];

/** Null where the means take in every language. */
export function leftOutOfClasses({ languages, pairClasses }: LanguagesRecord): string | null {
  const isCounted = ({ id, pairClass }: LanguageResult) =>
    pairClasses.some((own) => own.pairClass === pairClass && !own.leftOut.includes(id));
  const ids = languages.filter((language) => !isCounted(language)).map(({ id }) => id);
  return ids.length > 0 ? `These means leave out ${listed(ids, 30)}, for too few pairs or an unknown language.` : null;
}

export const shownCorrelations = ({ correlations }: Against) => correlations.filter(({ languages }) => languages > 0);

/** Models with random weights get up to about this `alignment`. docs/validation.md has the figures. */
const UNTRAINED = 0.04;

/** The languages whose interval does not clear that. */
const likeUntrained = <Language extends LanguageResult>(languages: readonly Language[]): Language[] =>
  languages.filter(({ alignment }) => alignment?.low != null && alignment.low <= UNTRAINED);

export const showsNoKnowledge = (languages: readonly LanguageResult[]): boolean =>
  likeUntrained(languages).length > 0 &&
  likeUntrained(languages).length === languages.filter(({ alignment }) => alignment?.low != null).length;

/** What the scores mean, in words. */
export function languageFindings({ languages, baselines, settings }: LanguagesRecord): string[] {
  const all = labelled(languages);
  const weak = likeUntrained(all).map(({ label }) => label);
  const byParity = all.filter(({ parity }) => parity).sort((a, b) => a.parity!.value - b.parity!.value);
  const costs = [...new Set([byParity[0], byParity.at(-1)])].flatMap((language) => {
    const baseline = baselines.find(({ id }) => id === language?.baseline)?.name;
    return language
      ? `${language.label} takes ${decimal(1 / language.parity!.value, 1)} times the bits of ${baseline}`
      : [];
  });
  const untrained = showsNoKnowledge(languages)
    ? "In no language can the alignment be told from an untrained model's."
    : `The alignment cannot be told from an untrained model's in ${listed(weak)}.`;
  return [
    !settings.spellingRemoved &&
      languages.some(({ alignment }) => alignment) &&
      "This run is from version 0.1.0, whose alignment rewarded shared names and numbers.",
    weak.length > 0 && untrained,
    costs.length > 0 && `For the same content, ${costs.join(", and ")}.`,
  ].flatMap((sentence) => sentence || []);
}

/**
 * Whether the whole interval lies above guessing, also with the model's own liking for some letters. Otherwise one
 * letter throughout would be above chance wherever that letter is often right. Null without an interval.
 */
export function isAboveChance({
  accuracy,
  chance,
  questions,
  perQuestion: { answers, picked },
}: AccuracyResult): boolean | null {
  if (accuracy?.low == null || chance === null) return null;
  const asked = [...answers].filter((_, index) => picked[index] !== NOT_ANSWERED);
  const picks = groupBy(picked, (letter) => letter);
  return accuracy.low > Math.max(chance, mean(asked.map((letter) => (picks.get(letter)?.length ?? 0) / questions)));
}

export const LANGUAGE_COLUMNS = {
  ...NAME_COLUMNS,
  rank: RANK_COLUMN,
  alignment: estimateColumn("Alignment", (row) => row.alignment),
  similarity: estimateColumn("Similarity", (row) => row.similarity),
  shuffled: numberColumn("Shuffled", (row) => row.shuffled),
  mexa: numberColumn("MEXA", (row) => row.mexa, hundredths),
  tokenRatio: numberColumn("Tokens", (row) => row.tokenRatio, times),
  doubleVariance: numberColumn("Double variance", (row) => row.doubleVariance, hundredths),
  baseline: textColumn("Baseline", (row) => row.baseline),
  pairs: countColumn("Pairs", (row) => row.pairs),
  dropped: countColumn("Dropped", (row) => row.dropped),
  identical: countColumn("Identical", (row) => row.identical),
  truncated: countColumn("Cut", (row) => row.truncated),
  ...FACT_COLUMNS,
  surface: numberColumn("Surface", (row) => row.surface),
  bitsPerByte: estimateColumn("Bits per byte", (row) => row.bitsPerByte, hundredths),
  parity: estimateColumn("Parity", (row) => row.parity, hundredths),
  tokensPerWord: numberColumn("Tokens per word", (row) => row.tokensPerWord, hundredths),
  tokensPerCharacter: numberColumn("Tokens per character", (row) => row.tokensPerCharacter, hundredths),
  repeats: countColumn("Repeats", (row) => row.repeats),
  precision: textColumn("Precision", (row) => row.precision),
} satisfies Columns<LanguageResult>;

export const TEXTS_COLUMN = { ...LANGUAGE_COLUMNS.pairs, title: "Texts" };

export const PAIR_CLASS_COLUMN = textColumn("Resources", (row: Pick<LanguageResult, "pairClass">) => row.pairClass);

export const PAIR_CLASS_COLUMNS: Column<LanguagesRecord["pairClasses"][number]>[] = [
  PAIR_CLASS_COLUMN,
  countColumn("Language pairs", (row) => row.languages),
  numberColumn("Mean alignment", (row) => row.alignment),
  numberColumn("Mean similarity", (row) => row.similarity),
];

export const CORRELATION_COLUMNS: Column<Against["correlations"][number]>[] = [
  textColumn("Score", ({ score }) => LANGUAGE_COLUMNS[score].title),
  countColumn("Languages", (row) => row.languages),
  estimateColumn("Spearman", (row) => row.spearman, hundredths),
  estimateColumn("Pearson", (row) => row.pearson, hundredths),
];

export const ACCURACY_COLUMNS = {
  ...NAME_COLUMNS,
  rank: RANK_COLUMN,
  accuracy: estimateColumn("Accuracy", (row) => row.accuracy, finePercent, { ends: true }),
  chance: numberColumn("Chance", (row) => row.chance, finePercent),
  questions: countColumn("Questions", (row) => row.questions),
  correct: countColumn("Correct", (row) => row.correct),
  shortened: countColumn("With fewer examples", (row) => row.shortened),
  tooLong: countColumn("Too long", (row) => row.tooLong),
  unreadable: countColumn("Unreadable", (row) => row.unreadable),
  ...FACT_COLUMNS,
} satisfies Columns<AccuracyResult>;

export const ABOVE_CHANCE_COLUMN: Column<AccuracyResult> = textColumn("Above chance", isAboveChance, (isAbove) =>
  isAbove ? "yes" : "not shown",
);
