import { basename } from "node:path";
import { describeLanguage } from "../catalog/describe.js";
import { matchLanguage } from "../catalog/find.js";
import { badInput, inspect, quoted, quotedList } from "../formats/input.js";
import { isNumeric } from "../formats/table/numbers.js";
import {
  cellsOf,
  columnFigures,
  columnTexts,
  findColumn,
  readTable,
  requireColumn,
  type Table,
} from "../formats/table/read.js";
import { type Against, LANGUAGE_SCORES, type LanguageResult, type LanguageScore } from "../record/languages.js";
import { loadRun } from "../runs/load.js";
import { pearsonEstimate, spearmanEstimate } from "../stats/correlation.js";
import { LEVEL } from "../stats/samples.js";

/** A figure per language, by the file's own labels. NaN where a language is listed without one. */
interface Covariates {
  name: string;
  values: Map<string, number>;
}

const LANGUAGE_COLUMNS = ["language", "lang", "code", "language code", "iso", "locale", "id"];
/** Read as a table, a run's JSON has these among its columns. */
const RECORD_FIELDS = ["format", "kind", "signature"];

/** Reads a table with a column of languages and a column of numbers, or a saved accuracy run. */
export async function readCovariates(path: string, columnName?: string): Promise<Covariates> {
  if ((await inspect(path)).isDirectory()) return readAccuracies(path, columnName);
  const table = await readTable(path, [...LANGUAGE_COLUMNS, ...(columnName ? [columnName] : [])]);
  const { sheet, lines } = table;
  if (RECORD_FIELDS.every((field) => sheet.header.includes(field))) return readAccuracies(path, columnName);
  const labelColumn = languageColumn(table);
  const column = columnName ? requireColumn(sheet, [columnName]) : covariateColumn(table, labelColumn);
  if (isNumeric([sheet.header[column]!]) && describeLanguage(sheet.header[labelColumn]!).code !== null) {
    throw badInput(sheet.place, 'the table needs a header row, such as "language,share".');
  }

  const covariates = columnFigures(table, column);
  const values = new Map<string, number>();
  for (const [row, text] of columnTexts(table, labelColumn).entries()) {
    const label = text.trim();
    if (values.has(label))
      throw badInput(sheet.at(lines[row]!), `${quoted(label)} is listed twice. Keep one row per language.`);
    if (label) values.set(label, covariates[row]!);
  }
  return { name: `${sheet.header[column]} in ${basename(path)}`, values };
}

async function readAccuracies(path: string, columnName = "accuracy"): Promise<Covariates> {
  const { model, task, languages } = await loadRun(path, ["accuracy"]);
  if (columnName !== "accuracy") throw badInput(path, `an accuracy run has no column ${quoted(columnName)}.`);
  return {
    name: `accuracy of ${model.name} on ${task.name}`,
    values: new Map(languages.map(({ id, accuracy }) => [id, accuracy?.value ?? Number.NaN])),
  };
}

/** The column with a usual name or, without one, the column that names the most languages. */
function languageColumn(table: Table): number {
  const named = findColumn(table.sheet, LANGUAGE_COLUMNS);
  if (named >= 0 && !isNumeric(cellsOf(table, named))) return named;
  const known = table.sheet.header.map(
    (_, column) => [...new Set(columnTexts(table, column))].filter((label) => describeLanguage(label).code).length,
  );
  if (Math.max(...known) === 0) throw badInput(table.sheet.place, 'no column names languages. Call one "language".');
  return known.indexOf(Math.max(...known));
}

function covariateColumn(table: Table, labelColumn: number): number {
  const { header, place } = table.sheet;
  // A column without a name is the index that pandas and R write.
  const others = [...header.keys()].filter((column) => column !== labelColumn && header[column] !== "");
  const numeric = others.length === 1 ? others : others.filter((column) => isNumeric(cellsOf(table, column)));
  if (numeric.length === 1) return numeric[0]!;
  if (numeric.length === 0) throw badInput(place, `none of the columns ${quotedList(header)} holds only numbers.`);
  throw badInput(place, `choose one of ${quotedList(numeric.map((column) => header[column]!))} with --against-column.`);
}

/** Correlates each score with the figures. `unlisted` is the figure of a language that they do not list. */
export function correlate(languages: readonly LanguageResult[], covariates: Covariates, unlisted?: number): Against {
  const labels = [...covariates.values.keys()];
  const matches = languages
    .filter((language) => !isBaselineVariant(language))
    .map((language) => {
      const label = matchLanguage(language.id, labels);
      return { language, label, value: (label === null ? unlisted : covariates.values.get(label)) ?? Number.NaN };
    });
  const points = matches.filter(({ value }) => !Number.isNaN(value));
  const used = new Set(matches.map(({ label }) => label));

  return {
    name: covariates.name,
    points: points.map(({ language, label, value }) => ({ id: language.id, label, value })),
    unmatched: matches.flatMap(({ language, value }) => (Number.isNaN(value) ? language.id : [])),
    unused: labels.filter((label) => !used.has(label)),
    correlations: LANGUAGE_SCORES.map((score) => {
      const scored = points.filter(({ language }) => scoreOf(language, score) !== null);
      const [a, b] = [scored.map(({ language }) => scoreOf(language, score)!), scored.map(({ value }) => value)];
      return {
        score,
        languages: scored.length,
        spearman: spearmanEstimate(a, b, LEVEL),
        pearson: pearsonEstimate(a, b, LEVEL),
      };
    }),
  };
}

/** British English against English scores near 1 whatever the model knows, and would flatter every correlation. */
function isBaselineVariant({ code, baseline }: LanguageResult): boolean {
  return code !== null && baseline !== null && describeLanguage(baseline).code === code;
}

function scoreOf(language: LanguageResult, score: LanguageScore): number | null {
  const found = language[score];
  return typeof found === "number" ? found : (found?.value ?? null);
}
