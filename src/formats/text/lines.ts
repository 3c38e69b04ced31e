import { badInput, LIMITS, overLimit } from "../input.js";
import { notText, streamText } from "./decode.js";

const withoutReturn = (line: string): string =>
  line.endsWith("\r") ? line.slice(0, line.endsWith("\r\r") ? -2 : -1) : line;

/**
 * Lines in batches. Only a line feed ends a line, as for `wc -l`: U+2028 or a stray carriage return inside a
 * sentence must not shift the rows below it. A file with no line feed at all is split at carriage returns.
 */
export async function* splitLines(place: string, pieces: AsyncIterable<string> | string[]): AsyncGenerator<string[]> {
  let count = 0;
  let rest = "";
  for await (const piece of pieces) {
    const lines = piece.split("\n");
    lines[0] = rest + lines[0];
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

export const streamLines = (path: string): AsyncGenerator<string[]> => splitLines(path, streamText(path));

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

export const readTextFile = async (path: string): Promise<TextFile> => ({ place: path, lines: await readLines(path) });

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
