import stringWidth from "string-width";
import type { Column } from "../present/columns.js";
import { NOT_MEASURED, RIGHT_TO_LEFT, shortened } from "../present/format.js";

/** Users' text on one line, without anything that a terminal would obey: escape codes and direction overrides. */
export function plain(text: string): string {
  return text.replace(/[\t\n\r\u2028\u2029]/g, " ").replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "");
}

export function plainLines(text: string): string {
  return text.split("\n").map(plain).join("\n");
}

/** Minus signs and ranges as a keyboard has them, so that figures can be searched for and copied. */
export const ascii = (text: string): string => text.replace(/[−–]/g, "-");

const MAX_CELL_WIDTH = 48;
const LEFT_TO_RIGHT_MARK = "\u200e";

export function table<Row>(offered: readonly (Column<NoInfer<Row>> | false)[], rows: readonly Row[]): string {
  const columns = offered.filter((column) => column !== false);
  const laidOut = columns.map(({ title, text, detail, order }) => {
    const texts = rows.map((row) => [text(row), detail?.(row)].filter(Boolean).join(" "));
    const typed = texts.map((cell) => (order || cell === NOT_MEASURED ? ascii(cell) : cell));
    const cells = [title, ...typed].map((cell) => shortened(plain(cell), MAX_CELL_WIDTH, stringWidth));
    const widths = cells.map((text) => stringWidth(text));
    const width = widths.reduce((a, b) => Math.max(a, b));
    const padded = cells.map((text, row) => {
      const padding = " ".repeat(width - widths[row]!);
      return order ? padding + fence(text) : fence(text) + padding;
    });
    return padded.toSpliced(1, 0, "-".repeat(width));
  });
  const line = (row: number) => laidOut.map((cells) => cells[row]).join("  ");
  return Array.from({ length: rows.length + 2 }, (_, row) => line(row).trimEnd()).join("\n");
}

/** Without the marks, a terminal would pull the numbers of the next columns into right-to-left text. */
function fence(text: string): string {
  return text.search(RIGHT_TO_LEFT) >= 0 ? LEFT_TO_RIGHT_MARK + text + LEFT_TO_RIGHT_MARK : text;
}

/** Terms and what they mean, a line each. */
export function legend(entries: [term: string, meaning: string][]): string {
  const width = Math.max(...entries.map(([term]) => term.length)) + 2;
  return entries.map(([term, meaning]) => ascii(term.padEnd(width) + meaning)).join("\n");
}
