import { mkdir, open, stat } from "node:fs/promises";
import { join } from "node:path";
import { threadId } from "node:worker_threads";
import type { Control } from "../control.js";
import { contentHash } from "../store/content-hash.js";
import { publishFile } from "../store/publish.js";
import { bytesOf, type Conversion } from "./graph.js";
import type { Tensors } from "./matrix.js";
import type { ExternalWeight } from "./onnx.js";

/** Raise this when a recipe's values change while its name does not. */
export const WEIGHTS_FORMAT = 1;
/** A finished file gets this time. Any later write changes it, which shows damage without reading the file. */
const SEAL = new Date("2020-01-01T00:00:00Z");
const ALIGNMENT = 64;

/** Where the parts of a conversion lie, relative to the model's folder of converted weights. */
export function placeParts({ recipe, parts }: Conversion): ExternalWeight[] {
  const file = `${contentHash([WEIGHTS_FORMAT, recipe])}.bin`;
  let end = 0;
  return parts.map((part) => {
    const offset = Math.ceil(end / ALIGNMENT) * ALIGNMENT;
    end = offset + bytesOf(part);
    return { ...part, file, offset };
  });
}

/** Converts whatever `folder` lacks, one matrix at a time. */
export async function convertWeights(
  folder: string,
  conversions: Conversion[],
  tensors: Tensors,
  control: Control,
): Promise<void> {
  await mkdir(folder, { recursive: true });
  // Threads that start from opposite ends share the work.
  const ordered = threadId % 2 ? conversions.toReversed() : conversions;
  const sizes = ordered.map(({ parts }) => parts.reduce((sum, part) => sum + bytesOf(part), 0));
  const total = sizes.reduce((sum, bytes) => sum + bytes, 0);
  let done = 0;
  let converting = false;
  for (const [index, conversion] of ordered.entries()) {
    control.signal?.throwIfAborted();
    const parts = placeParts(conversion);
    const path = join(folder, parts[0]!.file);
    if (!(await isWhole(path, parts))) {
      converting = true;
      await publishFile(path, (temporary) => writeSealed(temporary, parts, conversion.convert(tensors)));
    }
    done += sizes[index]!;
    if (converting) control.onProgress?.({ type: "progress", phase: "convert", label: "weights", done, total });
  }
}

async function isWhole(path: string, parts: ExternalWeight[]): Promise<boolean> {
  const last = parts.at(-1)!;
  const stats = await stat(path).catch(() => undefined);
  return stats?.size === last.offset + bytesOf(last) && stats.mtimeMs === SEAL.getTime();
}

async function writeSealed(path: string, parts: ExternalWeight[], values: ArrayBufferView[]): Promise<void> {
  const file = await open(path, "w");
  try {
    let end = 0;
    for (const [index, { buffer, byteOffset, byteLength }] of values.entries()) {
      await file.writeFile(new Uint8Array(parts[index]!.offset - end));
      await file.writeFile(new Uint8Array(buffer, byteOffset, byteLength));
      end = parts[index]!.offset + byteLength;
    }
    await file.utimes(SEAL, SEAL);
  } finally {
    await file.close();
  }
}
