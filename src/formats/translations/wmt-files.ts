import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { badInput, quoted } from "../input.js";
import { parseScore } from "../table/numbers.js";
import { readLines } from "../text/lines.js";
import { isErrorScore } from "./metric-names.js";

/** Sorted, without hidden files. None where there is no such folder. */
export const namesIn = async (folder: string, suffix = ""): Promise<string[]> =>
  (await readdir(folder).catch(() => [])).filter((name) => !name.startsWith(".") && name.endsWith(suffix)).sort();

/** The one folder named `name` at or up to three levels below `root`, as WMT's repositories and archives have it. */
export async function findWmtFolder(root: string, name: string): Promise<string | null> {
  if (basename(resolve(root)) === name) return root;
  let level = [root];
  for (let depth = 0; depth < 3; depth++) {
    const found = level.filter((folder) => existsSync(join(folder, name)));
    if (found.length > 1)
      throw badInput(root, `there are several test sets here (${found.join(", ")}). Give one of them.`);
    if (found[0]) return join(found[0], name);
    level = (
      await Promise.all(level.map(async (folder) => (await namesIn(folder)).map((child) => join(folder, child))))
    ).flat();
  }
  return null;
}

/** An mt-metrics-eval score file: per system, its scores in segment order. NaN stands for `None`. */
export async function readScoreFile(path: string): Promise<Map<string, number[]>> {
  const systems = new Map<string, number[]>();
  for (const [index, line] of (await readLines(path)).entries()) {
    if (!line.trim()) continue;
    const [system, text, ...more] = line.trim().split(/\s+/);
    const score = text === undefined || more.length > 0 ? null : parseScore(text);
    if (score === null)
      throw badInput(`${path}, line ${index + 1}`, `expected a system and a score, not ${quoted(line)}.`);
    if (!systems.has(system!)) systems.set(system!, []);
    systems.get(system!)!.push(score);
  }
  if (systems.size === 0) throw badInput(path, "there are no scores.");
  return systems;
}

/** WMT's files make every metric higher-is-better, so MetricX is turned back into an error. */
export const wmtScore = (id: string, negated: boolean, score: number): number =>
  isErrorScore(id) !== negated ? 0 - score : score;
