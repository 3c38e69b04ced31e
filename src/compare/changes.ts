import { LingrankError } from "../errors.js";
import { lossOf } from "../present/compare.js";
import type { AccuracyRecord } from "../record/accuracy.js";
import type { Change, CompareRecord } from "../record/compare.js";
import type { LanguagesRecord } from "../record/languages.js";
import { mean, variance, withoutGaps } from "../stats/descriptive.js";
import { type Estimate, errorInterval, tInterval } from "../stats/intervals.js";
import { LEVEL } from "../stats/samples.js";
import { holm, pairedTest, significantPairs, welchTest } from "../stats/significance.js";
import {
  comparableAccuracyRuns,
  haveSameTexts,
  type LanguageRow,
  pairedSamples,
  type RunLanguage,
} from "./comparable-run.js";

/** What run `index` gained and lost against the first run, in the languages that both have. Largest loss first. */
export function measureChanges(rows: readonly LanguageRow[], index: number): Change[] {
  const changes = rows.flatMap(({ id, name, entries: { 0: before, [index]: after } }) =>
    before && after ? { id, name, ...testChange(before, after), verdict: "unclear" as Change["verdict"] } : [],
  );
  const tested = changes.filter((change) => change.p !== null);
  const corrected = holm(tested.map((change) => change.p!));
  for (const [place, change] of tested.entries()) {
    change.p = corrected[place]!;
    if (change.p <= 1 - LEVEL) change.verdict = lossOf(change) < 0 ? "gain" : "loss";
  }
  return changes.sort((a, b) => lossOf(b) - lossOf(a));
}

/** The runs that no other beats significantly in a language. Null unless two or more had the same texts. */
export function findWinners(entries: LanguageRow["entries"], labels: readonly string[]): string[] | null {
  const tested = entries.flatMap((entry, run) => (entry?.score.low == null ? [] : { ...entry, label: labels[run]! }));
  if (
    tested.length < 2 ||
    tested.some(
      (entry) => !haveSameTexts(entry, tested[0]!) || (entry.lowerIsBetter && !pairedSamples(entry, tested[0]!)),
    )
  )
    return null;
  const pairs = significantPairs(tested.length, (i, j) => {
    const change = testChange(tested[j]!, tested[i]!);
    return { difference: -lossOf(change), p: change.p! };
  });
  return tested.flatMap(({ label }, index) => (pairs.some(({ worse }) => worse === index) ? [] : label));
}

function testChange(before: RunLanguage, after: RunLanguage): Pick<Change, "difference" | "share" | "p" | "paired"> {
  const value = after.score.value - before.score.value;
  const shareOf = (base: number, { value, low, high }: Estimate) =>
    before.lowerIsBetter && {
      share: { value: value / base, low: low === null ? null : low / base, high: high === null ? null : high / base },
    };
  const result = (difference: Estimate, p: number | null, paired: boolean, base = before.score.value) => ({
    difference,
    ...shareOf(base, difference),
    p,
    paired,
  });
  if (before.score.low === null || after.score.low === null)
    return result({ value, low: null, high: null }, null, false);

  const paired = pairedSamples(after, before);
  if (paired) {
    const [a, b] = paired;
    return result(
      tInterval(withoutGaps(a.map((score, at) => score - b[at]!)), LEVEL),
      pairedTest(a, b).p,
      true,
      mean(withoutGaps(b)),
    );
  }
  const [a, b] = [after.sample.values, before.sample.values];
  const error = Math.sqrt(variance(a) / a.length + variance(b) / b.length);
  return result(errorInterval(value, error, Math.min(a.length, b.length) - 1, LEVEL), welchTest(a, b).p, false);
}

type EnglishChange = NonNullable<CompareRecord["changes"][number]["english"]>;

/**
 * How English's accuracy changed from the first ranked model to each later one. Alignment is measured against
 * English, so it cannot show that. Empty unless there are runs of both kinds.
 */
export function englishChanges(rankings: LanguagesRecord[], accuracies: AccuracyRecord[]): EnglishChange[] {
  if (rankings.length === 0 || accuracies.length === 0) return [];
  const matched = rankings.flatMap(
    ({ model }) => accuracies.find((run) => run.model.revision === model.revision) ?? [],
  );
  if (rankings.length < 2 || matched.length < rankings.length || accuracies.some((run) => !matched.includes(run))) {
    refuse(
      "Give two or more runs of one kind, or for each model both a languages run and an accuracy run. " +
        "To correlate the two kinds, use lingrank languages --against.",
    );
  }
  const english = matched.map((run) => ({ ...run, languages: run.languages.filter(({ code }) => code === "eng") }));
  const [before, ...later] = comparableAccuracyRuns(english).map(
    ({ model, entries }) => entries[0] ?? refuse(`The accuracy run of ${model} has no English.`),
  ) as [RunLanguage, ...RunLanguage[]];
  return later.map((after) => {
    if (after.textHash !== before.textHash) refuse("The accuracy runs differ in their English questions or examples.");
    const [change] = measureChanges([{ ...before, entries: [before, after] }], 1);
    return { ...change!, name: "English (accuracy)", before: before.score, after: after.score };
  });
}

function refuse(message: string): never {
  throw new LingrankError("bad-input", message);
}
