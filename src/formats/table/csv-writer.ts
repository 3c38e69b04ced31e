import type { CsvRow } from "../../present/columns.js";

/** A spreadsheet runs a cell that starts like this as a formula. Apostrophes count too, so that guarding can be undone. */
const FORMULA = /^'*[=+\-@\t\r\n＝＋－＠]/;

/**
 * Other people's apostrophes are text, so a file with guards must say so. Its first title alone is in needless quotes,
 * which no other writer does and no reader sees.
 */
export const GUARDED_HEADER = /^"\w+",\w/;
const PIECE_LENGTH = 2 ** 20;

const isFormula = (value: CsvRow[string]) => typeof value === "string" && FORMULA.test(value);

/** Undoes the apostrophe that `csvPieces` puts before a formula. */
export const unguard = (cell: string): string =>
  cell.charCodeAt(0) === 39 && FORMULA.test(cell) ? cell.slice(1) : cell;

function formatCell(value: CsvRow[string]): string {
  if (typeof value !== "string") return Number.isNaN(value) ? "" : String(value ?? "");
  const text = FORMULA.test(value) ? `'${value}` : value;
  // Semicolons and tabs are quoted too, since a spreadsheet may split on them and expose what follows as a formula.
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/**
 * CSV in which a spreadsheet shows text as text, and that `readTable` reads back unchanged. The byte-order mark
 * tells Excel that it is UTF-8. Null, undefined and NaN become empty cells. It comes in pieces, because a million
 * rows are longer than a string can be.
 */
export function* csvPieces(rows: readonly CsvRow[], columns = Object.keys(rows[0]!)): Generator<string> {
  const hasGuards = rows.some((row) => columns.some((column) => isFormula(row[column])));
  let piece = `\uFEFF${columns.map((title, at) => (hasGuards && at === 0 ? `"${title}"` : formatCell(title)))}\n`;
  for (const row of rows) {
    piece += `${columns.map((column) => formatCell(row[column]))}\n`;
    if (piece.length < PIECE_LENGTH) continue;
    yield piece;
    piece = "";
  }
  yield piece;
}
