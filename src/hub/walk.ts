import type { Stats } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";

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
