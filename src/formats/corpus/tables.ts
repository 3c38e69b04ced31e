import { basename, extname } from "node:path";
import { describeLanguage } from "../../catalog/describe.js";
import { splitPair } from "../../catalog/label.js";
import { counted } from "../../present/format.js";
import { badInput, quoted, quotedList } from "../input.js";
import { COLUMN_NAMES, NOTE_NAMES, ROW_ID_NAMES, SOURCE_LANGUAGE_NAMES, TEXT_NAMES } from "../table/column-names.js";
import { isNumeric } from "../table/numbers.js";
import { cellsOf, columnTexts, findColumn, readSheets, requireColumn, type Table } from "../table/read.js";
import { foldName, labelAt } from "../table/sheet.js";
import { alignedCorpus, DEFAULT_BASELINE } from "./aligned.js";
import { type Corpus, type CorpusOptions, type CorpusText, noticeTo, type RowId, TextCollector } from "./corpus.js";
import { isCanary } from "./gaps.js";
import { BitextCollector } from "./paired.js";

const SEGMENT_NAMES = [...COLUMN_NAMES.segment, ...ROW_ID_NAMES];
const EXPECTED = [...Object.values(COLUMN_NAMES).flat(), ...TEXT_NAMES, "en", "English"];
/** Several of these are also codes of small languages. */
const NOT_LANGUAGES = new Set([...NOTE_NAMES, "src", "tgt", "ref", "seg", "uid"].map(foldName));

type CorpusLayout = "pairs" | "texts" | "columns";

function layoutOf(table: Table, options: CorpusOptions): CorpusLayout | null {
  const has = (names: readonly string[]) => findColumn(table.sheet, names) >= 0;
  if (languageColumns(table, options).size >= 2) return "columns";
  if (has(COLUMN_NAMES.source) && has(COLUMN_NAMES.translation)) return "pairs";
  return has(COLUMN_NAMES.language) && has(TEXT_NAMES) ? "texts" : null;
}

async function sheetsOf(paths: readonly string[], { delimiter }: CorpusOptions): Promise<[Table, string][]> {
  const sheets: [Table, string][] = [];
  for (const path of paths) for (const table of await readSheets(path, EXPECTED, delimiter)) sheets.push([table, path]);
  return sheets;
}

/** Tables with a column per language, a row per sentence pair, or a row per sentence. */
export async function tableCorpus(name: string, paths: readonly string[], options: CorpusOptions): Promise<Corpus> {
  const sheets = (await sheetsOf(paths, options)).map(([table]) => table);
  const tables = sheets.filter((table) => layoutOf(table, options));
  const [first] = tables;
  if (!first) {
    throw badInput(
      sheets[0]!.sheet.place,
      `expected a column per language (en, de, ...), or the columns language, source and translation, or segment, language and text. Found ${quotedList(sheets[0]!.sheet.header)}.`,
    );
  }
  const notice = noticeTo(options);
  for (const { sheet } of sheets.filter((table) => !tables.includes(table)))
    notice(`${sheet.place} holds no corpus and was skipped.`);

  const bitexts = new BitextCollector();
  let marked = 0;
  for (const table of tables) {
    const layout = layoutOf(table, options);
    if (layout === "pairs") {
      marked += addPairs(bitexts, table, options);
      continue;
    }
    const { texts, ids } = layout === "texts" ? pivot(table) : byColumn(table, options);
    const others =
      layout === "texts"
        ? []
        : table.sheet.header.filter((name) => name && !texts.has(name) && !NOT_LANGUAGES.has(foldName(name)));
    if (others.length > 0)
      notice(
        `${table.sheet.place}: ${counted(others.length, "column")} not read as a language: ${quotedList(others)}.`,
      );
    const files = new Map(
      Array.from(texts, ([id, lines]) => [id, async (): Promise<CorpusText> => ({ place: name, lines, ids })]),
    );
    if (tables.length === 1) return alignedCorpus(name, files, options);
    for (const { id, baseline, pairs } of alignedCorpus(table.sheet.place, files, { baseline: options.baseline })
      .languages) {
      const rows = await pairs();
      for (const [row, text] of rows.baseline.entries())
        bitexts.add([baseline, id], text, rows.translation[row]!, ids[row]!);
    }
  }
  if (marked > 0) notice(`${name}: left out as a canary or a bad source: ${counted(marked, "row")}.`);
  return bitexts.corpus(name, options);
}

/** What the table calls its rows, else their lines. `taken` columns hold a language. */
function rowIds({ sheet, rows, lines }: Table, taken: (name: string) => boolean = () => false): RowId[] {
  const names = new Set(SEGMENT_NAMES.map(foldName));
  const column = sheet.header.findIndex((name) => names.has(foldName(name)) && !taken(name));
  return lines.map((line, row) => (column < 0 || rows[row]![column] === "" ? line : rows[row]![column]!));
}

function byColumn(table: Table, options: CorpusOptions) {
  const texts = languageColumns(table, options);
  return { texts, ids: rowIds(table, (name) => texts.has(name)) };
}

/** Tables of texts that need not be parallel: a row per text, or a column per language. */
export async function tableTexts(paths: readonly string[], options: CorpusOptions): Promise<TextCollector> {
  const found = new TextCollector();
  const tables = await sheetsOf(paths, options);
  for (const [table, path] of tables) {
    const { sheet, rows, lines } = table;
    const [language, text] = [findColumn(sheet, COLUMN_NAMES.language), findColumn(sheet, TEXT_NAMES)];
    if (text < 0) {
      const { texts, ids } = byColumn(table, options);
      for (const [id, own] of texts) for (const [row, line] of own.entries()) found.add(id, line, ids[row]!, path);
      if (texts.size === 0 && tables.length > 1) noticeTo(options)(`${sheet.place} holds no texts and was skipped.`);
      continue;
    }
    const [ids, only] = [rowIds(table), sheet.siblings ? sheet.name! : basename(path, extname(path))];
    for (const [index, row] of rows.entries())
      found.add(
        language < 0 ? only : labelAt(sheet, row, language, lines[index]!),
        String(row[text]),
        ids[index]!,
        path,
      );
  }
  if (found.size > 0) return found;
  const [{ sheet }] = tables[0]!;
  throw badInput(
    sheet.place,
    `expected the columns language and text, or a column per language. Found ${quotedList(sheet.header)}.`,
  );
}

/** "id" and "no" are Indonesian and Norwegian where they hold words. Before all languages, single words are keys. */
function holdsProse(name: string, texts: readonly string[], isFirst: boolean): boolean {
  const filled = texts.filter((text) => text.trim());
  const words = isFirst && foldName(name) === "id" ? /\S\s+\S/ : /\S\s+\S|^\s*\p{L}[\p{L}\p{M}-]*\p{P}*\s*$/u;
  return name.length === 2 && filled.filter((text) => words.test(text)).length > filled.length / 2;
}

/** The columns that name a known language, or a label that the user asked for. */
function languageColumns(table: Table, { baseline, languages = [] }: CorpusOptions): Map<string, string[]> {
  const columns = new Map<string, string[]>();
  for (const [column, name] of table.sheet.header.entries()) {
    const asked = name === baseline || languages.includes(name);
    if ((!asked && !describeLanguage(name).code) || isNumeric(cellsOf(table, column))) continue;
    const texts = columnTexts(table, column);
    if (!asked && NOT_LANGUAGES.has(foldName(name)) && !holdsProse(name, texts, columns.size === 0)) continue;
    if (columns.has(name)) throw badInput(table.sheet.place, `two columns are named ${quoted(name)}. Rename one.`);
    columns.set(name, texts);
  }
  return columns;
}

/** Returns how many rows are marked as no text to score, as in WMT24++. */
function addPairs(bitexts: BitextCollector, table: Table, options: CorpusOptions): number {
  const [{ sheet, rows, lines }, ids] = [table, rowIds(table)];
  const [language, sourceLanguage] = [COLUMN_NAMES.language, SOURCE_LANGUAGE_NAMES].map((names) =>
    findColumn(sheet, names),
  ) as [number, number];
  const [source, translation] = [
    requireColumn(sheet, COLUMN_NAMES.source),
    requireColumn(sheet, COLUMN_NAMES.translation),
  ];
  const sheetLanguage = sheet.name && describeLanguage(sheet.name).code ? sheet.name : sheet.header[translation]!;
  const bad = findColumn(sheet, ["is_bad_source"]);
  let marked = 0;
  for (const [index, row] of rows.entries()) {
    if (/^(true|1)$/i.test(String(row[bad])) || isCanary(String(row[source]))) {
      marked++;
      continue;
    }
    const label = language < 0 ? sheetLanguage : labelAt(sheet, row, language, lines[index]!);
    const from =
      sourceLanguage < 0 ? (options.baseline ?? DEFAULT_BASELINE) : labelAt(sheet, row, sourceLanguage, lines[index]!);
    bitexts.add(splitPair(label) ?? [from, label], String(row[source]), String(row[translation]), ids[index]!);
  }
  return marked;
}

/** One row per sentence becomes one list per language, with "" for the segments that a language lacks. */
function pivot({ sheet, rows, lines }: Table): { texts: Map<string, string[]>; ids: RowId[] } {
  const [language, segment, text] = [COLUMN_NAMES.language, SEGMENT_NAMES, TEXT_NAMES].map((names) =>
    requireColumn(sheet, names),
  ) as [number, number, number];
  const segments = new Set<string>();
  const languages = new Map<string, Map<string, string>>();
  for (const [index, row] of rows.entries()) {
    const [id, key] = [labelAt(sheet, row, language, lines[index]!), labelAt(sheet, row, segment, lines[index]!)];
    const texts = languages.get(id) ?? new Map<string, string>();
    if (texts.has(key)) throw badInput(sheet.at(lines[index]!), `${id} has the segment ${quoted(key)} twice.`);
    languages.set(id, texts.set(key, String(row[text])));
    segments.add(key);
  }
  const ids = [...segments];
  return { texts: new Map(Array.from(languages, ([id, texts]) => [id, ids.map((key) => texts.get(key) ?? "")])), ids };
}
