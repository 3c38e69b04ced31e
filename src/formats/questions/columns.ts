import { badInput, overLimit, quoted, quotedList } from "../input.js";
import { COLUMN_NAMES } from "../table/column-names.js";
import { findColumn, requireColumn } from "../table/read.js";
import type { Cell, Sheet } from "../table/sheet.js";
import { LETTERS } from "./question.js";

/** Belebele's name for an answer that counts from 1. */
const ANSWER_NUMBER = "correct answer num";

export const NAMES = {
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
export function findColumns(sheet: Sheet) {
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
