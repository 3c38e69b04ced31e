import { existsSync } from "node:fs";
import { lstat, rm } from "node:fs/promises";
import { basename } from "node:path";
import { LingrankError } from "./errors.js";
import { HubCache } from "./hub/hub-cache.js";
import { isHubName } from "./hub/names.js";
import { hubCacheFolder } from "./hub/settings.js";
import { sharedFiles } from "./hub/shared-blobs.js";
import { childrenOf } from "./store/disk.js";
import { cacheFolder, expandPath, modelNameOf, modelsFolder } from "./store/folders.js";

/** `downloads` are the model's files in the Hugging Face cache, which other programs share. */
const CACHE_PARTS = ["scores", "weights", "downloads"] as const;
export type CachePart = (typeof CACHE_PARTS)[number];

/** Bytes by part. */
export type StoredModel = { model: string } & Record<CachePart, number>;

export interface CacheContents {
  folder: string;
  downloadsFolder: string;
  /** Largest first. */
  models: StoredModel[];
}

interface Stored {
  model: string;
  folder: string;
  paths: Record<CachePart, string[]>;
}

/** What is stored for each model that lingrank has run. */
export async function listCache(): Promise<CacheContents> {
  return measure(await findStored(), CACHE_PARTS);
}

/**
 * Removes what is stored for `models`, and returns what went. The default `parts` are scores and converted weights:
 * downloads go only when they are named.
 */
export async function clearCache(
  models: readonly string[] | "all",
  { parts = ["scores", "weights"] }: { parts?: readonly CachePart[] } = {},
): Promise<CacheContents> {
  const stored = await findStored();
  const named = models === "all" ? stored : [...new Set(models.map((name) => findByName(stored, name)))];
  const tagged = models !== "all" && named.find(({ model }) => /^[\w.-]+\/[\w.-]+:/.test(model));
  if (tagged && parts.includes("downloads")) {
    const repository = tagged.model.split(":")[0];
    throw new LingrankError(
      "bad-option",
      `The downloads of all quantisations are kept together. To remove them, clear ${repository}.`,
    );
  }
  const chosen = await withoutFilesInUse(named);
  const removed = await measure(chosen, parts);
  for (const { folder, paths } of chosen) {
    for (const path of parts.flatMap((part) => paths[part])) await rm(path, { recursive: true, force: true });
    // The model stays in the list for as long as there is something of it to clear.
    if (!Object.values(paths).flat().some(existsSync)) await rm(folder, { recursive: true, force: true });
  }
  return removed;
}

async function findStored(): Promise<Stored[]> {
  const stored: Stored[] = [];
  for (const folder of await childrenOf(modelsFolder())) {
    const model = modelNameOf(folder);
    if (!model) continue;
    const children = await childrenOf(folder);
    const named = (start: string) => children.filter((path) => basename(path).startsWith(start));
    const repository = isHubName(model) && new HubCache({ kind: "model", name: model }).folder;
    const downloads = repository ? [repository, ...(await sharedFiles(repository))] : [];
    stored.push({ model, folder, paths: { scores: named("scores"), weights: named("weights"), downloads } });
  }
  return stored;
}

/** Leaves out the downloads that another repository links to as well. */
async function withoutFilesInUse(chosen: Stored[]): Promise<Stored[]> {
  const own = new Set(chosen.flatMap(({ paths }) => paths.downloads));
  const others = (await childrenOf(hubCacheFolder())).filter((folder) => !own.has(folder));
  const inUse = new Set((await Promise.all(others.map(sharedFiles))).flat());
  return chosen.map(({ paths, ...stored }) => ({
    ...stored,
    paths: { ...paths, downloads: paths.downloads.filter((path) => !inUse.has(path)) },
  }));
}

function findByName(stored: Stored[], name: string): Stored {
  const found = [expandPath(name), name].flatMap((wanted) => stored.filter(({ model }) => model === wanted))[0];
  if (found) return found;
  const known = stored.map(({ model }) => model).join(", ") || "nothing";
  throw new LingrankError("bad-option", `Nothing is stored for ${name}. The cache holds: ${known}.`);
}

async function measure(stored: Stored[], parts: readonly CachePart[]): Promise<CacheContents> {
  const models: StoredModel[] = [];
  // A file that models share counts once.
  const counted = new Set<string>();
  for (const { model, paths } of stored) {
    const sizes = { model, scores: 0, weights: 0, downloads: 0 };
    for (const part of parts) {
      for (const path of paths[part]) {
        if (!counted.has(path)) sizes[part] += await diskUsage(path);
        counted.add(path);
      }
    }
    models.push(sizes);
  }
  const total = ({ scores, weights, downloads }: StoredModel) => scores + weights + downloads;
  return {
    folder: cacheFolder(),
    downloadsFolder: hubCacheFolder(),
    models: models.sort((a, b) => total(b) - total(a)),
  };
}

/** The bytes of the files at or under `path`. Links are not followed, and what vanishes meanwhile counts as 0. */
async function diskUsage(path: string): Promise<number> {
  const stats = await lstat(path).catch(() => null);
  if (!stats?.isDirectory()) return stats?.isFile() ? stats.size : 0;
  let bytes = 0;
  for (const child of await childrenOf(path)) bytes += await diskUsage(child);
  return bytes;
}
