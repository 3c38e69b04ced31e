import { LingrankError } from "../errors.js";
import { readTranslations } from "../formats/translations/read.js";
import type { LanguageTable, TranslationInputOptions } from "../formats/translations/table.js";
import type { MetricModels } from "../metrics/registry.js";
import type { RunOptions } from "../run-options.js";
import { median, withoutGaps } from "../stats/descriptive.js";
import { contentHash } from "../store/content-hash.js";
import { type Field, inspectField } from "./field.js";
import { checkSolutionNames, type Selection, selectSegments, selectSolutions } from "./select.js";

/** The options of every function that reads translations. */
export interface InputOptions extends RunOptions, Omit<TranslationInputOptions, "metrics">, Selection {
  /** By metric id, a model other than its default. A new id stands for a sentence-transformers model. */
  models?: MetricModels;
}

export interface Input {
  name: string;
  /** Of the chosen translations and their imported scores. */
  hash: string;
  /** The chosen solutions on the chosen segments. */
  fields: Field[];
  /** The same languages as they were read, by id. Ratings refer to these. */
  whole: Map<string, LanguageTable>;
  /** By metric id, what the input calls its scores. */
  importedAs: Map<string, string>;
  warnings: string[];
}

/** `metrics` are the ids to import, if the input has them, besides the usual ones. */
export async function readInput(name: string, metrics: readonly string[], options: InputOptions): Promise<Input> {
  const { limit } = options;
  if (limit !== undefined && !(Number.isInteger(limit) && limit >= 1)) {
    throw new LingrankError("bad-option", `The limit must be a whole number, 1 or more, not ${limit}.`);
  }
  const idle = Object.keys(options.models ?? {}).find((id) => !metrics.includes(id));
  if (idle !== undefined) {
    throw new LingrankError(
      "bad-option",
      `--models names ${idle}, which is not among the metrics here (${metrics.join(", ")}).`,
    );
  }
  const { languages, importedAs, warnings } = await readTranslations(name, { ...options, metrics });
  checkSolutionNames(languages, [...(options.solutions ?? []), ...(options.exclude ?? [])]);
  const tables = languages.map((table) => selectSegments(selectSolutions(table, options), options));
  if (tables.every(({ rows }) => rows.length === 0)) {
    throw new LingrankError("bad-option", `The chosen solutions and segments leave no translations in ${name}.`);
  }
  tables.forEach(checkMetricXSign);

  const references = new Set(languages.flatMap((table) => table.references));
  if (references.size > 0 && !options.references && !options.solutions) {
    warnings.push(`Human references are left out (${[...references].join(", ")}); --references keeps them.`);
  }
  return {
    name,
    hash: contentHash(tables.map(hashTable)).slice(0, 12),
    fields: tables.map(inspectField),
    whole: new Map(languages.map((table) => [table.id, table])),
    importedAs,
    warnings,
  };
}

function hashTable({ id, segments, solutions, sources, translations, scores }: LanguageTable): string {
  return contentHash([id, segments, solutions, sources, translations, Object.fromEntries(scores)]);
}

function checkMetricXSign({ id, scores }: LanguageTable): void {
  const errors = withoutGaps(scores.get("metricx") ?? new Float64Array());
  // A median needs a sort, and most input has no negative score at all.
  if (!(errors.some((error) => error < 0) && median(errors) < 0)) return;
  throw new LingrankError(
    "bad-input",
    `The metricx scores of ${id} have the wrong sign: their median is ${median(errors).toPrecision(3)}. ` +
      "MetricX is an error from 0 to 25, where lower is better, and WMT's files hold it negated. Put a minus before its name: --columns metricx=-NAME.",
  );
}
