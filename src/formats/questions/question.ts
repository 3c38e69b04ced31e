export const LETTERS = [..."ABCDEFGHIJ"];

export interface Question {
  /** The same in every translation of the question. Without an id in the file, its place among the language's rows. */
  id: string;
  /** Empty where there is none. */
  passage: string;
  text: string;
  options: string[];
  /** The index of the right option. */
  answer: number;
}

export interface LanguageQuestions {
  /** The label as the input spells it. */
  id: string;
  questions: Question[];
  /** Where the rows are that lack a question, an option or an answer. */
  incomplete: string[];
}
