import stringWidth from "string-width";
import { plain } from "./text.js";

export interface Column<Row> {
  title: string;
  cell(row: Row): string;
  /** Default: left. */
  align?: "right";
}

const MAX_CELL_WIDTH = 48;
const RIGHT_TO_LEFT = /[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
const LEFT_TO_RIGHT_MARK = "\u200e";

export function table<Row>(columns: readonly Column<Row>[], rows: readonly Row[]): string {
  const laidOut = columns.map(({ title, cell, align }) => {
    const cells = [title, ...rows.map(cell)].map((text) => shorten(plain(text)));
    const widths = cells.map((text) => stringWidth(text));
    const width = widths.reduce((a, b) => Math.max(a, b));
    const padded = cells.map((text, row) => {
      const padding = " ".repeat(width - widths[row]!);
      return align === "right" ? padding + fence(text) : fence(text) + padding;
    });
    return padded.toSpliced(1, 0, "-".repeat(width));
  });
  const line = (row: number) => laidOut.map((cells) => cells[row]).join("  ");
  return Array.from({ length: rows.length + 2 }, (_, row) => line(row).trimEnd()).join("\n");
}

/** Without the marks, a terminal would pull the numbers of the next columns into right-to-left text. */
function fence(text: string): string {
  return RIGHT_TO_LEFT.test(text) ? LEFT_TO_RIGHT_MARK + text + LEFT_TO_RIGHT_MARK : text;
}

/** Cuts the middle, because long names, such as a model's checkpoints, often differ only at their ends. */
function shorten(text: string): string {
  if (stringWidth(text) <= MAX_CELL_WIDTH) return text;
  const letters = Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);
  const ends = (kept: number) => `${letters.slice(0, kept).join("")}…${letters.slice(-kept).join("")}`;
  let kept = MAX_CELL_WIDTH / 2;
  while (kept > 1 && stringWidth(ends(kept)) > MAX_CELL_WIDTH) kept--;
  return ends(kept);
}

export function numberColumn<Row>(title: string, cell: (row: Row) => string): Column<Row> {
  return { title, cell, align: "right" };
}
