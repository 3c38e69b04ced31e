import { badInput, overLimit } from "../input.js";
import { findColumn, readSheets, type Table } from "../table/read.js";
import { readAnswers } from "./answers.js";
import { findColumns, NAMES } from "./columns.js";
import type { LanguageQuestions } from "./question.js";

const EXPECTED = Object.values(NAMES).flat();
/** Far more than any prompt may hold. */
const MAX_CHARACTERS = 200_000;

/**
 * The questions in some files, by language: that of a row's own column, else its sheet's name in a workbook of
 * several, else `label`. With `optionCount`, only the questions that have so many options.
 */
export async function readQuestions(
  paths: string[],
  label: string,
  optionCount?: number,
): Promise<LanguageQuestions[]> {
  const languages = new Map<string, Collector>();
  const collectorOf = (id: string) => languages.get(id) ?? languages.set(id, new Collector(id)).get(id)!;
  for (const path of paths) {
    const sheets = await readSheets(path, EXPECTED);
    const asking = sheets.filter(({ sheet }) => findColumn(sheet, NAMES.question) >= 0);
    for (const table of asking.length > 0 ? asking : sheets) {
      readRows(table, (own) => collectorOf(own ?? (asking.length > 1 ? table.sheet.name! : label)), optionCount);
    }
  }
  return Array.from(languages.values(), ({ language }) => language);
}

function readRows({ sheet, rows, lines }: Table, collectorOf: (language?: string) => Collector, optionCount?: number) {
  const columns = findColumns(sheet);
  const complete = rows.flatMap((row, index) => {
    const place = () => sheet.at(lines[index]!);
    const language = columns.language?.(row);
    if (language === "") throw badInput(place(), "this row names no language.");
    const collector = collectorOf(language);
    const id = collector.claim(columns.id(row));
    const [text, options, key] = [columns.text(row), columns.options(row, lines[index]!), columns.key(row)];
    const passage = columns.passage(row);
    if (passage.length + text.length + options.join("").length > MAX_CHARACTERS) {
      throw overLimit(place(), "this question", MAX_CHARACTERS, "characters");
    }
    if (options.length !== (optionCount ?? options.length)) return [];
    const hasOptions = options.length >= 2 && !options.includes("");
    if (text && key && hasOptions) return { collector, id, passage, text, options, key, place };
    collector.language.incomplete.push(place());
    return [];
  });
  const answers = readAnswers(complete, columns.countsFromOne);
  for (const [index, { collector, id, passage, text, options }] of complete.entries()) {
    collector.language.questions.push({ id, passage, text, options, answer: answers[index]! });
  }
}

class Collector {
  readonly language: LanguageQuestions;
  readonly #uses = new Map<string, number>();
  #rows = 0;

  constructor(id: string) {
    this.language = { id, questions: [], incomplete: [] };
  }

  /** A distinct id for the next row. Some sets start their ids anew in each subject. */
  claim(given: string): string {
    this.#rows++;
    const id = given || `row ${this.#rows}`;
    const uses = (this.#uses.get(id) ?? 0) + 1;
    this.#uses.set(id, uses);
    return uses === 1 ? id : `${id} #${uses}`;
  }
}
