import { badInput, quoted } from "../input.js";
import type { Cell, Sheet } from "./sheet.js";

const LONGEST_NUMBER = 100;
const MISSING = /^(|nan|na|n\/a|#n\/a|<na>|none|null|[-–—])$/i;
const DECIMAL = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;

/** With its thousands separators, for each decimal mark. */
const GROUPED = { ".": /^[-+]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?$/, ",": /^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$/ };
type DecimalMark = keyof typeof GROUPED;

/** NaN for a missing value, null for text that is no number with this decimal mark. */
function parseWith(mark: DecimalMark, cell: Cell): number | null {
  if (typeof cell === "number") return Number.isFinite(cell) ? cell : null;
  const trimmed = cell.trim();
  if (MISSING.test(trimmed)) return Number.NaN;
  if (trimmed.length > LONGEST_NUMBER) return null;
  const percent = trimmed.endsWith("%");
  let text = trimmed
    .replace(/^'|\s*%$|(?<=\d)[\s'’](?=\d{3}(?!\d))/g, "")
    .replace(/^[−–]/, "-")
    .replace(/^\((.+)\)$/, "-$1");
  const thousands = mark === "." ? "," : ".";
  if (GROUPED[mark].test(text)) text = text.replaceAll(thousands, "");
  if (text.includes(thousands)) return null;
  text = text.replace(",", ".");
  const value = DECIMAL.test(text) ? Number(text) : Number.NaN;
  // Shifting the exponent keeps 82.3% equal to 0.823, which dividing would not.
  return Number.isFinite(value) ? (percent && !/e/i.test(text) ? Number(`${text}e-2`) : value) : null;
}

/** A score or rating. Those stay under a thousand, so either mark is a decimal mark. */
export function parseScore(cell: Cell): number | null {
  const value = Number(cell);
  // Number also reads blanks and hexadecimals, but those are whole, so most scores need no pattern.
  if (typeof cell === "number" || value % 1 || DECIMAL.test(cell)) return Number.isFinite(value) ? value : null;
  return parseWith(cell.includes(",") ? "," : ".", cell);
}

export function scoreAt(sheet: Sheet, row: readonly Cell[], column: number, line: number): number {
  const value = parseScore(row[column]!);
  if (value === null) throw notANumber(sheet, row[column]!, column, line);
  return value;
}

const notANumber = (sheet: Sheet, cell: Cell, column: number, line: number) =>
  badInput(sheet.at(line), `${quoted(cell)} in column ${quoted(sheet.header[column]!)} is not a number.`);

/** Whether a column holds numbers and nothing else but gaps. */
export function isNumeric(cells: readonly Cell[]): boolean {
  const values = cells.map((cell) => parseWith(".", cell) ?? parseWith(",", cell));
  return !values.includes(null) && values.some((value) => !Number.isNaN(value));
}

/** Figures of any size, NaN where missing. The whole column decides whether `1,234` has a decimal comma. */
export function parseFigures(sheet: Sheet, cells: readonly Cell[], column: number, lines: readonly number[]): number[] {
  const [points, commas] = [cells.map((cell) => parseWith(".", cell)), cells.map((cell) => parseWith(",", cell))];
  const [noPoint, noComma] = [points.indexOf(null), commas.indexOf(null)];
  if (noPoint >= 0 && noComma >= 0) {
    const index = Math.max(noPoint, noComma);
    throw notANumber(sheet, cells[index]!, column, lines[index]!);
  }
  if (noPoint >= 0 || noComma >= 0) return (noPoint >= 0 ? commas : points) as number[];

  // Both readings work. Each file's own mark is a decimal mark; the other one is open to doubt.
  const foreign = sheet.semicolons ? "." : ",";
  const doubtful = cells.findIndex((cell) => typeof cell === "string" && cell.includes(foreign));
  if (doubtful < 0) return (sheet.semicolons ? commas : points) as number[];
  throw badInput(
    sheet.at(lines[doubtful]!),
    `${quoted(cells[doubtful]!)} could be ${points[doubtful]} or ${commas[doubtful]}. Write it without a thousands separator, or with more or fewer than three decimals.`,
  );
}
