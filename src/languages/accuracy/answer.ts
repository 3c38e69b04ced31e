import { runCached } from "../../jobs/run-cached.js";
import type { Runner } from "../../jobs/runner.js";
import type { Exam } from "./exams.js";
import type { Reply, Work } from "./handler.js";
import { ask, example } from "./prompt.js";

/** The examples are computed once for each unit, which adds 4% to this many questions. */
const UNIT_QUESTIONS = 100;

export interface Unit {
  exam: Exam;
  work: Work;
  bytes: number;
}

/** All that the model reads of some units. */
export const textsOf = (units: readonly Pick<Unit, "work">[]): string[] =>
  units.flatMap(({ work }) => [...work.examples, ...work.questions.map(({ text }) => text)]);

export function unitsOf(exam: Exam): Unit[] {
  const examples = exam.examples.map(example);
  const questions = exam.questions.map((question) => ({ text: ask(question), options: question.options.length }));
  return Array.from({ length: Math.ceil(questions.length / UNIT_QUESTIONS) }, (_, index) => {
    const work = { examples, questions: questions.slice(index * UNIT_QUESTIONS, (index + 1) * UNIT_QUESTIONS) };
    return { exam, work, bytes: Buffer.byteLength(textsOf([{ work }]).join("")) };
  });
}

/** Each unit's replies, from the cache or from the model. `beforeScoring` hears which units the cache lacks. */
export async function answerUnits(
  runner: Runner<Work, Reply[]>,
  model: string,
  units: Unit[],
  beforeScoring: (missing: Unit[]) => Promise<void>,
) {
  const replies: Reply[][] = [];
  let announced: Promise<void> | undefined;
  let tokens = 0;
  const { loadSeconds } = await runCached(runner, {
    model,
    items: units,
    key: (unit) => unit.work,
    async work([unit]) {
      announced ??= beforeScoring(units.filter((_, index) => !replies[index]));
      await announced;
      return unit!.work;
    },
    values: (result) => [result],
    onValue(value, index, cached) {
      replies[index] = value;
      if (!cached) tokens += value.reduce((sum, reply) => sum + (reply?.tokens ?? 0), 0);
    },
    progress: { label: "questions", weight: (unit) => unit.bytes },
  });
  return { replies, loadSeconds, tokens };
}
