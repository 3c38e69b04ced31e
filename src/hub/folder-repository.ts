import { createHash } from "node:crypto";
import type { Stats } from "node:fs";
import { readdir, readFile, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { LingrankError } from "../errors.js";
import type { Control } from "../options.js";
import type { ModelSource } from "../record/engine.js";
import { addFileToHash, contentHash } from "../store/content-hash.js";
import { cacheFolder } from "../store/folders.js";
import { publishFile } from "../store/publish.js";
import type { RepositoryKind } from "./names.js";
import { readFileRange } from "./range.js";
import type { Repository } from "./repository.js";

/** The modules of sentence-transformers, and COMET's weights. Other subfolders hold other checkpoints or exports. */
const MODEL_SUBFOLDER = /^(\d+_\w+|checkpoints)$/;
const MODEL_FILE =
  /\.(safetensors|bin|ckpt|pth?|model|spm|tiktoken)$|(config|tokenizer|tekken|tokens|vocab|merges|modules|index|hparams)[^/]*\.(json|txt|yaml)$/;
const TRAINING_STATE = /^(optimizer|scheduler|scaler|rng_state|training_args)/;

/** Below this, hashing a file is as quick as looking its hash up. */
const REMEMBER_FROM_BYTES = 1 << 20;
const SLOW_BYTES = 1e9;

export async function openFolder(folder: string, kind: RepositoryKind, control: Control): Promise<Repository> {
  const files = await walk(folder, (subfolder) => kind === "dataset" || MODEL_SUBFOLDER.test(subfolder));
  const counted = [...files].filter(
    ([path]) => kind === "dataset" || (MODEL_FILE.test(path) && !TRAINING_STATE.test(path)),
  );
  return localRepository({ name: folder, revision: await hashFiles(folder, counted, control) }, folder, files);
}

export async function hashFiles(folder: string, files: Iterable<[string, Stats]>, control: Control): Promise<string> {
  const hashes: [string, string][] = [];
  for (const [path, stats] of files) hashes.push([path, await hashOf(join(folder, path), stats, control)]);
  return contentHash(hashes);
}

/** A repository whose files all lie under `folder`. */
export function localRepository(source: ModelSource, folder: string, files: Map<string, { size: number }>): Repository {
  const fetch = async (path: string) => {
    if (files.has(path)) return join(folder, path);
    throw new LingrankError("not-found", `${folder} has no file ${path}.`);
  };
  const fetchAll = (paths: readonly string[]) => Promise.all(paths.map(fetch));
  return {
    source,
    files: sizesOf(files),
    has: (path) => files.has(path),
    fetch,
    fetchAll,
    missingBytes: async () => 0,
    readRange: async (path, range) => readFileRange(await fetch(path), range),
  };
}

async function hashOf(path: string, stats: Stats, { signal, onProgress }: Control): Promise<string> {
  const compute = async () => (await addFileToHash(createHash("sha256"), path, signal)).digest("hex");
  if (stats.size < REMEMBER_FROM_BYTES) return compute();

  // The change time catches a replacement whose modification time was preserved or reset, as archives do.
  const stamp = `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs} `;
  const note = join(cacheFolder(), "file-hashes", contentHash(path));
  const remembered = await readFile(note, "utf8").catch(() => "");
  if (remembered.startsWith(stamp) && remembered.length === stamp.length + 64) return remembered.slice(stamp.length);

  if (stats.size > SLOW_BYTES) onProgress?.({ type: "notice", message: `Hashing ${path} (only needed once).` });
  const hash = await compute();
  await publishFile(note, (temporaryPath) => writeFile(temporaryPath, stamp + hash));
  return hash;
}

/** Also ends a loop of links. */
const MAX_DEPTH = 8;

/** The files under `folder` by relative path, through links, without hidden ones. */
export async function walk(folder: string, enters = (_subfolder: string) => true): Promise<Map<string, Stats>> {
  const files = new Map<string, Stats>();
  async function visit(prefix: string, depth: number): Promise<void> {
    for (const name of (await readdir(join(folder, prefix))).sort()) {
      const path = prefix + name;
      const stats = name.startsWith(".") ? null : await stat(join(folder, path)).catch(() => null);
      if (stats?.isFile()) files.set(path, stats);
      else if (stats?.isDirectory() && depth < MAX_DEPTH && enters(path)) await visit(`${path}/`, depth + 1);
    }
  }
  await visit("", 0);
  return files;
}

export function sizesOf(files: Iterable<[string, { size: number }]>): Map<string, number> {
  return new Map(Array.from(files, ([path, { size }]) => [path, size]));
}
