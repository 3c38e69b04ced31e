// The header of a GGUF file, as docs/gguf.md of ggml describes it. @huggingface/gguf takes seconds over a large
// vocabulary, and drops the byte order mark that some of Gemma's tokens start with.

import { LingrankError } from "../../../errors.js";
import { entryBytes, GGUF_TYPES, type GgufEntry } from "./tensor.js";

/** An array in the metadata. Most of a header is the vocabulary, so items are decoded only when they are wanted. */
export interface GgufList {
  length: number;
  items(): GgufValue[];
}
export type GgufValue = number | boolean | string | GgufList;

export interface GgufHeader {
  metadata: Map<string, GgufValue>;
  tensors: Map<string, GgufEntry>;
}

export interface GgufSource {
  /** For messages. */
  label: string;
  size: number;
  read(start: number, length: number): Promise<Buffer>;
}

/** Real ones reach 16 MB. */
const MAX_HEADER_BYTES = 2 ** 27;
const FIRST_READ_BYTES = 2 ** 16;
const MAX_READ_BYTES = 2 ** 22;

/** Reads little more of the file than its header, whose length is stated nowhere. */
export async function readGgufHeader({ label, size, read }: GgufSource): Promise<GgufHeader> {
  const damaged = (cause: string) => new LingrankError("bad-input", `${label} is not a whole GGUF file: ${cause}.`);
  let bytes = Buffer.alloc(0);
  for (;;) {
    const more = Math.min(7 * bytes.length || FIRST_READ_BYTES, MAX_READ_BYTES, size - bytes.length);
    if (more > 0) bytes = Buffer.concat([bytes, await read(bytes.length, more)]);
    try {
      return parse(new Cursor(bytes, damaged), size);
    } catch (error) {
      if (!(error instanceof Shortfall)) throw error;
      if (error.end > Math.min(size, MAX_HEADER_BYTES))
        throw damaged(`its header claims ${error.end} of ${size} bytes`);
    }
  }
}

function parse(cursor: Cursor, size: number): GgufHeader {
  const { bytes, damaged } = cursor;
  if (bytes.toString("latin1", 0, 4) !== "GGUF") throw damaged('it does not start with "GGUF"');
  cursor.skip(4);
  const version = cursor.uint32();
  if (version !== 2 && version !== 3) throw damaged("only versions 2 and 3, little-endian, are read");
  const [tensorCount, keyCount] = [cursor.count(24), cursor.count(13)];

  const metadata = new Map(repeat(keyCount, () => [cursor.string(), cursor.value(cursor.uint32())]));
  const tensors = new Map(
    repeat(tensorCount, (): [string, GgufEntry] => {
      const [name, rank] = [cursor.string(), cursor.uint32()];
      if (rank < 1 || rank > 4) throw damaged(`a tensor has ${rank} dimensions`);
      return [
        name,
        { shape: repeat(rank, () => cursor.uint64()).reverse(), type: cursor.uint32(), offset: cursor.uint64() },
      ];
    }),
  );

  const alignment = metadata.get("general.alignment") ?? 32;
  if (typeof alignment !== "number" || !Number.isInteger(Math.log2(alignment)))
    throw damaged("its alignment is invalid");
  const start = Math.ceil(cursor.at / alignment) * alignment;
  for (const [name, entry] of tensors) {
    entry.offset += start;
    const type = GGUF_TYPES.get(entry.type);
    if (!type) continue;
    if (entry.shape.at(-1)! % type.values !== 0)
      throw damaged(`the rows of ${name} are not whole blocks of ${type.name}`);
    const end = entry.offset + entryBytes(entry);
    if (end > size) throw damaged(`${name} ends at byte ${end} of ${size}`);
  }
  return { metadata, tensors };
}

const repeat = <const T>(times: number, make: () => T) => Array.from({ length: times }, make);

/** The header goes on to `end` at least, which is beyond what has been read. */
class Shortfall extends Error {
  constructor(readonly end: number) {
    super();
  }
}

const STRING = 8;
const ARRAY = 9;
/** The size and reader of the other types of value, by their numbers. */
const SCALARS: Record<number, [number, (bytes: Buffer, at: number) => number | boolean]> = {
  0: [1, (bytes, at) => bytes.readUInt8(at)],
  1: [1, (bytes, at) => bytes.readInt8(at)],
  2: [2, (bytes, at) => bytes.readUInt16LE(at)],
  3: [2, (bytes, at) => bytes.readInt16LE(at)],
  4: [4, (bytes, at) => bytes.readUInt32LE(at)],
  5: [4, (bytes, at) => bytes.readInt32LE(at)],
  6: [4, (bytes, at) => bytes.readFloatLE(at)],
  7: [1, (bytes, at) => bytes[at] !== 0],
  10: [8, (bytes, at) => Number(bytes.readBigUInt64LE(at))],
  11: [8, (bytes, at) => Number(bytes.readBigInt64LE(at))],
  12: [8, (bytes, at) => bytes.readDoubleLE(at)],
};

class Cursor {
  constructor(
    readonly bytes: Buffer,
    readonly damaged: (cause: string) => Error,
    public at = 0,
  ) {}

  /** Returns where the skipped bytes start. */
  skip(length: number): number {
    this.#require(length);
    this.at += length;
    return this.at - length;
  }

  uint32(): number {
    return this.bytes.readUInt32LE(this.skip(4));
  }

  uint64(): number {
    return this.uint32() + this.uint32() * 2 ** 32;
  }

  /** The number of items that follow, each of `leastBytes` or more. */
  count(leastBytes: number): number {
    const count = this.uint64();
    this.#require(count * leastBytes);
    return count;
  }

  string(): string {
    return this.bytes.toString("utf8", this.skip(this.uint64()), this.at);
  }

  value(type: number): GgufValue {
    if (type === STRING) return this.string();
    if (type === ARRAY) return this.#list(this.uint32());
    const [size, read] = this.#scalar(type);
    return read(this.bytes, this.skip(size));
  }

  #list(type: number): GgufList {
    const size = type === STRING ? 8 : this.#scalar(type)[0];
    const length = this.count(size);
    const start = this.at;
    if (type !== STRING) this.skip(length * size);
    else for (let item = 0; item < length; item++) this.skip(this.uint64());
    const items = () => {
      const cursor = new Cursor(this.bytes, this.damaged, start);
      return repeat(length, () => cursor.value(type));
    };
    return { length, items };
  }

  #scalar(type: number) {
    const scalar = SCALARS[type];
    if (!scalar) throw this.damaged(`a value in its header has the type ${type}`);
    return scalar;
  }

  #require(length: number): void {
    if (this.at + length > this.bytes.length) throw new Shortfall(this.at + length);
  }
}
