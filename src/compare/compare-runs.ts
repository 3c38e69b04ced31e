import { z } from "zod";
import { matchLanguage } from "../catalog/find.js";
import { LingrankError } from "../errors.js";
import { checkOptions, checkValue } from "../options.js";
import { lossesOver, SCORE_NAMES } from "../present/compare.js";
import { capitalised, listed } from "../present/format.js";
import { isParallel } from "../present/languages.js";
import type { AccuracyRecord } from "../record/accuracy.js";
import { recordHeader } from "../record/common.js";
import {
  COMPARE_SCORES,
  type CompareRecord,
  type CompareScore,
  type RunPair,
  type TestedScore,
} from "../record/compare.js";
import type { LanguagesRecord } from "../record/languages.js";
import { upToDate } from "../record/run.js";
import { kendall, spearman } from "../stats/correlation.js";
import { commonSublistRatio, randomSublistRatio } from "../stats/sublist.js";
import { contentHash } from "../store/content-hash.js";
import { englishChanges, findWinners, measureChanges } from "./changes.js";
import {
  type ComparableRun,
  comparableAccuracyRuns,
  comparableLanguagesRuns,
  haveSameTexts,
  isRelated,
  type LanguageRow,
  type LanguagesScore,
} from "./comparable-run.js";

export interface CompareOptions {
  /** Default: the score that the first run was sorted by, or for monolingual runs `bitsPerByte`. */
  by?: CompareScore;
  /**
   * A significant loss against the first run that is larger than this is listed in `maxDrop.exceeded`. It is in the
   * scores' own units, and for bits per byte a share.
   */
  maxDrop?: number;
  /** One name per run. Default: the models' names. */
  labels?: readonly string[];
}

const OPTIONS = { by: z.enum(COMPARE_SCORES), maxDrop: z.number(), labels: z.array(z.string()) };
const recordsSchema = z.array(
  z.looseObject({ kind: z.enum(["languages", "accuracy"], "expected runs of languages or accuracy") }),
);

/** The runs by one score. */
interface Table {
  score: TestedScore;
  runs: ComparableRun[];
  rows: LanguageRow[];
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
  checkValue("records", recordsSchema, given);
  checkOptions(OPTIONS, options);
  const rankings = given.filter((record) => record.kind === "languages").map(upToDate);
  const accuracies = given.filter((record) => record.kind === "accuracy");
  const records = rankings.length > 0 ? rankings : accuracies;
  const english = englishChanges(rankings, accuracies);
  checkFit(records, options);
  const { maxDrop } = options;
  const by = options.by ?? (rankings.every(isParallel) ? rankings[0]?.settings.by : "bitsPerByte");
  const score = by ?? "accuracy";
  const labels = distinctLabels(options.labels ?? records.map((record) => record.model.name));
  if (maxDrop !== undefined)
    for (const [index, record] of rankings.entries()) requireWholeModel(record, labels[index]!);
  const tables = by
    ? scoresToTest(rankings, labels, by, maxDrop !== undefined).map((own) =>
        tableOf(own, comparableLanguagesRuns(rankings, labels, own)),
      )
    : [tableOf(score, comparableAccuracyRuns(accuracies, labels))];
  const [main, ...others] = tables as [Table, ...Table[]];
  const { runs, rows } = main;
  const loss = tables.find((table) => table.score === "bitsPerByte");
  const pairs = runs.flatMap((_, a) => runs.slice(a + 1).map((_, after) => comparePair(runs, rows, a, a + 1 + after)));
  const changes = runs.slice(1).map((run, index) => ({
    base: runs[0]!.label,
    run: run.label,
    validated: main === loss || isRelated(runs, rows, index + 1),
    languages: measureChanges(rows, index + 1),
    others: others.map((table) => ({ score: table.score, languages: measureChanges(table.rows, index + 1) })),
    english: english[index] ?? null,
  }));
  const winners = new Map((by ? loss : main)?.rows.map(({ id, entries }) => [id, findWinners(entries, labels)]));
  const sideBySide = (table: Table) =>
    table.rows.map(({ id, name, resource, entries }) => ({
      id,
      name,
      resource,
      scores: entries.map((entry) => entry?.score ?? null),
      winners: winners.get(id) ?? null,
    }));

  if (maxDrop !== undefined) for (const table of tables) requireCheckable(table);
  const exceeded = lossesOver({ score, changes }, maxDrop ?? Infinity).map(
    ({ run, id }) => [JSON.stringify([run, id]), { run, id }] as const,
  );
  const parts = { score, runs: runs.map((run) => contentHash(run.signature).slice(0, 8)), "max-drop": maxDrop };
  const timing = { loadSeconds: 0, scoreSeconds: (performance.now() - started) / 1000, tokens: 0 };
  const warnings = [
    ...incomparable(main, changes, [...winners.values()].some(Boolean)),
    ...comparisonWarnings(main, pairs),
  ];
  return {
    ...recordHeader("compare", parts, timing, warnings),
    score,
    runs: runs.map(({ label, model, signature }) => ({ label, model, signature })),
    pairs,
    languages: sideBySide(main),
    bitsPerByte: loss ? sideBySide(loss) : null,
    changes,
    maxDrop: maxDrop === undefined ? null : { allowed: maxDrop, exceeded: [...new Map(exceeded).values()] },
  };
}

const tableOf = (score: TestedScore, runs: ComparableRun[]): Table => ({ score, runs, rows: joinLanguages(runs) });

function checkFit(records: readonly { kind: string }[], { by, maxDrop, labels }: CompareOptions): void {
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

/** `by` first. A gate takes each further score that the first run has. */
function scoresToTest(
  records: readonly LanguagesRecord[],
  labels: readonly string[],
  by: CompareScore,
  isGate: boolean,
): LanguagesScore[] {
  const has = (score: LanguagesScore) => (record: LanguagesRecord) =>
    record.languages.some((language) => language[score]);
  for (const [index, record] of records.entries()) {
    const lack =
      (by !== "bitsPerByte" && !isParallel(record) && "was run on text that is not parallel") ||
      ((by === "bitsPerByte" || by === "parity") &&
        !has("bitsPerByte")(record) &&
        "is an encoder's run, or was made without the loss");
    if (lack) throw new LingrankError("bad-input", `${labels[index]} ${lack}, so it has no ${SCORE_NAMES[by]}.`);
  }
  const further = (["alignment", "bitsPerByte", "lastBlock"] as const).filter((score) =>
    isGate ? has(score)(records[0]!) : score !== "alignment" && records.every(has(score)),
  );
  const scores = [...new Set([by, ...further])];
  const older = labels.filter((_, index) => !records[index]!.settings.spellingRemoved);
  if (scores.includes("alignment") && older.length > 0 && older.length < records.length) {
    throw new LingrankError(
      "bad-input",
      `The alignment of ${listed(older)} is an older score that rewarded shared spelling, and cannot be set against today's. ` +
        `Make that run again${isGate ? "" : ", or compare --by similarity"}.`,
    );
  }
  return scores;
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

/** The one caution that outweighs the others. */
function incomparable({ score }: Table, changes: CompareRecord["changes"], hasWinners: boolean): string[] {
  if (changes.every(({ validated }) => validated)) return [];
  const instead = hasWinners
    ? "Bits per byte can, and name the best."
    : "To choose a model, compare decoders' bits per byte on the same texts, or accuracy runs.";
  return [
    `${capitalised(score)} cannot be compared between unrelated models, so its differences are unvalidated. ${instead}`,
  ];
}

function comparisonWarnings({ score, runs, rows }: Table, pairs: RunPair[]): string[] {
  const warnings = pairs.flatMap(({ a, b, languages, differences }) => [
    ...(languages === 0 ? [`${a} and ${b} have no language in common.`] : []),
    ...(differences.length > 0 ? [`${a} and ${b} differ in ${differences.join("; ")}.`] : []),
  ]);
  for (const [index, { label }] of runs.entries()) {
    const absent = rows.flatMap(({ id, entries }) => (entries[index] ? [] : id));
    if (absent.length > 0) warnings.push(`${label} has no ${SCORE_NAMES[score]} for ${listed(absent)}.`);
  }
  return warnings;
}

/** Damage to a block that was never run would pass unseen. */
function requireWholeModel({ model, settings }: LanguagesRecord, label: string): void {
  const read = settings.blocksRead ?? Math.max(...settings.layers);
  if (read >= model.blocks) return;
  throw new LingrankError(
    "bad-input",
    `--max-drop cannot check ${label}: that run read only ${read} of its ${model.blocks} blocks. Make it again, without --no-loss.`,
  );
}

/** A check that cannot be made must not pass, so runs that measured different things are refused. */
function requireCheckable({ score, runs, rows }: Table): void {
  const isTestable = (entry: LanguageRow["entries"][number] | undefined) => entry?.score.low != null;
  const due = rows.filter(({ entries }) => isTestable(entries[0]));
  for (const [index, { label, task }] of [...runs.entries()].slice(1)) {
    const untested = due.flatMap(({ id, entries }) => (isTestable(entries[index]) ? [] : id));
    const common = rows.filter(({ entries }) => entries[0] && entries[index]);
    const different = [...differences(runs[0]!.task, task), ...otherTexts(common, 0, index)];
    const obstacle =
      (different.length > 0 && `they differ in ${different.join("; ")}`) ||
      (untested.length > 0 && `${label} lacks ${listed(untested)} in ${SCORE_NAMES[score]}`) ||
      (due.length === 0 && "no language has enough results for a test");
    if (obstacle)
      throw new LingrankError("bad-input", `--max-drop cannot check ${label} against ${runs[0]!.label}: ${obstacle}.`);
  }
}
