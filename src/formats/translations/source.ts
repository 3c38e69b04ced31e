import { findLanguages } from "../../catalog/find.js";
import { splitPair } from "../../catalog/label.js";
import { badInput } from "../input.js";
import type { Warn } from "../locale/catalog.js";
import { readLocalised } from "../locale/read.js";
import { asOriginal, hasKeysAsSources } from "../locale/units.js";
import { COLUMN_NAMES, ROW_ID_NAMES, SOURCE_LANGUAGE_NAMES, TEXT_NAMES } from "../table/column-names.js";
import { findColumn, readSheets, TABLE_FILE, type Table } from "../table/read.js";
import { readTextFile } from "../text/lines.js";
import { startsAsTable } from "../text/other-formats.js";
import { sourceAsId } from "./language-builder.js";
import { withoutMarkup } from "./markup.js";
import { missingColumn, roleColumns } from "./tables.js";
import type { TranslationInputOptions } from "./types.js";

export interface SourceSegment {
  id: string;
  document?: string;
  /** With its placeholders and tags. */
  text: string;
}

export interface SourceTexts {
  /** Null where the file does not say, or names several. */
  language: string | null;
  segments: SourceSegment[];
  warnings: string[];
}

interface Found extends Omit<SourceSegment, "id"> {
  id: string | null;
  language?: string | null;
}

/** The distinct source segments of a file, under the ids that its translations would have. */
export async function readSource(path: string, options: TranslationInputOptions = {}): Promise<SourceTexts> {
  const warnings: string[] = [];
  const found = (await findSegments(path, options, (message) => warnings.push(message))).filter(({ text }) =>
    text.trim(),
  );
  if (found.length === 0) throw badInput(path, "there is no text to translate.");
  const texts = new Map<string, Set<string>>();
  const segments = found.flatMap(({ id: given, document, text }) => {
    const id = given ?? sourceAsId(withoutMarkup(text));
    const key = `${document ?? ""}\n${id}`;
    const own = texts.get(key) ?? new Set();
    if (own.has(text)) return [];
    texts.set(key, own.add(text));
    return { id: own.size > 1 ? `${id} #${own.size}` : id, ...(document && { document }), text };
  });
  const [language = null, ...others] = new Set(found.flatMap((segment) => segment.language || []));
  return { language: others.length > 0 ? null : language, segments, warnings };
}

async function findSegments(path: string, options: TranslationInputOptions, warn: Warn): Promise<Found[]> {
  const file = await readLocalised(path, warn);
  if (file && (file.catalogs.length > 0 || hasKeysAsSources(file))) {
    const { language, messages } = asOriginal(file);
    return Array.from(messages, ([id, text]) => ({ id, text, language }));
  }
  if (file) return file.units.map(({ id, document, source }) => ({ id, document, ...source }));
  if (!TABLE_FILE.test(path) && !(await startsAsTable(path)))
    return (await readTextFile(path)).lines.map((text, at) => ({ id: `${at + 1}`, text }));
  const names = [...Object.values(COLUMN_NAMES).flat(), ...TEXT_NAMES, ...Object.values(options.columns ?? {})];
  const tables = await readSheets(path, names, options.delimiter);
  const found = tables.flatMap((table) => tableSegments(table, options));
  if (found.length === 0) throw missingColumn(tables[0]!.sheet, "source");
  return found;
}

/** The sources are in a column `source`, else `text`, else that of English. */
function tableSegments({ sheet, rows }: Table, { columns }: TranslationInputOptions): Found[] {
  const roles = roleColumns(sheet, columns);
  const [english] = findLanguages("en", sheet.header);
  const named = roles.source >= 0 ? roles.source : findColumn(sheet, TEXT_NAMES);
  const source = named >= 0 || english === undefined ? named : sheet.header.indexOf(english);
  if (source < 0) return [];
  // A bare "id" may number the rows of a long table.
  const segment = roles.segment < 0 && roles.solution < 0 ? findColumn(sheet, ROW_ID_NAMES) : roles.segment;
  const language = findColumn(sheet, SOURCE_LANGUAGE_NAMES);
  return rows.map((row) => {
    const note = (column: number) => String(row[column] ?? "").trim();
    return {
      id: note(segment) || null,
      document: note(roles.document),
      text: String(row[source]),
      language: named < 0 ? english : note(language) || splitPair(note(roles.language))?.[0],
    };
  });
}
