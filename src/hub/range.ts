import { open } from "node:fs/promises";
import type { Response } from "undici";
import { LingrankError } from "../errors.js";
import { withRetries } from "../net/http.js";
import type { Control } from "../options.js";
import type { HubName } from "./names.js";
import { hubRequest, interrupted } from "./request.js";

export interface FileSpan {
  start: number;
  length: number;
}

export async function readFileRange(path: string, { start, length }: FileSpan): Promise<Buffer> {
  try {
    const file = await open(path);
    const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, start).finally(() => file.close());
    if (bytesRead < length) throw new Error(`it ends before byte ${start + length}`);
    return buffer;
  } catch (cause) {
    throw new LingrankError("bad-input", `Cannot read ${path} (${(cause as Error).message}).`, { cause });
  }
}

/** A part of the file at `url`, which the hub lists with `size` bytes. */
export function downloadRange(
  { repository, url, size }: { repository: HubName; url: string; size: number },
  { start, length }: FileSpan,
  control: Control,
): Promise<Buffer> {
  const wanted = `${start}-${start + length - 1}`;

  async function receive({ status, headers, body }: Response): Promise<Buffer> {
    // A server may ignore the range and send the whole file.
    const isPart = status === 206;
    const isRight = isPart
      ? headers.get("content-range")?.startsWith(`bytes ${wanted}/`)
      : Number(headers.get("content-length") ?? size) === size;
    if (!isRight)
      throw new LingrankError(
        "network",
        `${url} came with other bytes than were asked for. Check the proxy or mirror.`,
      );
    const bytes = Buffer.alloc(length);
    let at = isPart ? 0 : -start;
    for await (const chunk of body as AsyncIterable<Uint8Array>) {
      bytes.set(chunk.subarray(Math.max(0, -at), length - at), Math.max(0, at));
      at += chunk.length;
      if (at >= length) return bytes;
    }
    throw interrupted(`A file of ${repository.name} ended early. Run the same command again.`);
  }

  const headers = { "accept-encoding": "identity", range: `bytes=${wanted}` };
  return withRetries(() => hubRequest(repository, url, { signal: control.signal, headers }, receive), control);
}
