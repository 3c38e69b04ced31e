import { badInput, LIMITS, overLimit, shortNames } from "../input.js";
import { readStart, readText } from "../text/decode.js";
import { streamLines } from "../text/lines.js";
import { COLUMN_NAMES } from "./column-names.js";
import { isObject, objectRows } from "./objects.js";
import type { RowBlock } from "./sheet.js";

/** Short text cannot nest deeply enough to matter. */
const NESTING_CHECKED_FROM = 2_000;

function checkNesting(text: string, place: () => string): void {
  let depth = 0;
  let inString = false;
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === '"') inString = !inString;
    else if (inString) index += character === "\\" ? 1 : 0;
    else if (character === "]" || character === "}") depth--;
    else if (character === "[" || character === "{") depth++;
    if (depth > LIMITS.nesting) throw overLimit(place(), "the nesting", LIMITS.nesting, "levels");
  }
}

/** Python's json module writes a missing number as NaN. */
function withoutNaN(text: string): string {
  let inString = false;
  return text.replace(/\\.|"|NaN/g, (token) => {
    if (token === '"') inString = !inString;
    return token === "NaN" && !inString ? "null" : token;
  });
}

function parseJson(text: string, place: () => string): unknown {
  if (text.length > NESTING_CHECKED_FROM) checkNesting(text, place);
  try {
    return JSON.parse(text);
  } catch (error) {
    const mended = withoutNaN(text.trim());
    if (mended !== text) return parseJson(mended, place);
    throw badInput(place(), `this is not valid JSON (${(error as Error).message}).`);
  }
}

export async function* streamJsonLines(path: string): AsyncGenerator<{ values: unknown[]; lines: number[] }> {
  let line = 0;
  const here = () => `${path}, line ${line}`;
  for await (const texts of streamLines(path)) {
    const values: unknown[] = [];
    const lines: number[] = [];
    for (const text of texts) {
      line++;
      if (!text.trim()) continue;
      if (!text.trimStart().startsWith("{")) throw badInput(here(), "expected one JSON object on each line.");
      values.push(parseJson(text, here));
      lines.push(line);
    }
    if (values.length > 0) yield { values, lines };
  }
}

export async function* jsonLinesBlocks(path: string): AsyncGenerator<RowBlock> {
  const toBlock = objectRows(path, "line");
  for await (const { values, lines } of streamJsonLines(path)) yield toBlock(values, lines);
}

export const readJsonValue = async (path: string): Promise<unknown> => parseJson(await readText(path), () => path);

const isJsonLines = (text: string) => /^\s*\{.*\}\s*\n\s*\{/.test(text.slice(0, LIMITS.lineLength));

const isRowList = (value: unknown): value is Record<string, unknown>[] => Array.isArray(value) && isObject(value[0]);

/** COMET's `--to_json` lists each file's segments in order, under the file's path. */
function cometRows(value: Record<string, unknown>): object[] | undefined {
  const lists = Object.values(value);
  if (lists.length === 0 || !lists.every(isRowList) || !lists.every(([first]) => "mt" in first!)) return undefined;
  return shortNames(Object.keys(value)).flatMap((solution, at) =>
    lists[at]!.map((row, index) => ({ solution, segment: index + 1, ...row })),
  );
}

const rowsIn = (value: Record<string, unknown>) => [value.rows, value.data].find(isRowList) ?? cometRows(value);

/** Whether a `.json` file holds rows, and not messages under their keys. */
export async function isJsonTable(path: string): Promise<boolean> {
  if (!/^\s*\{/.test(await readStart(path))) return true;
  const text = await readText(path);
  if (isJsonLines(text)) return true;
  const value = parseJson(text, () => path) as Record<string, unknown>;
  const has = (names: readonly string[]) => names.some((name) => Object.hasOwn(value, name));
  const isOneRow = has(COLUMN_NAMES.source) && has(COLUMN_NAMES.translation) && !text.trim().includes("\n");
  return isOneRow || rowsIn(value) !== undefined;
}

/** An array of objects, an object that holds one under `rows` or `data`, COMET's output, or JSON Lines. */
export async function* jsonBlocks(path: string): AsyncGenerator<RowBlock> {
  const text = await readText(path);
  if (isJsonLines(text)) return yield* jsonLinesBlocks(path);
  const value = parseJson(text, () => path);
  const objects = isObject(value) ? (rowsIn(value) ?? value.rows ?? value.data ?? [value]) : value;
  if (!Array.isArray(objects)) throw badInput(path, "expected an array with one object per row.");
  yield objectRows(path, "record")(objects);
}
