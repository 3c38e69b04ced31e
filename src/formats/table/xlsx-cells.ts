import { badInput, LIMITS, overLimit } from "../input.js";
import type { XmlAttributes } from "../text/xml.js";
import type { Cell, Rows } from "./sheet.js";
import type { Parts } from "./xlsx.js";

/** Excel writes characters that XML cannot hold as `_x000D_`. */
const unescapeText = (text: string): string =>
  text
    .replace(/_x([0-9a-f]{4})_/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)))
    .replaceAll("\r\n", "\n");

/** Gathers a string's runs and a cell's value, without formulas or the phonetic guides of Japanese text. */
function valueCollector() {
  let text: string | null = null;
  let inValue = false;
  let inGuide = false;
  return {
    open(name: string) {
      inGuide ||= name === "rPh";
      inValue = !inGuide && (name === "t" || name === "v");
      if (inValue) text ??= "";
    },
    text(piece: string) {
      if (inValue) text += piece;
    },
    close(name: string) {
      inValue = false;
      inGuide &&= name !== "rPh";
    },
    take(): string | null {
      const taken = text;
      text = null;
      return taken;
    },
  };
}

export async function readSharedStrings(parts: Parts, part: string): Promise<string[]> {
  const strings: string[] = [];
  const value = valueCollector();
  await parts.parse(part, {
    ...value,
    close(name) {
      value.close(name);
      if (name === "si") strings.push(unescapeText(value.take() ?? ""));
    },
  });
  return strings;
}

/** Per cell style, whether it shows a number as a percentage. Formats 9 and 10 are the built-in ones that do. */
export async function readPercentStyles(parts: Parts, part: string): Promise<boolean[]> {
  const formats = new Set(["9", "10"]);
  const styles: boolean[] = [];
  let inCellStyles = false;
  await parts.parse(part, {
    open(name, { numFmtId = "", formatCode = "" }) {
      if (name === "numFmt" && formatCode.replace(/"[^"]*"|\\./g, "").includes("%")) formats.add(numFmtId);
      inCellStyles ||= name === "cellXfs";
      if (inCellStyles && name === "xf") styles.push(formats.has(numFmtId));
    },
    close(name) {
      inCellStyles &&= name !== "cellXfs";
    },
  });
  return styles;
}

/** What a workbook's cells refer to. */
interface Shared {
  strings: readonly string[];
  percentStyles: readonly boolean[];
}

/** "C7" is column 2 of row 7. */
function addressOf(reference: string): { column: number; row: number } {
  const [, letters = "A", digits = "0"] = /^([A-Z]{1,3})(\d+)$/.exec(reference) ?? [];
  return {
    column: [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1,
    row: Number(digits),
  };
}

function cellOf(
  { t: type = "n", s: style = "0" }: XmlAttributes,
  text: string,
  { strings, percentStyles }: Shared,
): Cell | undefined {
  if (text === "") return "";
  if (type === "s") return strings[Number(text)];
  if (type === "b") return text === "1" ? "TRUE" : "FALSE";
  if (type !== "n" || !Number.isFinite(Number(text))) return unescapeText(text);
  // As it was typed, and as a CSV file would have it: in a rating, 85% is 85.
  return percentStyles[Number(style)] ? `${Number((100 * Number(text)).toFixed(12))}%` : Number(text);
}

export async function readCells(parts: Parts, part: string, place: string, shared: Shared): Promise<Rows> {
  const rows = new Map<number, Cell[]>();
  const value = valueCollector();
  let row = 0;
  let column = -1;
  let cell: XmlAttributes = {};
  let hasFormula = false;
  let cells = 0;

  function put(rowNumber: number, columnIndex: number, content: Cell): void {
    const line = rows.get(rowNumber) ?? [];
    rows.set(rowNumber, line);
    for (; line.length <= columnIndex; cells++) line.push("");
    if (++cells > LIMITS.cells) throw overLimit(place, "the sheet", LIMITS.cells, "cells");
    line[columnIndex] = content;
  }

  function closeCell(): void {
    const text = value.take();
    const content = cellOf(cell, text ?? "", shared);
    if (content === undefined) throw badInput(`${place}, row ${row}`, "a cell refers to text that the workbook lacks.");
    if (hasFormula && !text && cell.t !== "str") {
      throw badInput(
        `${place}, row ${row}`,
        "a formula has no stored result. Open the workbook in a spreadsheet and save it.",
      );
    }
    if (content !== "") put(row, column, content);
  }

  /** A cell merged down several rows holds its value in each of them. */
  function fillDown(range: string): void {
    const [first, last] = range.split(":").map(addressOf);
    const content = first && rows.get(first.row)?.[first.column];
    if (!first || !last || content === undefined) return;
    for (let below = first.row + 1; below <= Math.min(last.row, row); below++) {
      if (rows.has(below)) put(below, first.column, content);
    }
  }

  await parts.parse(part, {
    text: value.text,
    open(name, attributes) {
      value.open(name);
      if (name === "row") [row, column] = [Number(attributes.r ?? row + 1), -1];
      else if (name === "c")
        [cell, column, hasFormula] = [attributes, attributes.r ? addressOf(attributes.r).column : column + 1, false];
      else if (name === "f") hasFormula = true;
      else if (name === "mergeCell") fillDown(attributes.ref ?? "");
    },
    close(name) {
      value.close(name);
      if (name === "c") closeCell();
    },
  });
  return { rows: [...rows.values()], lines: [...rows.keys()] };
}
