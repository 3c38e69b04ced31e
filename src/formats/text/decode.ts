// Bytes become text here and nowhere else: UTF-8, or the UTF-16 that a byte-order mark announces, as Excel writes it.

import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { errorCode } from "../../errors.js";
import { badInput, LIMITS, requireFile, unreadable } from "../input.js";

/** Strings this long are never moved by the garbage collector. */
const PIECE_BYTES = 2 ** 18;

const encodingOf = ([first, second]: Uint8Array, stated = "utf-8") =>
  first === 0xff && second === 0xfe ? "utf-16le" : first === 0xfe && second === 0xff ? "utf-16be" : stated;

export const notText = (place: string) =>
  badInput(place, 'this is not UTF-8 text. Save it as UTF-8 (in Excel, "CSV UTF-8").');

/** Text in pieces, without its byte-order mark. `stated` is an encoding that the file's format gives. */
export async function* decodeText(
  place: string,
  chunks: AsyncIterable<Uint8Array> | Uint8Array[],
  stated?: string,
): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  try {
    for await (const bytes of chunks) {
      decoder ??= new TextDecoder(encodingOf(bytes, stated), { fatal: true });
      yield decoder.decode(bytes, { stream: true });
    }
    decoder?.decode();
  } catch (error) {
    throw errorCode(error) === "ERR_ENCODING_INVALID_ENCODED_DATA" ? notText(place) : unreadable(place, error);
  }
}

export async function* streamText(path: string, stated?: string): AsyncGenerator<string> {
  await requireFile(path);
  yield* decodeText(path, createReadStream(path, { highWaterMark: PIECE_BYTES }), stated);
}

export async function readText(path: string, stated?: string): Promise<string> {
  await requireFile(path, LIMITS.expandedBytes);
  let text = "";
  for await (const piece of streamText(path, stated)) text += piece;
  return text;
}

const START_BYTES = 2 ** 14;

/** Enough of any file, text or not, to tell its format. */
export async function readStart(path: string): Promise<string> {
  await requireFile(path);
  const stream = createReadStream(path, { end: START_BYTES });
  const bytes = await buffer(stream).catch((error) => Promise.reject(unreadable(path, error)));
  return new TextDecoder(encodingOf(bytes)).decode(bytes);
}
