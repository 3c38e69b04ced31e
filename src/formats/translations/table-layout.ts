import { describeLanguage } from "../../catalog/describe.js";
import { badInput, quoted, quotedList } from "../input.js";
import { COLUMN_NAMES, NOTE_NAMES, ROW_ID_NAMES, type Role } from "../table/column-names.js";
import { isNumeric } from "../table/numbers.js";
import { findColumn, requireColumn } from "../table/read.js";
import { foldName, type RowBlock, type Sheet } from "../table/sheet.js";
import type { TableBuilder } from "./builder.js";
import { type Given, literal } from "./pattern.js";

/** A column's index, or the value for every row. */
export type LabelSource = number | string;

/** Where one solution's translation and scores are in a row. A long table has one slot, a wide table several. */
export interface SolutionColumns {
  solution: LabelSource;
  translation: number;
  scores: { metric: number; column: number; negated: boolean }[];
}

/** Column indices are -1 where there is no such column. */
export interface TableLayout {
  language: LabelSource;
  segment: number;
  source: number;
  slots: SolutionColumns[];
  wide: boolean;
}

const NOTES = new Set(NOTE_NAMES.map(foldName));

function roleColumns(sheet: Sheet, columns: Readonly<Record<string, string>> = {}): Record<Role, number> {
  const claimed = new Set(Object.values(columns).map(foldName));
  const find = (role: Role) =>
    columns[role] === undefined
      ? findColumn(
          sheet,
          COLUMN_NAMES[role].filter((name) => !claimed.has(foldName(name))),
        )
      : requireColumn(sheet, [columns[role]]);
  const [language, segment, solution, source, translation] = [
    find("language"),
    find("segment"),
    find("solution"),
    find("source"),
    find("translation"),
  ];
  return { language, segment, solution, source, translation };
}

/** Whether a workbook's sheet is meant as a table of translations, and not as notes or a summary. */
export function holdsTranslations(sheet: Sheet, columns: Readonly<Record<string, string>> = {}): boolean {
  const names = [columns.segment, columns.source].filter((name) => name !== undefined);
  return findColumn(sheet, [...names, ...COLUMN_NAMES.segment, ...COLUMN_NAMES.source, "id"]) >= 0;
}

/** The language of rows without a column for it. A sheet's name gives it, unless the user names that of a lone sheet. */
export function sheetLanguage({ name, place, header, siblings }: Sheet, fallback: string | undefined): string {
  const own = name && describeLanguage(name).code ? name.trim() : undefined;
  const language = siblings ? (own ?? fallback) : (fallback ?? own);
  if (language !== undefined) return language;
  throw badInput(
    place,
    `there is no column "language" among ${quotedList(header)}. Name it with --columns language=TITLE, or give the one language with --language.`,
  );
}

export function findLayout(block: RowBlock, builder: TableBuilder, given: Given): TableLayout {
  const { sheet } = block;
  const { columns, language: fallback } = builder.options;
  const roles = roleColumns(sheet, columns);
  const used = new Set(Object.values(roles));
  const others = [...sheet.header.keys()].filter((column) => sheet.header[column] && !used.has(column));
  const solution = roles.solution >= 0 ? roles.solution : given.solution;
  // A bare "id" may number the rows of a long table, so there it names segments only if nothing else can.
  const byRowId = roles.segment < 0 && (roles.source < 0 || solution === undefined);
  const segment = byRowId ? findColumn(sheet, ROW_ID_NAMES) : roles.segment;
  if (segment < 0 && roles.source < 0) throw missing(sheet, "source");
  const language = roles.language >= 0 ? roles.language : (given.language ?? sheetLanguage(sheet, fallback));
  const shared = { language, segment, source: roles.source };

  if (solution === undefined) {
    if (roles.translation >= 0) throw missing(sheet, "solution");
    return {
      ...shared,
      slots: wideSlots(
        block,
        others.filter((column) => column !== segment),
        roles.source >= 0,
        builder,
      ),
      wide: true,
    };
  }
  const names = others.map((column) => sheet.header[column]!);
  const scores = builder
    .importMetrics(sheet.place, names)
    .map(({ name, ...rest }) => ({ ...rest, column: others[names.indexOf(name)]! }));
  if (roles.translation < 0 && scores.length === 0) throw missing(sheet, "translation");
  if (roles.translation >= 0 && roles.source < 0) throw missing(sheet, "source");
  return { ...shared, slots: [{ solution, translation: roles.translation, scores }], wide: false };
}

const missing = ({ place, header }: Sheet, role: Role) =>
  badInput(
    place,
    `there is no column "${role}" among ${quotedList(header)}. If it has another name, use --columns ${role}=TITLE.`,
  );

/** What is left of a header once a solution's name is taken from its start or end: "DeepL: labse" leaves "labse". */
function besides(solution: string, header: string): string | null {
  const name = literal(solution);
  const found = new RegExp(`^${name}[\\s:_./|(-]+(.+?)\\)?$|^(.+?)[\\s:_./|(-]+${name}\\)?$`).exec(header);
  return found?.[1] ?? found?.[2] ?? null;
}

/** Each column of text is a solution. A column of numbers is a solution's score if its header names both. */
function wideSlots(
  { sheet, rows }: RowBlock,
  columns: number[],
  hasSource: boolean,
  builder: TableBuilder,
): SolutionColumns[] {
  const name = (column: number) => sheet.header[column]!;
  const candidates = columns.filter((column) => !NOTES.has(foldName(name(column))));
  const numeric = candidates.filter((column) => isNumeric(rows.map((row) => row[column]!)));
  const texts = candidates.filter((column) => !numeric.includes(column));
  if (texts.length < 2) throw missing(sheet, "solution");
  if (!hasSource) throw missing(sheet, "source");
  const twice = texts.find((column) => sheet.header.lastIndexOf(name(column)) !== column);
  if (twice !== undefined) throw badInput(sheet.place, `two columns are named ${quoted(name(twice))}. Rename one.`);

  // A score column with a stray word in it must give an error, not pass for a solution.
  const isScore = (column: number) => texts.some((other) => builder.isMetric(besides(name(other), name(column)) ?? ""));
  const solutions = texts.filter((column) => !isScore(column));
  const longestFirst = solutions.toSorted((a, b) => name(b).length - name(a).length);
  const ownerOf = (column: number) => longestFirst.find((solution) => besides(name(solution), name(column)));
  const slots = solutions.map((translation) => {
    const own = candidates.filter((column) => !solutions.includes(column) && ownerOf(column) === translation);
    const names = own.map((column) => besides(name(translation), name(column))!);
    const scores = builder
      .importMetrics(sheet.place, names)
      .map(({ name: metricName, ...rest }) => ({ ...rest, column: own[names.indexOf(metricName)]! }));
    return { solution: name(translation), translation, scores };
  });
  const read = new Set(
    slots.flatMap(({ translation, scores }) => [translation, ...scores.map(({ column }) => column)]),
  );
  const unread = columns.filter((column) => !read.has(column)).map(name);
  if (unread.length > 0)
    builder.warn(`Columns that are neither a solution nor a score were left out: ${quotedList(unread)}.`);
  return slots;
}
