import type { Hash } from "node:crypto";
import { createReadStream } from "node:fs";

export async function addFileToHash(hash: Hash, path: string, signal?: AbortSignal): Promise<Hash> {
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) {
    signal?.throwIfAborted();
    hash.update(chunk);
  }
  return hash;
}
