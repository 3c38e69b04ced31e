import { createHash, type Hash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Response } from "undici";
import { LingrankError } from "../errors.js";
import { withRetries } from "../net/http.js";
import type { Control } from "../options.js";
import { addFileToHash } from "../store/content-hash.js";
import { fileSize, requireSpace } from "../store/disk.js";
import { blobName, type ListedFile } from "./api.js";
import type { HubName } from "./names.js";
import { hubRequest, interrupted } from "./request.js";

interface Download extends Control {
  repository: HubName;
  label: string;
  url: string;
  file: ListedFile;
  /** Where the bytes go. What it already holds is kept. */
  partial: string;
  onBytes(done: number): void;
}

/** Completes `partial` and checks it against the listed checksum. */
export async function download(task: Download): Promise<void> {
  await mkdir(dirname(task.partial), { recursive: true });
  // The second pass starts from nothing, in case the damage was in the bytes kept from an earlier run.
  for (let pass = 0; pass < 2; pass++) {
    if ((await complete(task)) === blobName(task.file)) return;
    await rm(task.partial, { force: true });
  }
  throw new LingrankError(
    "network",
    `${task.label} arrived twice with the wrong checksum and was discarded. A proxy or mirror may be changing it.`,
  );
}

async function complete(task: Download): Promise<string> {
  const { repository, label, url, file, partial, signal } = task;
  let hash = startHash(file);
  let done = 0;

  async function* count(body: AsyncIterable<Uint8Array>) {
    for await (const chunk of body) {
      hash.update(chunk);
      done += chunk.length;
      // More than was listed: stop here and let the checksum refuse it.
      if (done > file.size) return;
      task.onBytes(done);
      yield chunk;
    }
  }

  async function receive(response: Response): Promise<void> {
    // A server may ignore the range and send the whole file.
    const resumed = response.status === 206;
    if (!resumed) [hash, done] = [startHash(file), 0];
    const output = createWriteStream(partial, { flags: resumed ? "a" : "w", highWaterMark: 1 << 22 });
    const closed = new Promise<void>((resolve) => output.once("close", resolve));
    await pipeline(response.body!, count, output).finally(() => closed);
    if (done < file.size) throw interrupted(`${label} ended early. Run the same command again to resume.`);
  }

  async function attempt(): Promise<void> {
    // Bytes that were hashed may not have reached the disk before the connection dropped.
    const stored = (await fileSize(partial)) ?? 0;
    if (stored !== done) [hash, done] = [await addFileToHash(startHash(file), partial, signal), stored];
    if (done >= file.size) return;
    await requireSpace(partial, file.size - done, label);
    const headers = { "accept-encoding": "identity", ...(done > 0 && { range: `bytes=${done}-` }) };
    await hubRequest(repository, url, { signal, headers }, receive);
  }

  if (file.size === 0) await writeFile(partial, "");
  await withRetries(attempt, task, () => done);
  return hash.digest("hex");
}

/** Large files are listed by SHA-256, the others by their Git object name. */
function startHash(file: ListedFile): Hash {
  return file.lfs_sha256 ? createHash("sha256") : createHash("sha1").update(`blob ${file.size}\0`);
}
