import { matchLanguage } from "../catalog/find.js";
import { LingrankError } from "../errors.js";
import { changedLanguages } from "../present/compare.js";
import { listed } from "../present/format.js";
import type { AccuracyRecord } from "../record/accuracy.js";
import { recordHeader } from "../record/common.js";
import type { CompareRecord, RunPair } from "../record/compare.js";
import type { LanguagesRecord, RankingScore } from "../record/languages.js";
import { kendall, spearman } from "../stats/correlation.js";
import { commonSublistRatio, randomSublistRatio } from "../stats/sublist.js";
import { contentHash } from "../store/content-hash.js";
import { englishChanges, findWinners, measureChanges } from "./changes.js";
import {
  type ComparableRun,
  comparableAccuracyRuns,
  comparableLanguagesRun,
  haveSameTexts,
  isRelated,
  type LanguageRow,
} from "./comparable-run.js";

export interface CompareOptions {
  /** Default: the score that the first run was sorted by. */
  by?: RankingScore;
  /** A significant loss against the first run that is larger than this is listed in `maxDrop.exceeded`. */
  maxDrop?: number;
  /** One name per run. Default: the models' names. */
  labels?: readonly string[];
}

/**
 * Sets runs side by side. Gains and losses are measured against the first. Where `languages` runs and accuracy runs
 * are mixed, the former are compared, and the latter add each model's accuracy in English.
 */
export function compareRuns(
  given: readonly (LanguagesRecord | AccuracyRecord)[],
  options: CompareOptions = {},
): CompareRecord {
  const started = performance.now();
  const rankings = given.filter((record) => record.kind === "languages");
  const accuracies = given.filter((record) => record.kind === "accuracy");
  const records = rankings.length > 0 ? rankings : accuracies;
  const english = englishChanges(rankings, accuracies);
  checkOptions(records, options);
  const by = options.by ?? rankings[0]?.settings.by;
  const score = by ?? "accuracy";
  const labels = distinctLabels(options.labels ?? records.map((record) => record.model.name));
  const runs = by
    ? rankings.map((record, index) => comparableLanguagesRun(record, labels[index]!, by))
    : comparableAccuracyRuns(accuracies, labels);
  const rows = joinLanguages(runs);
  const pairs = runs.flatMap((_, a) => runs.slice(a + 1).map((_, after) => comparePair(runs, rows, a, a + 1 + after)));
  const changes = runs.slice(1).map((run, index) => ({
    base: runs[0]!.label,
    run: run.label,
    validated: isRelated(runs, rows, index + 1),
    languages: measureChanges(rows, index + 1),
    english: english[index] ?? null,
  }));

  const parts = { score, runs: runs.map((run) => contentHash(run.signature).slice(0, 8)), "max-drop": options.maxDrop };
  const timing = { loadSeconds: 0, scoreSeconds: (performance.now() - started) / 1000, tokens: 0 };
  return {
    ...recordHeader("compare", parts, timing, comparisonWarnings(runs, rows, pairs, score)),
    score,
    runs: runs.map(({ label, model, signature }) => ({ label, model, signature })),
    pairs,
    languages: rows.map(({ id, name, resource, entries }) => ({
      id,
      name,
      resource,
      scores: entries.map((entry) => entry?.score ?? null),
      winners: by ? null : findWinners(entries, labels),
    })),
    changes,
    maxDrop: options.maxDrop === undefined ? null : checkDrop(runs, rows, changes, options.maxDrop),
  };
}

function checkOptions(records: readonly { kind: string }[], { by, maxDrop, labels }: CompareOptions): void {
  if (records.length < 2) throw new LingrankError("bad-option", "A comparison needs two runs or more.");
  if (by && records[0]!.kind === "accuracy")
    throw new LingrankError("bad-option", `An accuracy run has no ${by}. Leave out --by.`);
  if (maxDrop !== undefined && !(maxDrop >= 0 && maxDrop < 1)) {
    throw new LingrankError("bad-option", `--max-drop is in the score's own units, from 0 to under 1, not ${maxDrop}.`);
  }
  if (labels && labels.length !== records.length) {
    throw new LingrankError("bad-option", `There are ${records.length} runs, but ${labels.length} labels.`);
  }
}

function distinctLabels(names: readonly string[]): string[] {
  return names.map((name, index) => (names.indexOf(name) === names.lastIndexOf(name) ? name : `${name} #${index + 1}`));
}

/** One row per language, in the first run's order. Corpora spell languages differently, so `de` joins `deu`. */
function joinLanguages(runs: readonly ComparableRun[]): LanguageRow[] {
  const rows = new Map<string, LanguageRow>();
  for (const [index, { entries }] of runs.entries()) {
    const ids = new Set(entries.map((entry) => entry.id));
    const freeRows = [...rows.keys()].filter((id) => !ids.has(id));
    const freeIds = [...ids].filter((id) => !rows.has(id));
    for (const entry of entries) {
      const match = rows.has(entry.id) ? null : matchLanguage(entry.id, freeRows);
      const id = match !== null && matchLanguage(match, freeIds) === entry.id ? match : entry.id;
      if (!rows.has(id))
        rows.set(id, { id, name: entry.name, resource: entry.resource, entries: runs.map(() => null) });
      rows.get(id)!.entries[index] = entry;
    }
  }
  return [...rows.values()];
}

function comparePair(runs: readonly ComparableRun[], rows: readonly LanguageRow[], a: number, b: number): RunPair {
  const common = rows.filter(({ entries }) => entries[a] && entries[b]);
  const [first, second] = [a, b].map((run) => common.map((row) => row.entries[run]!.score.value)) as [
    number[],
    number[],
  ];
  const order = (values: number[]) => [...values.keys()].sort((i, j) => values[j]! - values[i]!);
  const hasOrder = common.length >= 2;
  return {
    a: runs[a]!.label,
    b: runs[b]!.label,
    languages: common.length,
    commonSublist: hasOrder ? commonSublistRatio(order(first), order(second)) : null,
    randomSublist: hasOrder ? randomSublistRatio(common.length) : null,
    spearman: spearman(first, second),
    kendall: kendall(first, second),
    differences: [
      ...differences(runs[a]!.task, runs[b]!.task),
      ...differences(runs[a]!.settings, runs[b]!.settings),
      ...otherTexts(common, a, b),
    ],
  };
}

function differences(a: Record<string, string>, b: Record<string, string>): string[] {
  return Object.keys(a).flatMap((name) => (a[name] === b[name] ? [] : `${name} (${a[name]} against ${b[name]})`));
}

function otherTexts(rows: readonly LanguageRow[], a: number, b: number): string[] {
  const ids = rows.flatMap(({ id, entries }) => (haveSameTexts(entries[a]!, entries[b]!) ? [] : id));
  return ids.length === 0 ? [] : [`the texts of ${listed(ids)}`];
}

function comparisonWarnings(runs: ComparableRun[], rows: LanguageRow[], pairs: RunPair[], score: string): string[] {
  const warnings = pairs.flatMap(({ a, b, languages, differences }) => [
    ...(languages === 0 ? [`${a} and ${b} have no language in common.`] : []),
    ...(differences.length > 0 ? [`${a} and ${b} differ in ${differences.join("; ")}.`] : []),
  ]);
  for (const [index, { label }] of runs.entries()) {
    const absent = rows.flatMap(({ id, entries }) => (entries[index] ? [] : id));
    if (absent.length > 0) warnings.push(`${label} has no ${score} for ${listed(absent)}.`);
  }
  if (runs.some((_, index) => !isRelated(runs, rows, index))) {
    warnings.push(
      `Differences in ${score} between unrelated models are unvalidated: it orders the languages of one model. ` +
        "To choose a model for a language, compare accuracy runs.",
    );
  }
  return warnings;
}

/** A check that cannot be made must not pass, so runs that measured different things are refused. */
function checkDrop(runs: ComparableRun[], rows: LanguageRow[], changes: CompareRecord["changes"], allowed: number) {
  for (const [index, { base, run, languages }] of changes.entries()) {
    const tested = new Set(languages.flatMap(({ id, p }) => (p === null ? [] : id)));
    const untested = rows.flatMap(({ id, entries }) => (entries[0]?.score.low == null || tested.has(id) ? [] : id));
    const common = rows.filter(({ entries }) => entries[0] && entries[index + 1]);
    const different = [...differences(runs[0]!.task, runs[index + 1]!.task), ...otherTexts(common, 0, index + 1)];
    const obstacle =
      (different.length > 0 && `they differ in ${different.join("; ")}`) ||
      (untested.length > 0 && `${run} lacks ${listed(untested)}`) ||
      (tested.size === 0 && "no language has enough results for a test");
    if (obstacle) throw new LingrankError("bad-input", `--max-drop cannot check ${run} against ${base}: ${obstacle}.`);
  }
  const exceeded = changes.flatMap((change) =>
    changedLanguages(change).flatMap(({ id, verdict, difference }) =>
      verdict === "loss" && -difference.value > allowed ? { run: change.run, id } : [],
    ),
  );
  return { allowed, exceeded };
}
