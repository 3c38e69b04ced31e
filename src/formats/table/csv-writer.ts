export type CsvValue = string | number | boolean | null | undefined;

/** A spreadsheet runs a cell that starts like this as a formula. Apostrophes count too, so that guarding can be undone. */
const FORMULA = /^'*[=+\-@\t\r\n＝＋－＠]/;

/** Undoes the apostrophe that `formatCsv` puts before a formula. */
export const unguard = (cell: string): string =>
  cell.charCodeAt(0) === 39 && FORMULA.test(cell) ? cell.slice(1) : cell;

function formatCell(value: CsvValue): string {
  if (typeof value !== "string") return Number.isNaN(value) ? "" : String(value ?? "");
  const text = FORMULA.test(value) ? `'${value}` : value;
  // Semicolons and tabs are quoted too, since a spreadsheet may split on them and expose what follows as a formula.
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/**
 * CSV in which a spreadsheet shows text as text, and that `readTable` reads back unchanged. The byte-order mark
 * tells Excel that it is UTF-8. Null, undefined and NaN become empty cells.
 */
export function formatCsv(header: readonly string[], rows: Iterable<readonly CsvValue[]>): string {
  const formatRow = (row: readonly CsvValue[]) => `${row.map(formatCell).join(",")}\n`;
  return `\uFEFF${formatRow(header)}${Array.from(rows, formatRow).join("")}`;
}
