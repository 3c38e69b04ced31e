import { badInput, quoted } from "../input.js";

/** An absent value is "". */
export type Cell = string | number;

export interface Sheet {
  /** The file and, in a workbook, the sheet, for messages. */
  place: string;
  /** Null outside workbooks. */
  name: string | null;
  /** How many other sheets the workbook shows. */
  siblings?: number;
  /** Trimmed. A column without a name is "". */
  header: string[];
  /** Semicolons part the cells, as they do where numbers have a decimal comma. */
  semicolons: boolean;
  /** Where a row is, for messages. */
  at(line: number): string;
}

/** Rows, and the line or row number at which each starts. */
export interface Rows<Value = Cell> {
  rows: Value[][];
  lines: number[];
}

/** Rows at least as wide as their sheet's header. In JSON, a new key brings a new `sheet` with a longer header. */
export interface RowBlock extends Rows {
  sheet: Sheet;
}

export const isBlank = (cell: Cell): boolean => typeof cell === "string" && cell.trim() === "";

/** Header names compare without case, spaces or punctuation. */
export const foldName = (name: string): string =>
  name
    .normalize("NFC")
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]/gu, "");

/** A cell that names something, such as a language or a solution. */
export function labelAt(sheet: Sheet, row: readonly Cell[], column: number, line: number): string {
  const label = String(row[column]).trim();
  if (label) return label;
  throw badInput(sheet.at(line), `the cell in column ${quoted(sheet.header[column]!)} is empty.`);
}
