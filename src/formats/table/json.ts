import { badInput, LIMITS, overLimit } from "../input.js";
import { readText } from "../text/decode.js";
import { streamLines } from "../text/lines.js";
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

/** An array of objects, an object that holds one under `rows` or `data`, or JSON Lines under the name `.json`. */
export async function* jsonBlocks(path: string): AsyncGenerator<RowBlock> {
  const text = await readText(path);
  if (/^\s*\{.*\}\s*\n\s*\{/.test(text.slice(0, LIMITS.lineLength))) return yield* jsonLinesBlocks(path);
  const value = parseJson(text, () => path);
  const objects = isObject(value) ? (value.rows ?? value.data ?? [value]) : value;
  if (!Array.isArray(objects)) throw badInput(path, "expected an array with one object per row.");
  yield objectRows(path, "record")(objects);
}
