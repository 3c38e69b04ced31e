import { badInput, LIMITS, overLimit } from "../input.js";
import { notText, streamText } from "./decode.js";
import { refuseOtherFormat } from "./other-formats.js";

const withoutReturn = (line: string): string =>
  line.endsWith("\r") ? line.slice(0, line.endsWith("\r\r") ? -2 : -1) : line;

/**
 * Whether carriage returns end the lines, as Excel for Mac has them, although a cell or the file's end may hold a line
 * feed. In plain text they must outnumber those, since a sentence may hold a stray one.
 */
function endsAtReturns(start: string, isTable: boolean): boolean {
  const first = start.split("\n", 1)[0]!;
  if (isTable) return /\r[^\r]/.test(first.replace(/"[^"]*("|$)/g, "q"));
  return /\r[^\r]/.test(first) && start.match(/\r(?!\n)/g)!.length > (start.match(/\n/g)?.length ?? 0);
}

/**
 * Lines in batches. Only a line feed ends a line, as for `wc -l`: U+2028 or a stray carriage return inside a
 * sentence must not shift the rows below it. A file that has carriage returns in their place is split at those too.
 */
export async function* splitLines(
  place: string,
  pieces: AsyncIterable<string> | string[],
  isTable = false,
): AsyncGenerator<string[]> {
  let end: string | RegExp | undefined;
  let count = 0;
  let rest = "";
  for await (const piece of pieces) {
    end ??= endsAtReturns(piece, isTable) ? /\r?\n|\r(?!$)/ : "\n";
    const lines = end === "\n" ? piece.split(end) : (rest + piece).split(end);
    lines[0] = end === "\n" ? rest + lines[0] : lines[0]!;
    if (lines[0].length > LIMITS.lineLength) {
      throw overLimit(`${place}, line ${count + 1}`, "the line", LIMITS.lineLength, "characters");
    }
    // UTF-16 without its mark can be valid UTF-8, but no text opens with NULs.
    if (count === 0 && lines[0].includes("\0")) throw notText(place);
    rest = lines.pop()!;
    count += lines.length;
    if (lines.length > 0) yield lines.map(withoutReturn);
  }
  if (rest) yield count === 0 ? withoutReturn(rest).split("\r") : [withoutReturn(rest)];
}

export const streamLines = (path: string, isTable = false): AsyncGenerator<string[]> =>
  splitLines(path, streamText(path), isTable);

export async function collectLines(batches: AsyncIterable<string[]>, limit = Infinity): Promise<string[]> {
  const lines: string[] = [];
  for await (const batch of batches) {
    for (const line of batch) if (lines.push(line) >= limit) return lines;
  }
  return lines;
}

export const readLines = (path: string, limit?: number): Promise<string[]> => collectLines(streamLines(path), limit);

export interface TextFile {
  place: string;
  lines: string[];
}

/** The lines of plain text. A file in another format is refused by name. */
export async function readTextFile(path: string): Promise<TextFile> {
  await refuseOtherFormat(path, "plain text");
  return { place: path, lines: await readLines(path) };
}

/** How many lines there are up to the last that holds text. */
export const filledLength = (lines: readonly string[]): number => lines.findLastIndex((line) => line.trim()) + 1;

/** The number of rows that two line-aligned files share. They may differ only in blank lines at the end. */
export function alignedLength(first: TextFile, second: TextFile): number {
  const length = Math.max(filledLength(first.lines), filledLength(second.lines));
  if (first.lines.length >= length && second.lines.length >= length) return length;
  throw badInput(
    second.place,
    `it has ${second.lines.length} lines, but ${first.place} has ${first.lines.length}. ` +
      "Line-aligned files need the same number of lines.",
  );
}
