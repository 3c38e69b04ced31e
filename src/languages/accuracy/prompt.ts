import { LETTERS, type Question } from "../../formats/questions/question.js";

/** A question in the Language Ranker paper's words, up to where its letter follows. The paper has no passages. */
export function ask({ passage, text, options }: Pick<Question, "passage" | "text" | "options">): string {
  const listed = options.map((option, index) => `${LETTERS[index]}: ${option}`).join(" ");
  return `${passage && `Passage: ${passage}\n`}Question: ${text} ${listed}\nAnswer:`;
}

/** A question with its answer, and the gap before the next one. */
export function example(question: Question): string {
  return `${ask(question)}${LETTERS[question.answer]}\n\n`;
}
