import { boxOf } from "../../stats/descriptive.js";
import { badInput, quoted, quotedList } from "../input.js";
import { COLUMN_NAMES, RATING_COLUMN_NAMES, REVIEW_RATING, ROW_ID_NAMES } from "../table/column-names.js";
import { unguard } from "../table/csv-writer.js";
import { scoreAt } from "../table/numbers.js";
import { findColumn, readSheets, type Table } from "../table/read.js";
import { foldName, labelAt, type Sheet } from "../table/sheet.js";
import { readLines } from "../text/lines.js";
import { inDocument, sourceAsId } from "./language-builder.js";
import { withoutMarkup } from "./markup.js";
import { missingColumn, sheetLanguage } from "./tables.js";
import type { HumanRating, TranslationInputOptions } from "./types.js";

export type RatingOptions = Pick<TranslationInputOptions, "language" | "columns" | "signal">;

const NAMES = { ...COLUMN_NAMES, ...RATING_COLUMN_NAMES };
type Role = keyof typeof NAMES;

/** A review sheet has such codes in place of the solutions' names. From the second round on, they name it. */
export const isReviewCode = (solution: string): boolean => /^item\d{0,3}-[0-9a-f]{12}$/.test(solution);

/** `columns` describes the translations too, whose titles the ratings need not share. */
function columnOf(sheet: Sheet, role: Role, { columns = {} }: RatingOptions): number {
  return findColumn(sheet, [columns[role] ?? [], NAMES[role]].flat());
}

const holdsRatings = (sheet: Sheet, options: RatingOptions) =>
  columnOf(sheet, "rating", options) >= 0 && columnOf(sheet, "solution", options) >= 0;

/** Whether a file in a folder is meant as ratings. A table that cannot be read is an error, but a note is not. */
export async function isRatingTable(path: string, options: RatingOptions): Promise<boolean> {
  const isText = /\.txt$/i.test(path);
  if (isText && !(await readLines(path, 30)).some((line) => /\t|rating.*[,;]|[,;].*rating/i.test(line))) return false;
  return (await readTables(path, options)).some(({ sheet }) => holdsRatings(sheet, options));
}

/** `name` stands for the rater where no column does. */
export async function readRatingTable(path: string, name: string, options: RatingOptions): Promise<HumanRating[]> {
  const tables = await readTables(path, options);
  const rated = tables.filter(({ sheet }) => holdsRatings(sheet, options));
  return (rated.length > 0 ? rated : tables).flatMap((table) =>
    tableRatings(table, rated.length > 1 ? `${name} (${table.sheet.name})` : name, options),
  );
}

async function readTables(path: string, { columns = {} }: RatingOptions): Promise<Table[]> {
  const isMqm = /\.(tsv|txt)$/i.test(path) && /^\w+ +mqm_avg_score /.test((await readLines(path, 1))[0] ?? "");
  return isMqm
    ? [await readMqmAverages(path)]
    : readSheets(path, [...Object.values(NAMES).flat(), ...Object.values(columns)]);
}

/** Google's MQM averages part their cells by tabs and by spaces. */
async function readMqmAverages(path: string): Promise<Table> {
  const [header, ...rest] = (await readLines(path)).map((line) => line.split(/\s+/).filter(Boolean));
  const sheet = {
    place: path,
    name: null,
    header: header!,
    semicolons: false,
    at: (line: number) => `${path}, line ${line}`,
  };
  const lines = rest.flatMap((row, index) => (row.length > 0 ? index + 2 : []));
  const odd = lines.find((line) => rest[line - 2]!.length !== header!.length);
  if (odd !== undefined) throw badInput(sheet.at(odd), `expected the cells ${quotedList(header!)}.`);
  return { sheet, lines, rows: lines.map((line) => rest[line - 2]!) };
}

/** Without a segment or source, a row rates the whole solution. */
function tableRatings(table: Table, name: string, options: RatingOptions): HumanRating[] {
  const { sheet, rows, lines } = table;
  const column = (role: Role) => columnOf(sheet, role, options);
  for (const role of ["rating", "solution"] as const) if (column(role) < 0) throw missingColumn(sheet, role);
  const [language, document, source, solution, rater] = [
    column("language"),
    column("document"),
    column("source"),
    column("solution"),
    column("rater"),
  ];
  const segment = column("segment") >= 0 || source >= 0 ? column("segment") : findColumn(sheet, ROW_ID_NAMES);
  const isSheet = rows.some((row) => isReviewCode(String(row[solution]).trim()));
  const values = ratingsIn(table, column("rating"), isSheet, options);
  // A file for each solution says nothing about who rated them.
  const unnamed = new Set(rows.map((row) => row[solution])).size > 1 ? name : "";
  // A review sheet comes back through a spreadsheet, which keeps its guards and not the mark of them.
  const restore = sheet.header.includes(REVIEW_RATING) ? unguard : (text: string) => text;
  return rows.flatMap((row, index) => {
    const note = (at: number) => String(row[at] ?? "").trim();
    const label = (at: number) => restore(labelAt(sheet, row, at, lines[index]!));
    // A sheet's unrated rows still tell whose translations are on it.
    if (Number.isNaN(values[index]) && !isReviewCode(note(solution))) return [];
    const id = segment >= 0 ? label(segment) : source >= 0 ? sourceAsId(withoutMarkup(label(source))) : null;
    return {
      language: language < 0 ? sheetLanguage(sheet, options.language) : label(language),
      segment: id && inDocument(note(document), id),
      ...(note(document) && { document: note(document) }),
      solution: label(solution),
      rating: values[index]!,
      rater: note(rater) || unnamed,
    };
  });
}

/** A key struck twice makes a rating eleven times as large. */
const SLIP = 5;
const FEWEST_TO_SHOW_SCALE = 20;

/** NaN where a row is not rated. A value that is off the scale would decide the ranking alone, so it is refused. */
function ratingsIn(
  { sheet, rows, lines }: Table,
  column: number,
  isSheet: boolean,
  { columns }: RatingOptions,
): number[] {
  const title = sheet.header[column]!;
  const values = rows.map((row, index) => {
    const inPoints = row.with(column, String(row[column]).replace(/\s*%\s*$/, ""));
    return scoreAt(sheet, inPoints, column, lines[index]!);
  });
  const refuse = (isOff: (value: number) => boolean, why: string) => {
    const index = values.findIndex(isOff);
    if (index >= 0) throw badInput(sheet.at(lines[index]!), `the rating ${quoted(rows[index]![column]!)} ${why}.`);
  };
  if (isSheet) {
    refuse((value) => value < 0 || value > 100, "is not between 0 and 100");
    return values;
  }
  const chosen = columns?.rating ?? "";
  if (chosen.startsWith("-") && chosen !== title && foldName(chosen) === foldName(title))
    return values.map((value) => 0 - value);
  if (title === "mqm_avg_score" && chosen === "") {
    refuse(
      (value) => value > 0,
      `is above 0, which is MQM's best. If these are penalties, add --columns rating=-${title}`,
    );
  }
  const given = values.filter((value) => !Number.isNaN(value));
  if (given.length < FEWEST_TO_SHOW_SCALE) return values;
  const { p5, p95 } = boxOf(given);
  if (p5 >= 0 && p95 > 0)
    refuse((value) => value > SLIP * p95, "is far above all the usual ones. Correct it, or empty the cell");
  return values;
}
