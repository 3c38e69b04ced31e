import { LingrankError } from "../errors.js";
import type { AccuracyRecord } from "../record/accuracy.js";
import type { Change, CompareRecord } from "../record/compare.js";
import type { LanguagesRecord } from "../record/languages.js";
import { variance, withoutGaps } from "../stats/descriptive.js";
import { errorInterval, tInterval } from "../stats/intervals.js";
import { compareSamples, LEVEL, overlapEnough } from "../stats/samples.js";
import { holm, significantPairs } from "../stats/significance.js";
import { comparableAccuracyRuns, haveSameTexts, type LanguageRow, type RunLanguage } from "./comparable-run.js";

/** What run `index` gained and lost against the first run, in the languages that both have. Largest loss first. */
export function measureChanges(rows: readonly LanguageRow[], index: number): Change[] {
  const changes = rows.flatMap(({ id, name, entries: { 0: before, [index]: after } }) =>
    before && after ? { id, name, ...testChange(before, after), verdict: "unclear" as Change["verdict"] } : [],
  );
  const tested = changes.filter((change) => change.p !== null);
  const corrected = holm(tested.map((change) => change.p!));
  for (const [place, change] of tested.entries()) {
    change.p = corrected[place]!;
    if (change.p <= 1 - LEVEL) change.verdict = change.difference.value > 0 ? "gain" : "loss";
  }
  return changes.sort((a, b) => a.difference.value - b.difference.value);
}

/** The runs that no other beats significantly in a language. Null unless two or more had the same questions. */
export function findWinners(entries: LanguageRow["entries"], labels: readonly string[]): string[] | null {
  const tested = entries.flatMap((entry, run) => (entry?.score.low == null ? [] : { ...entry, label: labels[run]! }));
  if (tested.length < 2 || tested.some(({ textHash }) => textHash !== tested[0]!.textHash)) return null;
  const pairs = significantPairs(tested.length, (i, j) => compareSamples(tested[i]!.sample, tested[j]!.sample, true));
  return tested.flatMap(({ label }, index) => (pairs.some(({ worse }) => worse === index) ? [] : label));
}

function testChange(before: RunLanguage, after: RunLanguage): Pick<Change, "difference" | "p" | "paired"> {
  const value = after.score.value - before.score.value;
  if (before.score.low === null || after.score.low === null) {
    return { difference: { value, low: null, high: null }, p: null, paired: false };
  }
  const sameTexts = haveSameTexts(before, after);
  const { p } = compareSamples(after.sample, before.sample, sameTexts);
  if (sameTexts && overlapEnough(after.sample, before.sample)) {
    const differences = after.sample.byPosition.map((score, at) => score - before.sample.byPosition[at]!);
    return { difference: tInterval(withoutGaps(differences), LEVEL), p, paired: true };
  }

  const [a, b] = [after.sample.values, before.sample.values];
  const error = Math.sqrt(variance(a) / a.length + variance(b) / b.length);
  return { difference: errorInterval(value, error, Math.min(a.length, b.length) - 1, LEVEL), p, paired: false };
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
