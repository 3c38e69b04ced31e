import { z } from "zod";
import { LingrankError } from "../../errors.js";
import { delimiterOption } from "../../formats/table/read.js";
import { isErrorScore } from "../../formats/translations/metric-names.js";
import { inputName, readTranslations } from "../../formats/translations/read.js";
import type { LanguageTable, TranslationInputOptions, TranslationSource } from "../../formats/translations/types.js";
import { describeMetric, type MetricModels } from "../../metrics/registry.js";
import {
  checkOptions,
  checkValue,
  countOption,
  listOption,
  RUN_OPTIONS,
  type RunOptions,
  rowsOption,
} from "../../options.js";
import { counted, listed } from "../../present/format.js";
import { groupBy, median, withoutGaps } from "../../stats/descriptive.js";
import { SEED, shuffled } from "../../stats/random.js";
import { contentHash, shortHash } from "../../store/content-hash.js";
import { canonical, type SolutionGrid, toGrid } from "./grid.js";

/** The options of every function that reads translations. */
export interface InputOptions
  extends RunOptions,
    Omit<TranslationInputOptions, "metrics" | "judges" | "passesOn">,
    Selection {
  /** By metric id, a model other than its default. A new id stands for a sentence-transformers model. */
  models?: MetricModels;
}

export interface TranslationInput {
  name: string;
  /** Of the chosen translations and their imported scores. */
  hash: string;
  /** The chosen solutions on the chosen segments. */
  grids: SolutionGrid[];
  /** The same languages as they were read, by id. Ratings refer to these. */
  whole: Map<string, LanguageTable>;
  /** By metric id, what the input calls its scores. */
  importedAs: Map<string, string>;
  warnings: string[];
}

/** What each command settles for itself. */
export interface ReadOptions extends InputOptions, Pick<TranslationInputOptions, "judges" | "passesOn"> {
  /** Keep one of the segments that have the same source and the same translations. */
  distinct?: boolean;
}

const assignments = z.record(z.string(), z.string());

const INPUT_OPTIONS = {
  ...RUN_OPTIONS,
  models: assignments,
  columns: assignments,
  languages: listOption,
  language: z.string(),
  source: z.string(),
  delimiter: delimiterOption,
  solutions: listOption,
  exclude: z.array(z.string()),
  references: z.boolean(),
  sharedSegments: z.boolean(),
  limit: countOption,
} satisfies Record<keyof InputOptions, z.ZodType>;

/** `own` are a command's further options. */
export function checkArguments(input: TranslationSource, options: object, own: Record<string, z.ZodType>): void {
  checkValue(
    "input",
    z.union([z.string(), listOption, rowsOption], "expected a path, a list of paths, or a list of rows"),
    input,
  );
  checkOptions({ ...INPUT_OPTIONS, ...own }, options);
}

/** `metrics` are the ids to import, if the input has them, besides the usual ones. */
export async function readInput(
  paths: TranslationSource,
  metrics: readonly string[],
  options: ReadOptions,
): Promise<TranslationInput> {
  const name = inputName(paths);
  const idle = Object.keys(options.models ?? {}).find((id) => !metrics.includes(id));
  if (idle !== undefined) {
    throw new LingrankError(
      "bad-option",
      `--models names ${idle}, which is not among the metrics here (${metrics.join(", ")}).`,
    );
  }
  const { languages, importedAs, warnings } = await readTranslations(paths, { ...options, metrics });
  checkSolutionNames(languages, [...(options.solutions ?? []), ...(options.exclude ?? [])]);
  const chosen = languages.map((table) => selectSegments(selectSolutions(table, options), options));
  const tables = options.distinct ? chosen.map(withoutRepeats) : chosen;
  const repeats = tables.flatMap(({ id, segments }, index) => {
    const count = chosen[index]!.segments.length - segments.length;
    return count > 0 ? `${counted(count, "repeat")} in ${id}` : [];
  });
  if (repeats.length > 0)
    warnings.push(`Segments with the same source and translations count once: ${listed(repeats)}.`);
  if (tables.every(({ rows }) => rows.length === 0)) {
    throw new LingrankError("bad-option", `The chosen solutions and segments leave no translations in ${name}.`);
  }
  tables.forEach(checkMetricXSign);

  const references = new Set(languages.flatMap((table) => table.references));
  if (references.size > 0 && !options.references && !options.solutions) {
    const isUsed = [...metrics, ...importedAs.keys()].some((id) => describeMetric(id).needsReference);
    const ways = "--pairs reference judges by them, and --references ranks them as solutions";
    if (!isUsed) warnings.push(`Human references are left out (${[...references].join(", ")}): ${ways}.`);
  }
  return {
    name,
    hash: shortHash(tables.map(hashTable)),
    grids: tables.map(toGrid),
    whole: new Map(languages.map((table) => [table.id, table])),
    importedAs,
    warnings,
  };
}

function hashTable({ id, segments, documents, solutions, sources, translations, scores }: LanguageTable): string {
  return contentHash([id, segments, documents, solutions, sources, translations, Object.fromEntries(scores)]);
}

function checkMetricXSign({ id, scores }: LanguageTable): void {
  for (const metric of [...scores.keys()].filter(isErrorScore)) {
    const errors = withoutGaps(scores.get(metric)!);
    // A median needs a sort, and most input has no negative score at all.
    if (!(errors.some((error) => error < 0) && median(errors) < 0)) continue;
    throw new LingrankError(
      "bad-input",
      `The ${metric} scores of ${id} have the wrong sign: their median is ${median(errors).toPrecision(3)}. ` +
        `MetricX is an error from 0 to 25, where lower is better, and WMT's files hold it negated. Put a minus before its name: --columns ${metric}=-NAME.`,
    );
  }
}

interface Selection {
  /** Use only these solutions. Default: all but the human references that the input marks as such. */
  solutions?: readonly string[];
  /** Leave these solutions out. */
  exclude?: readonly string[];
  /** Treat the input's human references as solutions. */
  references?: boolean;
  /** Use only the segments that every solution has. */
  sharedSegments?: boolean;
  /** A random sample of this many segments in each language. A larger sample contains every smaller one. */
  limit?: number;
}

export function checkSolutionNames(tables: readonly LanguageTable[], names: readonly string[] = []): void {
  const known = new Set(tables.flatMap(({ solutions }) => solutions));
  const unknown = names.find((name) => !known.has(name));
  if (unknown === undefined) return;
  throw new LingrankError("bad-option", `There is no solution "${unknown}" among ${[...known].sort().join(", ")}.`);
}

function selectSolutions(table: LanguageTable, { solutions, exclude, references }: Selection): LanguageTable {
  const isWanted = (name: string) =>
    !exclude?.includes(name) && (solutions ? solutions.includes(name) : references || !table.references.includes(name));
  const kept = indices(table.solutions).filter((solution) => isWanted(table.solutions[solution]!));
  const isAnswered = (segment: number) => kept.some((solution) => isPresent(table, segment, solution));
  return subtable(table, indices(table.segments).filter(isAnswered), kept);
}

function selectSegments(table: LanguageTable, { sharedSegments, limit }: Selection): LanguageTable {
  const solutions = indices(table.solutions);
  let segments = indices(table.segments);
  if (sharedSegments) segments = segments.filter((segment) => solutions.every((s) => isPresent(table, segment, s)));
  if (limit !== undefined)
    segments = shuffled(segments, SEED)
      .slice(0, limit)
      .sort((a, b) => a - b);
  return subtable(table, segments, solutions);
}

function withoutRepeats(table: LanguageTable): LanguageTable {
  const { sources, translations } = table;
  if (sources === null || translations === null) return table;
  const solutions = indices(table.solutions);
  const outputs = (segment: number) =>
    JSON.stringify(
      solutions.map((s) => isPresent(table, segment, s) && canonical(translations[segment * solutions.length + s]!)),
    );
  const firsts = [...groupBy(indices(sources), (segment) => canonical(sources[segment]!)).values()].flatMap((alike) =>
    alike.length === 1 ? alike : Array.from(groupBy(alike, outputs).values(), ([first]) => first!),
  );
  return subtable(
    table,
    firsts.sort((a, b) => a - b),
    solutions,
  );
}

const indices = (items: readonly unknown[]): number[] => items.map((_, index) => index);

const isPresent = (table: LanguageTable, segment: number, solution: number): boolean =>
  table.rows[segment * table.solutions.length + solution]! >= 0;

function subtable(table: LanguageTable, segments: readonly number[], solutions: readonly number[]): LanguageTable {
  if (segments.length === table.segments.length && solutions.length === table.solutions.length) return table;
  const cells = segments.flatMap((segment) => solutions.map((solution) => segment * table.solutions.length + solution));
  const take = <Item>(items: ArrayLike<Item>, places: readonly number[]) => places.map((place) => items[place]!);
  const counts = (all: Uint8Array | null) => all && new Uint8Array(take(all, cells));
  const names = take(table.solutions, solutions);
  return {
    ...table,
    segments: take(table.segments, segments),
    documents: table.documents && take(table.documents, segments),
    solutions: names,
    references: table.references.filter((name) => names.includes(name)),
    rows: new Int32Array(take(table.rows, cells)),
    sources: table.sources && take(table.sources, segments),
    translations: table.translations && take(table.translations, cells),
    lostPlaceholders: counts(table.lostPlaceholders),
    addedPlaceholders: counts(table.addedPlaceholders),
    brokenMessages: counts(table.brokenMessages),
    passedOn: table.passedOn && take(table.passedOn, cells),
    scores: new Map(Array.from(table.scores, ([id, scores]) => [id, new Float64Array(take(scores, cells))])),
  };
}
