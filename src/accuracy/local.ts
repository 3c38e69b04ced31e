import { localModel, planTexts } from "../jobs/local-model.js";
import { withModelRun } from "../jobs/model-run.js";
import type { RunOptions } from "../options.js";
import { counted } from "../present/format.js";
import type { Answerer } from "./answerer.js";
import { type Answer, accuracyHandler, openAnswerModel, type QuestionBatch } from "./handler.js";
import { type Alphabet, ask, example } from "./prompt.js";
import type { QuestionSet } from "./question-sets.js";

/** A model whose weights run here. Its answer is the letter with the highest logit. */
export async function localAnswerer(name: string, options: RunOptions): Promise<Answerer> {
  const answerModel = await openAnswerModel(name, options);
  const { alphabet, maxTokens } = answerModel;
  const { source, family, blocks, width } = answerModel.model;
  const unitsIn = (sets: QuestionSet[]) => sets.flatMap((set) => unitsOf(set, alphabet));
  return {
    limit: counted(maxTokens, "token"),

    plan: (sets, size) => planTexts(answerModel, unitTexts(unitsIn(sets)), size, options),

    answer(sets, usage) {
      const units = unitsIn(sets);
      const model = localModel(accuracyHandler, { model: source, alphabet }, answerModel, options);
      return withModelRun(model, { usage, inputs: () => unitTexts(units) }, options, async (run) => {
        const answers: Answer[][] = [];
        await run.cached<QuestionUnit, Answer[]>({
          items: units,
          key: ({ work }) => work,
          inputs: unitTexts,
          bytes: ({ bytes }) => bytes,
          label: "questions",
          compute: async ([unit]) => ({ values: [(await run.compute(unit!.work)).answers] }),
          onValue: (value, index) => (answers[index] = value),
        });

        const { device, precision } = run.model.engine!;
        return {
          answers: sets.map((set) => answers.filter((_, at) => units[at]!.set === set).flat()),
          signature: run.model.signature,
          model: { ...source, family, blocks, width },
          engine: { device, precision },
        };
      });
    },
  };
}

/** The examples are computed once for each unit, which adds 4% to this many questions. */
const UNIT_QUESTIONS = 100;

interface QuestionUnit {
  set: QuestionSet;
  work: QuestionBatch;
  bytes: number;
}

/** All that the model reads of some units. */
const unitTexts = (units: readonly Pick<QuestionUnit, "work">[]): string[] =>
  units.flatMap(({ work }) => [...work.examples, ...work.questions.map(({ text }) => text)]);

function unitsOf(set: QuestionSet, alphabet: Alphabet): QuestionUnit[] {
  const examples = set.examples.map((question) => example(question, alphabet));
  const questions = set.questions.map((question) => ({ text: ask(question), options: question.options.length }));
  return Array.from({ length: Math.ceil(questions.length / UNIT_QUESTIONS) }, (_, index) => {
    const work = { examples, questions: questions.slice(index * UNIT_QUESTIONS, (index + 1) * UNIT_QUESTIONS) };
    return { set, work, bytes: Buffer.byteLength(unitTexts([{ work }]).join("")) };
  });
}
