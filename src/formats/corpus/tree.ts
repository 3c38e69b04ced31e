import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { LingrankError } from "../../errors.js";
import { walk } from "../../hub/folder-repository.js";
import { openRepository } from "../../hub/repository.js";
import type { Control } from "../../options.js";
import { groupBy } from "../../stats/descriptive.js";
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
  const files = await walk(folder, (inner) => basename(inner) !== "node_modules").catch((error) =>
    Promise.reject(unreadable(folder, error, "folder")),
  );
  return treeOf(folder, basename(resolve(folder)), files.keys(), async (path) => join(folder, path));
}

/** The data set that a name in `builtIn` stands for, as `name` or `name@revision`. Null for a path that exists. */
export async function builtInTree(
  nameOrPath: string,
  builtIn: { kind: string; names: string; datasets: ReadonlyMap<string, string> },
  { signal, onProgress }: Control,
): Promise<Tree | null> {
  const [name = "", revision] = nameOrPath.split("@");
  const dataset = builtIn.datasets.get(name);
  if (!dataset && existsSync(nameOrPath)) return null;
  if (!dataset) {
    const advice = `Give ${builtIn.names}, or the path of a file or folder.`;
    throw new LingrankError("not-found", `There is no ${builtIn.kind} ${nameOrPath}. ${advice}`);
  }
  const repository = await openRepository(revision ? `${dataset}@${revision}` : dataset, {
    kind: "dataset",
    signal,
    onProgress,
  });
  return treeOf(name, name, repository.files.keys(), (path) => repository.fetch(path, { signal, onProgress }));
}

/** File names by the folder that holds them. */
export function byFolder(paths: readonly string[]): Map<string, string[]> {
  const folders = groupBy(paths, (path) => path.slice(0, path.lastIndexOf("/")));
  return new Map(Array.from(folders, ([folder, own]) => [folder, own.map((path) => path.slice(folder.length + 1))]));
}

/** Of a data set's splits the test sets, where it has any. */
export function testsAmong<Item>(items: readonly Item[], nameOf: (item: Item) => string): readonly Item[] {
  const tests = items.filter((item) => /(?<!la|con|pro)test/i.test(nameOf(item)));
  return tests.length > 0 ? tests : items;
}
