import { LingrankError } from "../../errors.js";
import type { AccuracyRecord } from "../../record/accuracy.js";
import type { CompareRecord } from "../../record/compare.js";
import type { LanguagesRecord } from "../../record/languages.js";
import { measureChanges } from "../changes.js";
import { accuracyContenders, type Entry } from "../contender.js";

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
  const [before, ...later] = accuracyContenders(english).map(
    ({ model, entries }) => entries[0] ?? refuse(`The accuracy run of ${model} has no English.`),
  ) as [Entry, ...Entry[]];
  return later.map((after) => {
    if (after.textHash !== before.textHash) refuse("The accuracy runs differ in their English questions or examples.");
    const [change] = measureChanges([{ ...before, entries: [before, after] }], 1);
    return { ...change!, name: "English (accuracy)", before: before.score, after: after.score };
  });
}

function refuse(message: string): never {
  throw new LingrankError("bad-input", message);
}
