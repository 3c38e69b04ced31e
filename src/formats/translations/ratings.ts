import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { badInput, inspect, shortNames } from "../input.js";
import { TABLE_FILE } from "../table/read.js";
import { isEsaFile, readEsa } from "./esa.js";
import { isRatingTable, type RatingOptions, readRatingTable } from "./rating-tables.js";
import type { HumanRating } from "./types.js";
import { findWmtFolder, namesIn, readScoreFile } from "./wmt-files.js";

const SCORE_FILE = /^([^.]+)\.(.+)\.(seg|sys)\.score$/;
/** Where a pair was rated in several ways, the most exacting first. Scales differ, so only one is used. */
const PROTOCOLS = ["mqm", "esa", "da-sqm", "wmt-appraise", "wmt-raw"];
const DEEPEST_FOLDER = 4;

interface RatingFiles {
  /** Each file's ratings. WMT24's ESA files count as one. */
  files: HumanRating[][];
  /** The files in the folders that were not read. */
  skipped: string[];
}

/** Reads tables of ratings, mt-metrics-eval's score files, WMT24's ESA files, and folders that hold such files. */
export async function readHumanRatings(
  paths: string | readonly string[],
  options: RatingOptions = {},
): Promise<RatingFiles> {
  const found = new Map<string, string>();
  const skipped: string[] = [];
  for (const path of [paths].flat()) {
    const inside = (await inspect(path)).isDirectory() ? await ratingFiles(path, options, skipped) : [path];
    for (const file of inside) found.set(resolve(file), file);
  }
  const names = shortNames([...found.keys()]);
  const esa: string[] = [];
  const files: HumanRating[][] = [];
  for (const [index, file] of [...found.values()].entries()) {
    options.signal?.throwIfAborted();
    if (file.endsWith(".score")) files.push(await readWmtRatings(file));
    else if (await isEsaFile(file)) esa.push(file);
    else files.push(await readRatingTable(file, names[index]!, options));
  }
  return { files: [...files, await readEsa(esa)], skipped };
}

async function ratingFiles(root: string, options: RatingOptions, skipped: string[]): Promise<string[]> {
  const scores = await findWmtFolder(root, "human-scores");
  const chosen = scores ? onePerPair(await namesIn(scores)).map((name) => join(scores, name)) : [];
  // A saved run's own tables name solutions and scores too.
  const folder = existsSync(join(root, "run.json")) ? join(root, "review") : root;
  for (const file of scores ? [] : await filesBelow((await findWmtFolder(root, "humeval")) ?? folder, DEEPEST_FOLDER)) {
    // A spreadsheet saves "Unicode text" as .txt.
    const isTable = TABLE_FILE.test(file) || /\.txt$/i.test(file);
    const holdsRatings = isTable && ((await isEsaFile(file)) || (await isRatingTable(file, options)));
    (holdsRatings ? chosen : skipped).push(file);
  }
  if (chosen.length === 0) throw badInput(root, "there are no tables with a solution and a rating column here.");
  return chosen;
}

/** Without hidden files, and those that lock an open workbook. */
async function filesBelow(folder: string, depth: number): Promise<string[]> {
  const files: string[] = [];
  for (const name of (await namesIn(folder)).filter((name) => !/^~\$|^__MACOSX$/.test(name))) {
    const path = join(folder, name);
    files.push(...(depth > 0 && (await inspect(path)).isDirectory() ? await filesBelow(path, depth - 1) : [path]));
  }
  return files;
}

function onePerPair(names: readonly string[]): string[] {
  const files = names.flatMap((name) => {
    const [, pair, protocol, level] = SCORE_FILE.exec(name) ?? [];
    const known = PROTOCOLS.indexOf(protocol!);
    return pair ? [{ name, pair, rank: (known < 0 ? PROTOCOLS.length : known) + (level === "sys" ? 100 : 0) }] : [];
  });
  const best = new Map(files.sort((a, b) => b.rank - a.rank).map(({ pair, name }) => [pair, name]));
  return [...best.values()].sort();
}

async function readWmtRatings(path: string): Promise<HumanRating[]> {
  const [, language, , level] = SCORE_FILE.exec(basename(path)) ?? [];
  if (!language) throw badInput(path, "expected a name such as en-de.mqm.seg.score, which gives the language pair.");
  const ratings = Array.from(await readScoreFile(path), ([solution, scores]) =>
    scores.map((rating, line) => ({
      language,
      segment: level === "seg" ? String(line) : null,
      solution,
      rating,
      rater: "",
    })),
  );
  return ratings.flat().filter(({ rating }) => !Number.isNaN(rating));
}
