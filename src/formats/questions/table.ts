import { badInput, overLimit, quoted, quotedList } from "../input.js";
import { COLUMN_NAMES } from "../table/column-names.js";
import { findColumn, readSheets, requireColumn, type Table, type TableSource } from "../table/read.js";
import type { Cell, Sheet } from "../table/sheet.js";
import { readAnswers } from "./answers.js";
import { type LanguageQuestions, LETTERS } from "./question.js";

/** Belebele's name for an answer that counts from 1. */
const ANSWER_NUMBER = "correct answer num";

const NAMES = {
  language: [...COLUMN_NAMES.language, "dialect"],
  id: ["id", "question id", "sample id", "idx"],
  passage: ["passage", "context", "flores passage", "premise"],
  question: ["question", "instruction", "question text"],
  answer: ["answer", "correct answer", "answer key", "correct", "label", ANSWER_NUMBER],
  optionList: ["choices", "options", "choices.text"],
};

/** An option's column is one of these followed by its letter or number. */
const OPTION_STEMS = ["option", "choice", "mc answer", "answer", ""];

const cleaned = (cell: unknown): string =>
  String(cell ?? "")
    .replaceAll("\r\n", "\n")
    .trim();

/** Reads the parts of a question from a row. What the sheet has no column for is "". */
function findColumns(sheet: Sheet) {
  const reader = (column: number) => (row: Cell[]) => cleaned(row[column]);
  const optional = (...names: string[]) => reader(findColumn(sheet, names));
  const text = reader(requireColumn(sheet, NAMES.question));
  const answer = requireColumn(sheet, NAMES.answer);
  // Belebele has no ids, and numbers the questions of each passage.
  const idParts =
    findColumn(sheet, NAMES.id) < 0 && findColumn(sheet, ["link"]) >= 0
      ? [optional("link"), optional("question number")]
      : [optional(...NAMES.id)];
  const language = findColumn(sheet, NAMES.language);
  return {
    language: language < 0 ? null : (row: Cell[]) => cleaned(row[language]).normalize("NFC"),
    id: (row: Cell[]) => idParts.flatMap((part) => part(row) || []).join(" "),
    passage: optional(...NAMES.passage),
    text,
    options: optionsReader(sheet),
    key: reader(answer),
    countsFromOne: answer === findColumn(sheet, [ANSWER_NUMBER]),
  };
}

function optionsReader(sheet: Sheet): (row: Cell[], line: number) => string[] {
  const columns = optionColumns(sheet);
  const list = columns ? -1 : findColumn(sheet, NAMES.optionList);
  if (!columns && list < 0) {
    throw badInput(
      sheet.place,
      `there are no options among ${quotedList(sheet.header)}. Name their columns A, B, C and so on.`,
    );
  }
  return (row, line) => {
    const options = (columns?.map((column) => row[column]) ?? parseList(row[list]!, sheet, line)).map(cleaned);
    options.length = options.findLastIndex(Boolean) + 1;
    if (options.length > LETTERS.length) throw overLimit(sheet.at(line), "this question", LETTERS.length, "options");
    return options;
  };
}

function optionColumns(sheet: Sheet): number[] | undefined {
  const marks = [(index: number) => String.fromCharCode(65 + index), String, (index: number) => String(index + 1)];
  for (const stem of OPTION_STEMS) {
    for (const mark of marks) {
      const columns = Array.from({ length: LETTERS.length + 1 }, (_, index) => findColumn(sheet, [stem + mark(index)]));
      columns.length = columns.findLastIndex((column) => column >= 0) + 1;
      if (columns.length >= 2 && !columns.includes(-1)) return columns;
    }
  }
  return undefined;
}

function parseList(cell: Cell, sheet: Sheet, line: number): unknown[] {
  let list: unknown;
  try {
    list = JSON.parse(String(cell) || "[]");
  } catch {}
  if (Array.isArray(list) && list.every((option) => typeof option !== "object" || option === null)) return list;
  throw badInput(
    sheet.at(line),
    `the options ${quoted(cell)} are not a JSON list of texts. Give each option a column: A, B, C and so on.`,
  );
}

const EXPECTED = Object.values(NAMES).flat();
/** Far more than any prompt may hold. */
const MAX_CHARACTERS = 200_000;

/**
 * The questions in some files, by language: that of a row's own column, else its sheet's name in a workbook of
 * several, else `label`. With `optionCount`, only the questions that have so many options.
 */
export async function readQuestions(
  paths: readonly TableSource[],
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
