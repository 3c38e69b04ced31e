import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { ModelSource } from "../record/engine.js";
import { contentHash } from "./content-hash.js";
import { explainDiskError } from "./disk.js";

/** An absolute path, with a leading `~` expanded where no shell has done it. */
export function expandPath(path: string): string {
  return resolve(path.replace(/^~(?=$|[/\\])/, homedir));
}

export function userCacheFolder(): string {
  return expandPath(process.env.XDG_CACHE_HOME || "~/.cache");
}

export function cacheFolder(): string {
  return expandPath(process.env.LINGRANK_CACHE || join(userCacheFolder(), "lingrank"));
}

export function modelsFolder(): string {
  return join(cacheFolder(), "models");
}

/** The model that a folder under `modelsFolder()` belongs to, or null if the folder is not ours. */
export function modelNameOf(folder: string): string | null {
  try {
    return readFileSync(join(folder, "model-name"), "utf8");
  } catch {
    return null;
  }
}

/** The folder for all that is stored about one model. It is created if need be. */
export function modelFolder(name: string): string {
  const folder = join(modelsFolder(), `${safeName(name).slice(-60)}-${contentHash(name).slice(0, 8)}`);
  if (modelNameOf(folder) === name) return folder;
  try {
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "model-name"), name);
  } catch (error) {
    throw explainDiskError(error, folder);
  }
  return folder;
}

/** The folder for all that the engine derives from one revision's weights. */
export function revisionFolder(source: ModelSource): string {
  return join(modelFolder(source.name), "weights", safeName(source.revision));
}

function safeName(name: string): string {
  return name.replace(/\W+/g, "-").replace(/^-/, "");
}
