// What every view says of a comparison of runs.
import type { Change, CompareRecord, RunPair, TestedScore } from "../record/compare.js";
import { groupBy } from "../stats/descriptive.js";
import { type Column, type Columns, countColumn, estimateColumn, numberColumn, textColumn } from "./columns.js";
import { capitalised, decimal, finePercent, hundredths, lastPart, listed, type NumberFormat } from "./format.js";

/** A view's short name for a run. */
export type RunNamer = (label: string) => string;

/** Drops the owners from the runs' labels, as long as that keeps them apart. */
export function shortLabels({ runs }: CompareRecord): RunNamer {
  return new Set(runs.map(({ label }) => lastPart(label))).size === runs.length ? lastPart : (label) => label;
}

export const SCORE_NAMES: Record<TestedScore, string> = {
  alignment: "alignment",
  similarity: "similarity",
  parity: "parity",
  bitsPerByte: "bits per byte",
  lastBlock: "the last block's alignment",
  accuracy: "accuracy",
};

export const scoreFormat = (score: TestedScore): NumberFormat => (score === "accuracy" ? finePercent : decimal);

/** What `--max-drop` is set against. A gain is negative. */
export const lossOf = ({ difference, share }: Pick<Change, "difference" | "share">): number =>
  share?.value ?? -difference.value;

/** Each later run's changes, score by score. English's own accuracy, where it is known, counts as one more language. */
export const allChanges = ({ score, changes }: Pick<CompareRecord, "score" | "changes">) =>
  changes.flatMap(({ base, run, validated, languages, others, english }) =>
    [{ score, languages: languages.concat(english ?? []) }, ...others].map((table) => ({
      ...table,
      base,
      run,
      validated: validated || table.score === "bitsPerByte",
    })),
  );
export type ScoreChanges = ReturnType<typeof allChanges>[number];

/** Changes between unrelated models are shown only where a check rests on them. */
export const shownChanges = (record: CompareRecord) =>
  allChanges(record).filter(({ validated, languages }) => (validated || record.maxDrop) && languages.length > 0);

export const lossesOver = (record: Pick<CompareRecord, "score" | "changes">, allowed: number) =>
  allChanges(record).flatMap(({ run, score, languages }) =>
    languages.flatMap((change) =>
      change.verdict === "loss" && lossOf(change) > allowed ? { run, score, id: change.id } : [],
    ),
  );

/** "de, fr (tuned, bits per byte); ...". */
export function failedChecks(record: CompareRecord, nameOf: RunNamer): string {
  const groups = groupBy(
    lossesOver(record, record.maxDrop!.allowed),
    ({ run, score }) => `${nameOf(run)}, ${SCORE_NAMES[score]}`,
  );
  return Array.from(groups, ([what, losses]) => `${listed(losses.map(({ id }) => id))} (${what})`).join("; ");
}

/** The table that can name the best comes first. */
export function scoreTables({ score, languages, bitsPerByte }: CompareRecord) {
  const loss =
    bitsPerByte && score !== "bitsPerByte" ? [{ score: "bitsPerByte" as const, languages: bitsPerByte }] : [];
  return [...loss, { score, languages }];
}
export type ScoreTable = ReturnType<typeof scoreTables>[number];

export const scoreTitle = (score: TestedScore) =>
  `${capitalised(SCORE_NAMES[score])}, with 95% intervals${score === "bitsPerByte" ? "; lower is better" : ""}`;

/** Each run's score in a language, and the runs that are best in it. */
export function scoreColumns(
  { runs }: CompareRecord,
  { score, languages }: ScoreTable,
  nameOf: RunNamer,
): Column<CompareRecord["languages"][number]>[] {
  const best = (winners: string[]) =>
    winners.length === runs.length ? "cannot tell" : winners.map(nameOf).join(" or ");
  type Row = (typeof languages)[number];
  const namesBest = (score === "accuracy" || score === "bitsPerByte") && languages.some(({ winners }) => winners);
  return [
    ...runs.map(({ label }, index) =>
      estimateColumn(nameOf(label), (row: Row) => row.scores[index], scoreFormat(score), {
        ends: score === "accuracy",
      }),
    ),
    ...(namesBest ? [textColumn("Best", ({ winners }: Row) => winners && best(winners))] : []),
  ];
}

/** Bits per byte do not order languages. */
export const hasOrder = ({ score }: CompareRecord) => score !== "bitsPerByte";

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

export const changeColumns = (score: TestedScore) =>
  ({
    difference: estimateColumn("Change", (change) => change.difference, scoreFormat(score), { ends: true }),
    share: estimateColumn("As a share", (change) => change.share, finePercent, { ends: true }),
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
