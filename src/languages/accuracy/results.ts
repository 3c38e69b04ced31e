import { describeLanguage } from "../../catalog/describe.js";
import { LETTERS } from "../../formats/questions/question.js";
import { type AccuracyResult, NOT_ANSWERED } from "../../record/accuracy.js";
import { mean } from "../../stats/descriptive.js";
import { wilson } from "../../stats/intervals.js";
import { rankRanges } from "../../stats/significance.js";
import { MIN_PAIRS } from "../alignment.js";
import { compareSamples, LEVEL, sampleOf } from "../estimates.js";
import type { Exam } from "./exams.js";
import type { Reply } from "./handler.js";

export function markExam({ id, examples, questions, textHash }: Exam, replies: Reply[]): AccuracyResult {
  const { name, code, script, family, resource } = describeLanguage(id);
  const answered = replies.flatMap((reply, index) => (reply ? { ...questions[index]!, ...reply } : []));
  const correct = answered.filter(({ letter, answer }) => letter === answer).length;
  return {
    ...{ id, name, code, script, family, resource },
    questions: answered.length,
    correct,
    accuracy: answered.length > 0 ? wilson(correct, answered.length, LEVEL) : null,
    chance: answered.length > 0 ? mean(answered.map(({ options }) => 1 / options.length)) : null,
    rank: null,
    shortened: answered.filter(({ shots }) => shots < examples.length).length,
    tooLong: replies.length - answered.length,
    tokens: answered.reduce((sum, { tokens }) => sum + tokens, 0),
    textHash,
    perQuestion: {
      ids: questions.map((question) => question.id),
      answers: questions.map(({ answer }) => LETTERS[answer]).join(""),
      picked: replies.map((reply) => (reply ? LETTERS[reply.letter] : NOT_ANSWERED)).join(""),
    },
    exampleIds: examples.map((question) => question.id),
  };
}

/** 1 for each right answer, 0 for a wrong one, and null for none. */
export function marksOf({ perQuestion: { answers, picked } }: AccuracyResult): (number | null)[] {
  return Array.from(picked, (letter, index) => (letter === NOT_ANSWERED ? null : Number(letter === answers[index])));
}

/** Best first, with rank ranges. A language with too few answers for a test has no rank, and comes last. */
export function rankAccuracies(results: AccuracyResult[], paired: boolean): AccuracyResult[] {
  const sorted = results.toSorted((a, b) => (b.accuracy?.value ?? -1) - (a.accuracy?.value ?? -1));
  const ranked = sorted.filter(({ questions }) => questions >= MIN_PAIRS);
  const samples = ranked.map((result) => sampleOf(marksOf(result)));
  const ranks = rankRanges(ranked.length, (i, j) => compareSamples(samples[i]!, samples[j]!, paired));
  return [
    ...ranked.map((result, index) => ({ ...result, rank: ranks[index]! })),
    ...sorted.filter((result) => !ranked.includes(result)),
  ];
}
