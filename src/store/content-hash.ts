import { createHash, type Hash, hash } from "node:crypto";
import { createReadStream } from "node:fs";
import { encodeData } from "./codec.js";

/** 32 hex digits that identify plain data, whatever the order of its keys. */
export function contentHash(data: unknown): string {
  return hash("sha256", encodeData(data)).slice(0, 32);
}

/** Enough of it for a signature. */
export const shortHash = (data: unknown): string => contentHash(data).slice(0, 12);

/** Identifies a list of texts, at a fraction of the cost of encoding them. A cached run hashes its whole corpus. */
export function textsHash(texts: readonly string[]): string {
  const lengths = `${texts.map(({ length }) => length)};`;
  return createHash("sha256").update(lengths).update(texts.join(""), "utf16le").digest("hex").slice(0, 32);
}

export async function addFileToHash(hash: Hash, path: string, signal?: AbortSignal): Promise<Hash> {
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) {
    signal?.throwIfAborted();
    hash.update(chunk);
  }
  return hash;
}
