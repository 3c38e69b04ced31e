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
import type { Corpus, CorpusOptions, CorpusText, RowId } from "./corpus.js";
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

/** A table with a column per language, a row per sentence pair, or a row per sentence. */
export async function tableCorpus(path: string, options: CorpusOptions): Promise<Corpus> {
  const sheets = await readSheets(path, EXPECTED);
  const tables = sheets.filter((table) => layoutOf(table, options));
  const [first] = tables;
  if (!first) {
    throw badInput(
      sheets[0]!.sheet.place,
      `expected a column per language (en, de, ...), or the columns language, source and translation, or segment, language and text. Found ${quotedList(sheets[0]!.sheet.header)}.`,
    );
  }
  const notice = (message: string) => options.onProgress?.({ type: "notice", message });
  for (const { sheet } of sheets.filter((table) => !tables.includes(table)))
    notice(`${sheet.place} holds no corpus and was skipped.`);

  const bitexts = new BitextCollector();
  for (const table of tables) {
    const layout = layoutOf(table, options);
    if (layout === "pairs") {
      addPairs(bitexts, table, options);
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
      Array.from(texts, ([id, lines]) => [id, async (): Promise<CorpusText> => ({ place: path, lines, ids })]),
    );
    if (tables.length === 1) return alignedCorpus(path, files, options);
    for (const { id, baseline, pairs } of alignedCorpus(table.sheet.place, files, { baseline: options.baseline })
      .languages) {
      const rows = await pairs();
      for (const [row, text] of rows.baseline.entries())
        bitexts.add([baseline, id], text, rows.translation[row]!, ids[row]!);
    }
  }
  return bitexts.corpus(path, options);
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

/** A table of texts that need not be parallel: a row per text, or a column per language. */
export async function tableTexts(path: string, options: CorpusOptions): Promise<Map<string, CorpusText>> {
  const found = new Map<string, Required<CorpusText>>();
  function add(language: string, text: string, id: RowId): void {
    if (!found.has(language)) found.set(language, { place: path, lines: [], ids: [] });
    found.get(language)!.lines.push(text);
    found.get(language)!.ids.push(id);
  }
  const tables = await readSheets(path, EXPECTED);
  for (const table of tables) {
    const { sheet, rows, lines } = table;
    const [language, text] = [findColumn(sheet, COLUMN_NAMES.language), findColumn(sheet, TEXT_NAMES)];
    if (text < 0) {
      const { texts, ids } = byColumn(table, options);
      for (const [id, own] of texts) for (const [row, line] of own.entries()) add(id, line, ids[row]!);
      if (texts.size === 0 && tables.length > 1)
        options.onProgress?.({ type: "notice", message: `${sheet.place} holds no texts and was skipped.` });
      continue;
    }
    const [ids, only] = [rowIds(table), sheet.siblings ? sheet.name! : basename(path, extname(path))];
    for (const [index, row] of rows.entries())
      add(language < 0 ? only : labelAt(sheet, row, language, lines[index]!), String(row[text]), ids[index]!);
  }
  if (found.size > 0) return found;
  throw badInput(
    path,
    `expected the columns language and text, or a column per language. Found ${quotedList(tables[0]!.sheet.header)}.`,
  );
}

/** The columns that name a known language, or a label that the user asked for. */
function languageColumns(table: Table, { baseline, languages = [] }: CorpusOptions): Map<string, string[]> {
  const columns = new Map<string, string[]>();
  for (const [column, name] of table.sheet.header.entries()) {
    const asked = name === baseline || languages.includes(name);
    if ((!asked && !describeLanguage(name).code) || isNumeric(cellsOf(table, column))) continue;
    const texts = columnTexts(table, column);
    // "id" and "no" are Indonesian and Norwegian where they hold sentences.
    const holdsSentences = texts.filter((text) => /\S\s+\S/.test(text)).length > texts.length / 2;
    if (!asked && NOT_LANGUAGES.has(foldName(name)) && !(name.length === 2 && holdsSentences)) continue;
    if (columns.has(name)) throw badInput(table.sheet.place, `two columns are named ${quoted(name)}. Rename one.`);
    columns.set(name, texts);
  }
  return columns;
}

function addPairs(bitexts: BitextCollector, table: Table, options: CorpusOptions): void {
  const [{ sheet, rows, lines }, ids] = [table, rowIds(table)];
  const [language, sourceLanguage] = [COLUMN_NAMES.language, SOURCE_LANGUAGE_NAMES].map((names) =>
    findColumn(sheet, names),
  ) as [number, number];
  const [source, translation] = [
    requireColumn(sheet, COLUMN_NAMES.source),
    requireColumn(sheet, COLUMN_NAMES.translation),
  ];
  const sheetLanguage = sheet.name && describeLanguage(sheet.name).code ? sheet.name : sheet.header[translation]!;
  for (const [index, row] of rows.entries()) {
    const label = language < 0 ? sheetLanguage : labelAt(sheet, row, language, lines[index]!);
    const from =
      sourceLanguage < 0 ? (options.baseline ?? DEFAULT_BASELINE) : labelAt(sheet, row, sourceLanguage, lines[index]!);
    bitexts.add(splitPair(label) ?? [from, label], String(row[source]), String(row[translation]), ids[index]!);
  }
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
