// One GGUF model, out of a folder or a repository that may hold many, as a repository of its own.

import type { Stats } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { LingrankError } from "../errors.js";
import type { Control } from "../options.js";
import { listed } from "../present/format.js";
import { shortHash } from "../store/content-hash.js";
import { expandPath } from "../store/folders.js";
import { hashFiles, localRepository, walk } from "./folder-repository.js";
import { GGUF_FILE, ggufModels, holdsOtherWeights, partsOf, soleModel, taggedModels, tagOf } from "./gguf-names.js";
import type { Repository } from "./repository.js";

/** Null unless `input` is the path of a GGUF file, or of a folder with no other weights. */
export async function openLocalGguf(input: string, control: Control): Promise<Repository | null> {
  const path = await findFile(expandPath(input));
  if (!path) return null;
  const folder = dirname(path);
  const parts = partsOf(basename(path));
  const name = join(folder, parts[0]!);
  const files = new Map<string, Stats>();
  for (const part of parts) {
    files.set(part, await stat(join(folder, part)).catch(() => Promise.reject(lacksPart(folder, part))));
  }
  const revision = await hashFiles(folder, files, control);
  return { ...localRepository({ name, revision }, folder, files), ggufParts: parts };
}

async function findFile(path: string): Promise<string | null> {
  const stats = await stat(path).catch(() => null);
  if (!stats?.isDirectory()) return stats?.isFile() && GGUF_FILE.test(path) ? path : null;
  if (holdsOtherWeights(await readdir(path))) return null;
  // A split model often has a folder of its own. Others, such as lost+found, may not be readable.
  const files = [
    ...(await walk(path, (subfolder) => !subfolder.includes("/")).catch(() => walk(path, () => false))).keys(),
  ];
  const models = holdsOtherWeights(files) ? [] : ggufModels(files);
  const pathOf = (model: string) => join(path, model);
  return models.length > 0 ? pathOf(soleModel(models, path, pathOf)) : null;
}

/** The GGUF model that `tag` names. Without a tag, the repository's only model, in whatever format. */
export function chooseGguf(whole: Repository, tag: string | undefined): Repository {
  const { name, revision } = whole.source;
  const paths = [...whole.files.keys()];
  const models = ggufModels(paths);
  if (tag === undefined && (models.length === 0 || holdsOtherWeights(paths))) return whole;
  const nameOf = (model: string) => `${name}:${tagOf(models, model)}`;
  const matches = tag === undefined ? models : taggedModels(models, tag);
  if (matches.length === 0) {
    const advice = models.length > 0 ? `It has ${listed(models.map(nameOf), 40)}.` : `Leave out ":${tag}".`;
    throw new LingrankError("not-found", `${name} has no GGUF file for ${tag}. ${advice}`);
  }
  const model = soleModel(matches, name, nameOf);
  const parts = partsOf(model);
  const lacking = parts.find((part) => !whole.has(part));
  if (lacking) throw lacksPart(name, lacking);
  return {
    // Runs of one revision count as runs of one model, so the commit alone would not do.
    source: { name: nameOf(model), revision: `${revision}.${shortHash(model)}` },
    files: new Map(parts.map((part) => [part, whole.files.get(part)!])),
    ggufParts: parts,
    has: (path) => parts.includes(path),
    fetch: whole.fetch.bind(whole),
    fetchAll: whole.fetchAll.bind(whole),
    missingBytes: whole.missingBytes.bind(whole),
    readRange: whole.readRange.bind(whole),
  };
}

const lacksPart = (place: string, part: string) =>
  new LingrankError("not-found", `${place} lacks ${part}, which is one part of a split model.`);
