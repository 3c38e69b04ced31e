import { describeLanguage } from "../../catalog/describe.js";
import { badInput, quoted, quotedList } from "../input.js";
import {
  COLUMN_NAMES,
  modelColumn,
  NOTE_NAMES,
  ROW_ID_NAMES,
  type Role,
  SOURCE_LANGUAGE_NAMES,
  TAGGED_NAMES,
} from "../table/column-names.js";
import { isNumeric, parseScore, scoreAt } from "../table/numbers.js";
import { findColumn, requireColumn, streamTable, type TableSource } from "../table/read.js";
import { type Cell, foldName, labelAt, type RowBlock, type Sheet } from "../table/sheet.js";
import type { TableBuilder } from "./builder.js";
import { inDocument, isReference, type TranslationRow } from "./language-builder.js";
import { withoutMarkup } from "./markup.js";
import { type Given, literal } from "./pattern.js";

/** A column's index, or the value for every row. */
type LabelSource = number | string;

type Titled = [title: string, column: number];

/** Where one solution's translation and scores are in a row. A long table has one slot, a wide table several. */
interface SolutionColumns {
  solution: LabelSource;
  translation: number;
  scores: { metric: number; column: number; negated: boolean }[];
  /** The columns that hold nothing else, and the titles under which `score` passes them on. */
  others: Titled[];
}

/** Column indices are -1 where there is no such column. */
interface TableLayout {
  language: LabelSource;
  sourceLanguage: number;
  document: number;
  segment: number;
  source: number;
  reference: number;
  tagged: { source: number; translation: number };
  slots: SolutionColumns[];
  wide: boolean;
}

const NOTES = new Set(NOTE_NAMES.map(foldName));

export function roleColumns(sheet: Sheet, columns: Readonly<Record<string, string>> = {}): Record<Role, number> {
  const claimed = new Set(Object.values(columns).map(foldName));
  function find(role: Role): number {
    if (columns[role] !== undefined) return requireColumn(sheet, [columns[role]]);
    const unclaimed = COLUMN_NAMES[role].filter((name) => !claimed.has(foldName(name)));
    return findColumn(sheet, unclaimed);
  }
  const roles = Object.keys(COLUMN_NAMES) as Role[];
  return Object.fromEntries(roles.map((role) => [role, find(role)])) as Record<Role, number>;
}

/** Whether a workbook's sheet is meant as a table of translations, and not as notes or a summary. */
function holdsTranslations(sheet: Sheet, columns: Readonly<Record<string, string>> = {}): boolean {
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

function findLayout(block: RowBlock, builder: TableBuilder, given: Given): TableLayout {
  const { sheet } = block;
  const { columns, language: fallback } = builder.options;
  const roles = roleColumns(sheet, columns);
  const tagged = {
    source: findColumn(sheet, [TAGGED_NAMES.source]),
    translation: findColumn(sheet, [TAGGED_NAMES.translation]),
  };
  const models = builder.metrics.map((id) => sheet.header.indexOf(modelColumn(id)));
  const used = new Set([...Object.values(roles), ...Object.values(tagged), ...models]);
  const others = [...sheet.header.keys()].filter((column) => sheet.header[column] && !used.has(column));
  const solution = roles.solution >= 0 ? roles.solution : given.solution;
  // A bare "id" may number the rows of a long table, so there it names segments only if nothing else can.
  const byRowId = roles.segment < 0 && (roles.source < 0 || solution === undefined);
  const segment = byRowId ? findColumn(sheet, ROW_ID_NAMES) : roles.segment;
  if (segment < 0 && roles.source < 0) throw missingColumn(sheet, "source");
  const language = roles.language >= 0 ? roles.language : (given.language ?? sheetLanguage(sheet, fallback));
  const sourceLanguage = findColumn(sheet, SOURCE_LANGUAGE_NAMES);
  const shared = { language, sourceLanguage, document: roles.document, segment, source: roles.source, tagged };
  const rest = others.filter((column) => column !== segment);
  const titled = (column: number): Titled => [sheet.header[column]!, column];
  const present = (...all: Titled[]) => all.filter(([, column]) => column >= 0);

  if (solution === undefined) {
    if (roles.translation >= 0) throw missingColumn(sheet, "solution");
    // Here a reference is a solution like the others, and may have scores.
    const free = new Set([...rest, roles.reference]);
    const isFree = (column: number) => free.has(column) && column !== sourceLanguage;
    const { slots, unread } = wideSlots(block, [...sheet.header.keys()].filter(isFree), roles.source >= 0, builder);
    for (const slot of slots) {
      if (slot.translation === roles.reference && !isReference(String(slot.solution))) slot.solution = "reference";
      slot.others.push(...present(["domain", roles.domain], titled(sourceLanguage)), ...unread.map(titled));
    }
    return { ...shared, reference: -1, slots, wide: true };
  }
  const scores = metricColumns(builder, block, others, (column) => sheet.header[column]!);
  if (roles.translation < 0 && scores.length === 0) throw missingColumn(sheet, "translation");
  if (roles.translation >= 0 && roles.source < 0) throw missingColumn(sheet, "source");
  const unread = rest.filter((column) => !scores.some((score) => score.column === column));
  const passed = [...present(["domain", roles.domain], ["reference", roles.reference]), ...unread.map(titled)];
  const slot = { solution, translation: roles.translation, scores, others: passed };
  // Under "ref", numbers are tickets or articles.
  const isText = roles.translation >= 0 && !isNumeric(block.rows.map((row) => row[roles.reference] ?? ""));
  return { ...shared, reference: isText ? roles.reference : -1, slots: [slot], wide: false };
}

function metricColumns(
  builder: TableBuilder,
  { sheet, rows }: RowBlock,
  columns: number[],
  nameOf: (column: number) => string,
) {
  const names = columns.map(nameOf);
  const columnOf = (name: string) => columns[names.indexOf(name)]!;
  // A judge's column may hold its name or its reasons. A stray word among scores is an error, with its line.
  const holdsNumbers = (name: string) =>
    rows.filter((row) => parseScore(row[columnOf(name)]!) === null).length * 2 < rows.length;
  const modelOf = (id: string) => String(rows[0]![sheet.header.indexOf(modelColumn(id))] ?? "");
  return builder
    .importMetrics(sheet.place, names, holdsNumbers, modelOf)
    .map((source) => ({ ...source, column: columnOf(source.name) }));
}

export const missingColumn = ({ place, header }: Sheet, role: string) =>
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
function wideSlots(block: RowBlock, columns: number[], hasSource: boolean, builder: TableBuilder) {
  const { sheet, rows } = block;
  const name = (column: number) => sheet.header[column]!;
  const candidates = columns.filter((column) => !NOTES.has(foldName(name(column))));
  const numeric = candidates.filter((column) => isNumeric(rows.map((row) => row[column]!)));
  const texts = candidates.filter((column) => !numeric.includes(column));
  if (texts.length < 2) throw missingColumn(sheet, "solution");
  if (!hasSource) throw missingColumn(sheet, "source");
  const twice = texts.find((column) => sheet.header.lastIndexOf(name(column)) !== column);
  if (twice !== undefined) throw badInput(sheet.place, `two columns are named ${quoted(name(twice))}. Rename one.`);

  // A score column with a stray word in it must give an error, not pass for a solution.
  const isScore = (column: number) => texts.some((other) => builder.isMetric(besides(name(other), name(column)) ?? ""));
  const solutions = texts.filter((column) => !isScore(column));
  const longestFirst = solutions.toSorted((a, b) => name(b).length - name(a).length);
  const ownerOf = (column: number) => longestFirst.find((solution) => besides(name(solution), name(column)));
  const slots = solutions.map((translation) => {
    const own = candidates.filter((column) => !solutions.includes(column) && ownerOf(column) === translation);
    const scores = metricColumns(builder, block, own, (column) => besides(name(translation), name(column))!);
    const others = own
      .filter((column) => !scores.some((score) => score.column === column))
      .map((column): Titled => [besides(name(translation), name(column))!, column]);
    return { solution: name(translation), translation, scores, others };
  });
  const read = new Set(
    slots.flatMap(({ translation, scores }) => [translation, ...scores.map(({ column }) => column)]),
  );
  const unread = columns.filter((column) => !read.has(column));
  if (unread.length > 0 && !builder.options.passesOn)
    builder.warn(`Columns that are neither a solution nor a score were left out: ${quotedList(unread.map(name))}.`);
  const owned = new Set(slots.flatMap(({ others }) => others.map(([, column]) => column)));
  return { slots, unread: unread.filter((column) => !owned.has(column)) };
}

/** A long table (a row per translation) or a wide one (a column per solution), in any table format. */
export async function addTable(builder: TableBuilder, source: TableSource, given: Given = {}): Promise<void> {
  const { columns = {}, signal } = builder.options;
  const expected = [...Object.values(COLUMN_NAMES).flat(), ...Object.values(columns), ...builder.metrics];
  const layouts = new Map<Sheet, TableLayout>();
  const skipped: RowBlock[] = [];
  for await (const block of streamTable(source, expected, builder.options.delimiter)) {
    signal?.throwIfAborted();
    const { sheet } = block;
    if (block.rows.length === 0) continue;
    if (sheet.name !== null && !holdsTranslations(sheet, columns)) {
      skipped.push(block);
      continue;
    }
    const layout = layouts.get(sheet) ?? findLayout(block, builder, given);
    if (layout.wide && !layouts.has(sheet)) checkWide(block, layout);
    layouts.set(sheet, layout);
    builder.dropsEmptySolutions ||= layout.wide;
    addRows(builder, block, layout, given.document);
  }
  // With no usable sheet, the first one's fault is the message.
  if (layouts.size === 0 && skipped[0]) findLayout(skipped[0], builder, given);
  if (skipped.length > 0) {
    builder.warn(
      `Sheets without a source or segment column were left out: ${quotedList(skipped.map(({ sheet }) => sheet.name!))}.`,
    );
  }
}

/** A long table whose columns have unknown names looks like a wide one, but for its repeated sources. */
function checkWide({ sheet, rows }: RowBlock, { language, source, slots }: TableLayout): void {
  const segments = new Set(rows.map((row) => `${typeof language === "number" ? row[language] : ""}\n${row[source]}`));
  // Sorted by solution, such a table repeats a solution's name instead.
  const isConstant = ({ translation }: SolutionColumns) =>
    new Set(rows.map((row) => row[translation])).size === 1 && rows[0]![translation] !== "";
  if (segments.size > rows.length / 2 && !(rows.length >= 20 && slots.some(isConstant))) return;
  throw badInput(
    sheet.place,
    `the rows repeat too much for ${quotedList(slots.map(({ solution }) => String(solution)))} to be one solution each. Name the columns with --columns solution=TITLE,translation=TITLE, or remove those that hold no translations.`,
  );
}

/** As text, a negative number would be guarded like a formula. */
const asFigure = (cell: Cell): Cell =>
  Number.isFinite(Number(cell)) && String(Number(cell)) === cell ? Number(cell) : cell;

function addRows(
  builder: TableBuilder,
  { sheet, rows, lines }: RowBlock,
  layout: TableLayout,
  document?: string,
): void {
  let row = rows[0]!;
  let line = 0;
  const label = (where: LabelSource) => (typeof where === "string" ? where : labelAt(sheet, row, where, line));
  function text(column: number, tagged = -1) {
    if (column < 0) return null;
    const own = withoutMarkup(String(row[column]));
    const whole = tagged >= 0 && withoutMarkup(String(row[tagged]));
    // A text that was edited after `score` wrote it is not that of its tags any more.
    return whole && whole.text === own.text ? whole : own;
  }
  const note = (column: number) => (column < 0 ? "" : String(row[column]).trim());
  const scores = builder.metrics.map(() => Number.NaN);
  // One entry serves every row: the builder copies what it keeps.
  const entry: TranslationRow = {
    segment: null,
    solution: "",
    source: null,
    translation: null,
    scores,
    place: () => sheet.at(line),
  };
  for (let index = 0; index < rows.length; index++) {
    row = rows[index]!;
    line = lines[index]!;
    const language = label(layout.language);
    entry.segment = layout.segment < 0 ? null : inDocument(document, label(layout.segment));
    entry.document = note(layout.document) ? inDocument(document, note(layout.document)) : document;
    entry.sourceLanguage = note(layout.sourceLanguage);
    entry.source = text(layout.source, layout.tagged.source);
    entry.reference = text(layout.reference);
    for (const slot of layout.slots) {
      entry.solution = label(slot.solution);
      entry.translation = text(slot.translation, layout.tagged.translation);
      if (builder.options.passesOn)
        entry.passedOn = Object.fromEntries(slot.others.map(([title, column]) => [title, asFigure(row[column]!)]));
      if (layout.wide) scores.fill(Number.NaN);
      for (const { metric, column, negated } of slot.scores) {
        const score = scoreAt(sheet, row, column, line);
        scores[metric] = negated ? 0 - score : score;
      }
      builder.add(language, entry);
    }
  }
}
