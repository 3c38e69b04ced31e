import { describeLanguage } from "../catalog/describe.js";
import { LETTERS } from "../formats/questions/question.js";
import { counted, listed } from "../present/format.js";
import { isAboveChance } from "../present/languages.js";
import { type AccuracyRecord, type AccuracyResult, gradesOf, NO_LETTER, NOT_ANSWERED } from "../record/accuracy.js";
import { mean } from "../stats/descriptive.js";
import { wilson } from "../stats/intervals.js";
import { LEVEL, MIN_OBSERVATIONS, withRanks } from "../stats/samples.js";
import type { GivenAnswer } from "./answerer.js";
import type { QuestionSet } from "./question-sets.js";

export function gradeAnswers(
  { id, examples, questions, textHash }: QuestionSet,
  answers: GivenAnswer[],
): AccuracyResult {
  const { name, code, script, family, resource } = describeLanguage(id);
  const answered = answers.flatMap((given, index) => (given ? { ...questions[index]!, ...given } : []));
  const correct = answered.filter(({ letter, answer }) => letter === answer).length;
  return {
    ...{ id, name, code, script, family, resource },
    questions: answered.length,
    correct,
    accuracy: answered.length > 0 ? wilson(correct, answered.length, LEVEL) : null,
    chance: answered.length > 0 ? mean(answered.map(({ options }) => 1 / options.length)) : null,
    rank: null,
    shortened: answered.filter(({ shots }) => shots < examples.length).length,
    tooLong: answers.length - answered.length,
    unreadable: answered.filter(({ letter }) => letter === null).length,
    tokens: answered.reduce((sum, { tokens }) => sum + tokens, 0),
    textHash,
    perQuestion: {
      ids: questions.map((question) => question.id),
      answers: questions.map(({ answer }) => LETTERS[answer]).join(""),
      picked: answers.map((given) => (given ? (LETTERS[given.letter ?? -1] ?? NO_LETTER) : NOT_ANSWERED)).join(""),
    },
    exampleIds: examples.map((question) => question.id),
  };
}

/** Best first, with rank ranges. A language with too few answers for a test has no rank, and comes last. */
export function rankAccuracies(results: AccuracyResult[], paired: boolean): AccuracyResult[] {
  const sorted = results.toSorted((a, b) => (b.accuracy?.value ?? -1) - (a.accuracy?.value ?? -1));
  return withRanks(sorted, (result) => (result.questions < MIN_OBSERVATIONS ? null : gradesOf(result)), paired);
}

const UNPAIRED =
  "The languages do not have the same questions, so the comparison is unpaired: " +
  "a difference may come from the questions and not from the language.";

/** What is known before the model runs. */
export function questionWarnings(sets: QuestionSet[], design: AccuracyRecord["task"]["design"]): string[] {
  const incomplete = sets.flatMap((set) => set.incomplete);
  const leftOut = `Left out ${counted(incomplete.length, "row")} without a question, an answer or all options. The first: ${incomplete[0]}.`;
  return [...(design === "unpaired" ? [UNPAIRED] : []), ...(incomplete.length > 0 ? [leftOut] : [])];
}

export function resultWarnings(results: AccuracyResult[], limit: string): string[] {
  const tally = (field: "shortened" | "tooLong" | "unreadable") =>
    listed(results.flatMap((result) => (result[field] > 0 ? `${result.id} (${result[field]})` : [])));
  const [shortened, tooLong, unreadable] = [tally("shortened"), tally("tooLong"), tally("unreadable")];
  const guessing = !results.some(isAboveChance);
  return [
    shortened && `Some questions were asked after fewer examples, to fit ${limit}: ${shortened}.`,
    tooLong && `Some questions are longer than ${limit} by themselves, and were left out: ${tooLong}.`,
    unreadable && `Some replies named no single option, and count as wrong: ${unreadable}.`,
    guessing && "No language is clearly above chance, so this run says little about which ones the model knows.",
  ].flatMap((warning) => warning || []);
}
