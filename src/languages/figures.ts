import { basename } from "node:path";
import { describeLanguage } from "../catalog/describe.js";
import { badInput, inspect, listed, quoted } from "../formats/input.js";
import { loadRun } from "../formats/run-record.js";
import { isNumeric } from "../formats/table/numbers.js";
import {
  cellsOf,
  findColumn,
  numberColumn,
  readTable,
  requireColumn,
  type Table,
  textColumn,
} from "../formats/table/read.js";

/** A figure per language, by the file's own labels. NaN where a language is listed without one. */
export interface Figures {
  name: string;
  values: Map<string, number>;
}

const LANGUAGE_COLUMNS = ["language", "lang", "code", "language code", "iso", "locale", "id"];
/** Read as a table, a run's JSON has these among its columns. */
const RECORD_FIELDS = ["format", "kind", "signature"];

/** Reads a table with a column of languages and a column of numbers, or a saved accuracy run. */
export async function readFigures(path: string, columnName?: string): Promise<Figures> {
  if ((await inspect(path)).isDirectory()) return readAccuracies(path, columnName);
  const table = await readTable(path, [...LANGUAGE_COLUMNS, ...(columnName ? [columnName] : [])]);
  const { sheet, lines } = table;
  if (RECORD_FIELDS.every((field) => sheet.header.includes(field))) return readAccuracies(path, columnName);
  const labelColumn = languageColumn(table);
  const column = columnName ? requireColumn(sheet, [columnName]) : figureColumn(table, labelColumn);
  if (isNumeric([sheet.header[column]!]) && describeLanguage(sheet.header[labelColumn]!).code !== null) {
    throw badInput(sheet.place, 'the table needs a header row, such as "language,share".');
  }

  const figures = numberColumn(table, column);
  const values = new Map<string, number>();
  for (const [row, text] of textColumn(table, labelColumn).entries()) {
    const label = text.trim();
    if (values.has(label))
      throw badInput(sheet.at(lines[row]!), `${quoted(label)} is listed twice. Keep one row per language.`);
    if (label) values.set(label, figures[row]!);
  }
  return { name: `${sheet.header[column]} in ${basename(path)}`, values };
}

async function readAccuracies(path: string, columnName = "accuracy"): Promise<Figures> {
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
    (_, column) => [...new Set(textColumn(table, column))].filter((label) => describeLanguage(label).code).length,
  );
  if (Math.max(...known) === 0) throw badInput(table.sheet.place, 'no column names languages. Call one "language".');
  return known.indexOf(Math.max(...known));
}

function figureColumn(table: Table, labelColumn: number): number {
  const { header, place } = table.sheet;
  // A column without a name is the index that pandas and R write.
  const others = [...header.keys()].filter((column) => column !== labelColumn && header[column] !== "");
  const numeric = others.length === 1 ? others : others.filter((column) => isNumeric(cellsOf(table, column)));
  if (numeric.length === 1) return numeric[0]!;
  if (numeric.length === 0) throw badInput(place, `none of the columns ${listed(header)} holds only numbers.`);
  throw badInput(place, `choose one of ${listed(numeric.map((column) => header[column]!))} with --against-column.`);
}
