// What every view says of a comparison of runs.
import type { Change, CompareRecord, RunPair } from "../record/compare.js";
import { type Column, type Columns, countColumn, estimateColumn, numberColumn, textColumn } from "./columns.js";
import { decimal, finePercent, hundredths, type NumberFormat } from "./format.js";

/** A view's short name for a run. */
export type RunNamer = (label: string) => string;

export const scoreFormat = ({ score }: CompareRecord): NumberFormat => (score === "accuracy" ? finePercent : decimal);

/** Changes between unrelated models are shown only where a check rests on them. */
export const shownChanges = ({ changes, maxDrop }: CompareRecord) =>
  changes.filter(({ validated, languages }) => (validated || maxDrop) && languages.length > 0);

/** English's own accuracy, where it is known, counts as one more language. */
export const changedLanguages = ({ languages, english }: CompareRecord["changes"][number]): Change[] =>
  languages.concat(english ?? []);

/** Each run's score in a language, and the runs that are best in it. */
export function scoreColumns(record: CompareRecord, nameOf: RunNamer): Column<CompareRecord["languages"][number]>[] {
  const { runs, languages } = record;
  const best = (winners: string[]) =>
    winners.length === runs.length ? "cannot tell" : winners.map(nameOf).join(" or ");
  type Row = (typeof languages)[number];
  return [
    ...runs.map(({ label }, index) =>
      estimateColumn(nameOf(label), (row: Row) => row.scores[index], scoreFormat(record), {
        ends: record.score === "accuracy",
      }),
    ),
    ...(languages.some(({ winners }) => winners)
      ? [textColumn("Best", ({ winners }: Row) => winners && best(winners))]
      : []),
  ];
}

export const orderColumns = (nameOf: RunNamer) =>
  ({
    a: textColumn("Run", (pair) => pair.a, nameOf),
    b: textColumn("Other run", (pair) => pair.b, nameOf),
    languages: countColumn("Languages", (pair) => pair.languages),
    commonSublist: numberColumn("Common sublist", (pair) => pair.commonSublist, hundredths),
    randomSublist: numberColumn("By chance", (pair) => pair.randomSublist, hundredths),
    spearman: numberColumn("Spearman", (pair) => pair.spearman, hundredths),
    kendall: numberColumn("Kendall", (pair) => pair.kendall, hundredths),
  }) satisfies Columns<RunPair>;

export const changeColumns = (record: CompareRecord) =>
  ({
    difference: estimateColumn("Change", (change) => change.difference, scoreFormat(record), { ends: true }),
    p: numberColumn(
      "p",
      ({ p }) => p,
      (p) => (p != null && p < 0.001 ? "<0.001" : decimal(p)),
    ),
    paired: textColumn(
      "Paired",
      ({ paired }) => paired,
      (paired) => (paired ? "yes" : "no"),
    ),
    verdict: textColumn("Verdict", ({ verdict }) => verdict),
  }) satisfies Columns<Change>;
