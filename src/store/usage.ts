import { lstat, readdir } from "node:fs/promises";
import { join } from "node:path";

/** The bytes of the files at or under `path`. Links are not followed, and what vanishes meanwhile counts as 0. */
export async function diskUsage(path: string): Promise<number> {
  const stats = await lstat(path).catch(() => null);
  if (!stats?.isDirectory()) return stats?.isFile() ? stats.size : 0;
  let bytes = 0;
  for (const child of await childrenOf(path)) bytes += await diskUsage(child);
  return bytes;
}

export async function childrenOf(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(() => [])).sort().map((name) => join(folder, name));
}
