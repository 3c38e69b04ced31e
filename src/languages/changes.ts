import type { Change } from "../record/compare.js";
import { variance, withoutGaps } from "../stats/descriptive.js";
import { errorInterval, tInterval } from "../stats/intervals.js";
import { holm, significantPairs } from "../stats/significance.js";
import type { Entry, Row } from "./contender.js";
import { compareSamples, LEVEL, overlapEnough } from "./estimates.js";

/** What run `index` gained and lost against the first run, in the languages that both have. Largest loss first. */
export function measureChanges(rows: readonly Row[], index: number): Change[] {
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
export function findWinners(entries: Row["entries"], labels: readonly string[]): string[] | null {
  const field = entries.flatMap((entry, run) => (entry?.score.low == null ? [] : { ...entry, label: labels[run]! }));
  if (field.length < 2 || field.some(({ textHash }) => textHash !== field[0]!.textHash)) return null;
  const pairs = significantPairs(field.length, (i, j) => compareSamples(field[i]!.sample, field[j]!.sample, true));
  return field.flatMap(({ label }, index) => (pairs.some(({ worse }) => worse === index) ? [] : label));
}

function testChange(before: Entry, after: Entry): Pick<Change, "difference" | "p" | "paired"> {
  const value = after.score.value - before.score.value;
  if (before.score.low === null || after.score.low === null) {
    return { difference: { value, low: null, high: null }, p: null, paired: false };
  }
  const sameTexts = before.textHash === after.textHash;
  const { p } = compareSamples(after.sample, before.sample, sameTexts);
  if (sameTexts && overlapEnough(after.sample, before.sample)) {
    const differences = after.sample.byPosition.map((score, at) => score - before.sample.byPosition[at]!);
    return { difference: tInterval(withoutGaps(differences), LEVEL), p, paired: true };
  }

  const [a, b] = [after.sample.values, before.sample.values];
  const error = Math.sqrt(variance(a) / a.length + variance(b) / b.length);
  return { difference: errorInterval(value, error, Math.min(a.length, b.length) - 1, LEVEL), p, paired: false };
}
