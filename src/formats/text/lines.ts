import { isAscii } from "node:buffer";
import { createReadStream } from "node:fs";
import { badInput, LIMITS, overLimit, requireFile, unreadable } from "../input.js";

/** Strings this long are never moved by the garbage collector. */
const PIECE_BYTES = 2 ** 18;

/** UTF-8, or the UTF-16 that a byte-order mark announces, as translation tools and Excel write it. */
const encodingOf = ([first, second]: Uint8Array) =>
  first === 0xff && second === 0xfe ? "utf-16le" : first === 0xfe && second === 0xff ? "utf-16be" : "utf-8";

/** A file's text in pieces, without its byte-order mark. */
export async function* streamText(path: string): AsyncGenerator<string> {
  await requireFile(path);
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  try {
    for await (const bytes of createReadStream(path, { highWaterMark: PIECE_BYTES })) {
      // Such as UTF-16 without its mark, or a file that is no text at all.
      if (!decoder && encodingOf(bytes) === "utf-8" && bytes.subarray(0, 16).includes(0)) throw notUtf8(path);
      decoder ??= new TextDecoder(encodingOf(bytes), { fatal: true });
      // ASCII makes strings of one byte a character, which parse much faster than a streaming decoder's.
      const isPlain = decoder.encoding === "utf-8" && isAscii(bytes);
      yield isPlain ? decoder.decode() + bytes.toString("latin1") : decoder.decode(bytes, { stream: true });
    }
    decoder?.decode();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_ENCODING_INVALID_ENCODED_DATA") throw unreadable(path, error);
    throw notUtf8(`${path}, line ${await firstInvalidLine(path)}`);
  }
}

const notUtf8 = (place: string) => badInput(place, 'this is not UTF-8 text. Save it as UTF-8 (in Excel, "CSV UTF-8").');

async function firstInvalidLine(path: string): Promise<number> {
  let count = 0;
  for await (const lines of splitLines(path, createReadStream(path, "utf8"))) {
    const index = lines.findIndex((line) => line.includes("\uFFFD"));
    if (index >= 0) return count + index + 1;
    count += lines.length;
  }
  return count;
}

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
