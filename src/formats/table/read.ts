import { extname } from "node:path";
import { z } from "zod";
import { badInput, IN_MEMORY, quoted, quotedList } from "../input.js";
import { refuseOtherFormat } from "../text/other-formats.js";
import { findDialect, streamRecords } from "./delimited.js";
import { underHeader } from "./header.js";
import { jsonBlocks, jsonLinesBlocks } from "./json.js";
import { parseFigures } from "./numbers.js";
import { objectRows } from "./objects.js";
import { type Cell, foldName, type RowBlock, type Sheet } from "./sheet.js";

/** A whole sheet in memory. */
export type Table = RowBlock;

/** A file, or objects with a key per column. */
export type TableSource = string | readonly object[];

export const tablePlace = (source: TableSource): string => (typeof source === "string" ? source : IN_MEMORY);

export const delimiterOption = z.string().regex(/^([^"\r\n\w]|tab|\\t)$/, 'expected one sign, such as ";", or "tab"');

export const TABLE_FILE = /\.(csv|tsv|tab|jsonl|ndjson|json|parquet|xlsx|xlsm)$/i;

/**
 * Streams a CSV, TSV, JSON Lines, JSON, Parquet or xlsx file; any other name is read as CSV or TSV.
 * `expected` header names help to tell the header from title rows above it.
 */
export async function* streamTable(
  source: TableSource,
  expected: readonly string[] = [],
  delimiter?: string,
): AsyncGenerator<RowBlock> {
  if (typeof source === "string") yield* fileBlocks(source, expected, delimiter);
  else yield objectRows(IN_MEMORY, "row")(source);
}

async function* fileBlocks(path: string, expected: readonly string[], delimiter?: string): AsyncGenerator<RowBlock> {
  const extension = extname(path).toLowerCase();
  if (extension === ".jsonl" || extension === ".ndjson") yield* jsonLinesBlocks(path);
  else if (extension === ".json") yield* jsonBlocks(path);
  else if (extension === ".parquet") yield* (await import("./parquet.js")).parquetBlocks(path);
  else if (extension === ".xlsx" || extension === ".xlsm")
    yield* (await import("./xlsx.js")).xlsxBlocks(path, expected);
  else {
    await refuseOtherFormat(path, "a table");
    const dialect = await findDialect(path, delimiter === "tab" || delimiter === "\\t" ? "\t" : delimiter);
    const grid = {
      place: path,
      name: null,
      semicolons: dialect.delimiter === ";",
      at: (line: number) => `${path}, line ${line}`,
    };
    yield* underHeader(grid, streamRecords(path, dialect), expected);
  }
}

/** Each sheet that has rows. A file that is no workbook has one. */
export async function readSheets(
  source: TableSource,
  expected?: readonly string[],
  delimiter?: string,
): Promise<Table[]> {
  const tables = new Map<string, Table>();
  for await (const { sheet, rows, lines } of streamTable(source, expected, delimiter)) {
    const table = tables.get(sheet.place) ?? { sheet, rows: [], lines: [] };
    tables.set(sheet.place, Object.assign(table, { sheet }));
    for (const row of rows) table.rows.push(row);
    for (const line of lines) table.lines.push(line);
  }
  const filled = [...tables.values()].filter(({ rows }) => rows.length > 0);
  if (filled.length === 0) throw badInput(tablePlace(source), "there are no rows under a header.");
  for (const { sheet, rows } of filled) for (const row of rows) while (row.length < sheet.header.length) row.push("");
  return filled;
}

/** A file's one table: in a workbook, the only sheet with rows or, among several, with the most `expected` names. */
export async function readTable(path: string, expected: readonly string[] = []): Promise<Table> {
  const tables = await readSheets(path, expected);
  const names = new Set(expected.map(foldName));
  const hits = tables.map(({ sheet }) => sheet.header.filter((name) => names.has(foldName(name))).length);
  const best = tables.filter((_, index) => hits[index] === Math.max(...hits));
  if (best.length === 1) return best[0]!;
  throw badInput(
    path,
    `one table is needed, but there are the sheets ${quotedList(best.map(({ sheet }) => sheet.name!))}.`,
  );
}

/** The column with the first of `names` that the header has, whatever its case, spaces or punctuation; else -1. */
export function findColumn(sheet: Sheet, names: readonly string[]): number {
  const folded = sheet.header.map(foldName);
  for (const name of names) {
    const exact = sheet.header.indexOf(name);
    const column = exact >= 0 ? exact : folded.indexOf(foldName(name));
    if (column < 0) continue;
    const again = exact >= 0 ? sheet.header.lastIndexOf(name) : folded.lastIndexOf(folded[column]!);
    if (again !== column) throw badInput(sheet.place, `two columns are named ${quoted(name)}. Rename one.`);
    return column;
  }
  return -1;
}

export function requireColumn(sheet: Sheet, names: readonly string[]): number {
  const column = findColumn(sheet, names);
  if (column >= 0) return column;
  throw badInput(sheet.place, `there is no column ${quoted(names[0]!)} among ${quotedList(sheet.header)}.`);
}

export const cellsOf = ({ rows }: Table, column: number): Cell[] => rows.map((row) => row[column]!);

export const columnTexts = (table: Table, column: number): string[] => cellsOf(table, column).map(String);

/** NaN where a value is missing. Text that is no number is an error that names its line. */
export const columnFigures = (table: Table, column: number): number[] =>
  parseFigures(table.sheet, cellsOf(table, column), column, table.lines);
