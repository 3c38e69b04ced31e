import { open, stat } from "node:fs/promises";
import { join } from "node:path";
import { threadId } from "node:worker_threads";
import type { Control } from "../../options.js";
import { codeHash } from "../../store/code-hash.js";
import { contentHash } from "../../store/content-hash.js";
import { requireSpace } from "../../store/disk.js";
import { revisionFolder } from "../../store/folders.js";
import { publishFile } from "../../store/publish.js";
import { type Conversion, tensorBytes } from "../graph/graph.js";
import type { Tensors } from "../graph/matrix.js";
import type { ExternalWeight } from "../graph/onnx.js";
import type { Program } from "../programs/program.js";

/** A finished file gets this time. Any later write changes it, which shows damage without reading the file. */
const SEAL = new Date("2020-01-01T00:00:00Z");
const ALIGNMENT = 64;

/** The code that reads, converts and runs a model's weights, for `codeHash`. */
export function engineModules({ modules }: Program["model"]): string[] {
  return [...["./engine.js", "../model/model.js"].map((path) => new URL(path, import.meta.url).href), ...modules];
}

/** Where a model's converted weights and self-check results are kept. Other code would convert them otherwise. */
export function weightsFolder(model: Program["model"]): string {
  return join(revisionFolder(model.source), codeHash(engineModules(model)).slice(0, 8));
}

/** Where the parts of a conversion lie, relative to the model's folder of converted weights. */
export function placeParts({ recipe, parts }: Conversion): ExternalWeight[] {
  const hash = contentHash(recipe);
  // Experts make tens of thousands of files, and each one's writer lists its folder.
  const file = `${hash.slice(0, 2)}/${hash.slice(2)}.bin`;
  let end = 0;
  return parts.map((part) => {
    const offset = Math.ceil(end / ALIGNMENT) * ALIGNMENT;
    end = offset + tensorBytes(part);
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
  const files = conversions.map((conversion) => {
    const parts = placeParts(conversion);
    const last = parts.at(-1)!;
    return { conversion, parts, path: join(folder, last.file), bytes: last.offset + tensorBytes(last) };
  });
  const whole = await Promise.all(files.map(isWhole));
  const missing = files.filter((_, index) => !whole[index]);
  const total = missing.reduce((sum, { bytes }) => sum + bytes, 0);
  await requireSpace(folder, total, "Converting the weights");

  let done = 0;
  // Threads that start from opposite ends share the work.
  for (const file of threadId % 2 ? missing.toReversed() : missing) {
    control.signal?.throwIfAborted();
    if (!(await isWhole(file))) {
      await publishFile(file.path, (temporary) => writeSealed(temporary, file.parts, file.conversion.convert(tensors)));
    }
    done += file.bytes;
    control.onProgress?.({ type: "progress", phase: "convert", label: "weights", done, total });
  }
}

async function isWhole({ path, bytes }: { path: string; bytes: number }): Promise<boolean> {
  const stats = await stat(path).catch(() => undefined);
  return stats?.size === bytes && stats.mtimeMs === SEAL.getTime();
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
