import { basename, join } from "node:path";
import type { Control } from "../../options.js";
import { badInput, inspect } from "../input.js";
import { COLUMN_NAMES, ROW_ID_NAMES } from "../table/column-names.js";
import { unguard } from "../table/csv-writer.js";
import { scoreAt } from "../table/numbers.js";
import { findColumn, readSheets, requireColumn, TABLE_FILE, type Table } from "../table/read.js";
import { labelAt } from "../table/sheet.js";
import { isEsaFile, readEsa } from "./esa.js";
import { sourceAsId } from "./language-builder.js";
import { withoutMarkup } from "./markup.js";
import { sheetLanguage } from "./tables.js";
import type { HumanRating } from "./types.js";
import { findWmtFolder, namesIn, readScoreFile } from "./wmt-files.js";

/** A review sheet travels without instructions, so its column says which way the scale runs. */
export const REVIEW_RATING = "rating (0 worst to 100 best)";
const RATING_NAMES = ["rating", REVIEW_RATING, "human", "human score", "human rating", "score"];
const SCORE_FILE = /^([^.]+)\.(.+)\.(seg|sys)\.score$/;
/** Where a pair was rated in several ways, the most exacting first. Scales differ, so only one is used. */
const PROTOCOLS = ["mqm", "esa", "da-sqm", "wmt-appraise", "wmt-raw"];

export interface RatingOptions extends Control {
  /** The language of a table that names none. */
  language?: string;
}

/** Reads a table of ratings, an mt-metrics-eval score file, a WMT24 ESA file, or a folder that holds such files. */
export async function readHumanRatings(path: string, options: RatingOptions = {}): Promise<HumanRating[]> {
  const files = (await inspect(path)).isDirectory() ? await ratingFiles(path) : [path];
  const esa: string[] = [];
  const ratings: HumanRating[][] = [];
  for (const file of files) {
    options.signal?.throwIfAborted();
    if (file.endsWith(".score")) ratings.push(await readWmtRatings(file));
    else if (await isEsaFile(file)) esa.push(file);
    else ratings.push(await readRatingTables(file, options.language));
  }
  return ratings.flat().concat(await readEsa(esa));
}

async function ratingFiles(root: string): Promise<string[]> {
  const scores = await findWmtFolder(root, "human-scores");
  const folder = scores ?? (await findWmtFolder(root, "humeval")) ?? root;
  const names = await namesIn(folder);
  const chosen = scores ? onePerPair(names) : names.filter((name) => TABLE_FILE.test(name) && !name.startsWith("~$"));
  if (chosen.length === 0) throw badInput(root, "there are no files of ratings here.");
  return chosen.map((name) => join(folder, name));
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
    scores.map((rating, line) => ({ language, segment: level === "seg" ? String(line) : null, solution, rating })),
  );
  return ratings.flat().filter(({ rating }) => !Number.isNaN(rating));
}

async function readRatingTables(path: string, language: string | undefined): Promise<HumanRating[]> {
  const tables = await readSheets(path, [...Object.values(COLUMN_NAMES).flat(), ...RATING_NAMES]);
  const rated = tables.filter(({ sheet }) => findColumn(sheet, RATING_NAMES) >= 0);
  return (rated.length > 0 ? rated : tables).flatMap((table) => tableRatings(table, language));
}

/** Rows that nobody has rated yet are passed over. Without a segment or source, a row rates the whole solution. */
function tableRatings({ sheet, rows, lines }: Table, fallback: string | undefined): HumanRating[] {
  const [rating, solution] = [requireColumn(sheet, RATING_NAMES), requireColumn(sheet, COLUMN_NAMES.solution)];
  const [language, source] = [findColumn(sheet, COLUMN_NAMES.language), findColumn(sheet, COLUMN_NAMES.source)];
  const segment = findColumn(sheet, source < 0 ? [...COLUMN_NAMES.segment, ...ROW_ID_NAMES] : COLUMN_NAMES.segment);
  // A review sheet comes back through a spreadsheet, which keeps its guards and not the mark of them.
  const restore = sheet.header[rating] === REVIEW_RATING ? unguard : (text: string) => text;
  return rows.flatMap((row, index) => {
    const label = (column: number) => restore(labelAt(sheet, row, column, lines[index]!));
    const value = scoreAt(sheet, row, rating, lines[index]!);
    if (Number.isNaN(value)) return [];
    return {
      language: language < 0 ? sheetLanguage(sheet, fallback) : label(language),
      segment: segment >= 0 ? label(segment) : source >= 0 ? sourceAsId(withoutMarkup(label(source))) : null,
      solution: label(solution),
      rating: value,
    };
  });
}
