// What every view says of a `languages` or an `accuracy` run.

import type { AccuracyResult } from "../record/accuracy.js";
import type { Against, LanguageResult, LanguagesRecord } from "../record/languages.js";
import type { Estimate } from "../stats/intervals.js";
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
import { finePercent, hundredths, times } from "./format.js";

export const SCORE_MEANINGS = {
  alignment: "how much closer a text is to its translation than to other texts; 0 is chance",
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

export const shownCorrelations = ({ correlations }: Against) => correlations.filter(({ languages }) => languages > 0);

/** Whether the whole interval lies above chance. Null without an interval. */
export const isAboveChance = (score: Estimate | null, chance: number | null): boolean | null =>
  score?.low == null || chance === null ? null : score.low > chance;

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
  ...FACT_COLUMNS,
} satisfies Columns<AccuracyResult>;

export const ABOVE_CHANCE_COLUMN: Column<AccuracyResult> = textColumn(
  "Above chance",
  ({ accuracy, chance }) => isAboveChance(accuracy, chance),
  (isAbove) => (isAbove ? "yes" : "not shown"),
);
