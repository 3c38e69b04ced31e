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

/** "C7" is column 2 of row 7. */
function addressOf(reference: string): { column: number; row: number } {
  const [, letters = "A", digits = "0"] = /^([A-Z]{1,3})(\d+)$/.exec(reference) ?? [];
  return {
    column: [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1,
    row: Number(digits),
  };
}

function cellOf(type: string, text: string, strings: readonly string[]): Cell | undefined {
  if (text === "") return "";
  if (type === "s") return strings[Number(text)];
  if (type === "b") return text === "1" ? "TRUE" : "FALSE";
  return type === "n" && Number.isFinite(Number(text)) ? Number(text) : unescapeText(text);
}

export async function readCells(parts: Parts, part: string, place: string, strings: readonly string[]): Promise<Rows> {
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
    const content = cellOf(cell.t ?? "n", text ?? "", strings);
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
