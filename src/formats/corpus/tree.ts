import { basename, join, resolve } from "node:path";
import { walk } from "../../hub/folder-repository.js";
import { openRepository } from "../../hub/repository.js";
import type { Control } from "../../options.js";
import { unreadable } from "../input.js";

/** The files of a folder or of a data set on the hub. */
export interface Tree {
  name: string;
  /** Relative, with `/`, and led by the tree's own folder name, which may name a pair or a split. */
  paths: string[];
  /** The local path of one of `paths`, downloaded if need be. */
  fetch(path: string): Promise<string>;
}

function treeOf(name: string, root: string, paths: Iterable<string>, fetch: Tree["fetch"]): Tree {
  return {
    name,
    paths: Array.from(paths, (path) => `${root}/${path}`),
    fetch: (path) => fetch(path.slice(root.length + 1)),
  };
}

export async function folderTree(folder: string): Promise<Tree> {
  const files = await walk(folder).catch((error) => Promise.reject(unreadable(folder, error, "folder")));
  return treeOf(folder, basename(resolve(folder)), files.keys(), async (path) => join(folder, path));
}

export async function hubTree(name: string, dataset: string, { signal, onProgress }: Control): Promise<Tree> {
  const repository = await openRepository(dataset, { kind: "dataset", signal, onProgress });
  return treeOf(name, name, repository.files.keys(), (path) => repository.fetch(path, { signal, onProgress }));
}

/** File names by the folder that holds them. */
export function byFolder(paths: readonly string[]): Map<string, string[]> {
  const folders = new Map<string, string[]>();
  for (const path of paths) {
    const slash = path.lastIndexOf("/");
    const folder = path.slice(0, slash);
    if (!folders.has(folder)) folders.set(folder, []);
    folders.get(folder)!.push(path.slice(slash + 1));
  }
  return folders;
}
