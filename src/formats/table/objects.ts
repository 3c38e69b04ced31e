import { badInput, LIMITS, overLimit } from "../input.js";
import type { Cell, RowBlock, Sheet } from "./sheet.js";

/** Objects under these keys hold columns in their own right, as `translation` does in Hugging Face data sets. */
const CONTAINERS = new Set(["translation", "translations", "scores", "metrics"]);

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);

function toCell(value: unknown): Cell {
  if (typeof value === "string") return value;
  if (typeof value === "number") return Number.isNaN(value) ? "" : value;
  if (typeof value !== "object" || value === null) return String(value ?? "");
  return JSON.stringify(value, (_, inner) => (typeof inner === "bigint" ? Number(inner) : inner));
}

/** Lays objects out as rows, one column per key seen so far. A nested object's keys become `outer.inner`. */
export function objectRows(place: string, unit: string): (objects: readonly unknown[], lines?: number[]) => RowBlock {
  const columns = new Map<string, number>();
  const at = (line: number) => `${place}, ${unit} ${line}`;
  let sheet: Sheet = { place, name: null, header: [], semicolons: false, at };

  function put(row: Cell[], key: string, value: unknown): void {
    let column = columns.get(key);
    if (column === undefined) {
      column = columns.size;
      if (column === LIMITS.columns) throw overLimit(place, "the number of keys", LIMITS.columns, "columns");
      columns.set(key, column);
    }
    while (row.length < column) row.push("");
    row[column] = toCell(value);
  }

  let count = 0;
  return (objects, lines = objects.map(() => ++count)) => {
    const rows = objects.map((object, index) => {
      if (!isObject(object)) throw badInput(at(lines[index]!), "expected an object with one key per column.");
      const row: Cell[] = [];
      for (const key in object) {
        const value = object[key];
        if (!isObject(value)) put(row, key, value);
        else for (const inner in value) put(row, CONTAINERS.has(key) ? inner : `${key}.${inner}`, value[inner]);
      }
      return row;
    });
    for (const row of rows) while (row.length < columns.size) row.push("");
    if (sheet.header.length < columns.size)
      sheet = { ...sheet, header: Array.from(columns.keys(), (key) => key.trim()) };
    return { sheet, rows, lines };
  };
}
