import { z } from "zod";
import { readTask } from "../formats/questions/open.js";
import { type TableSource, tablePlace } from "../formats/table/read.js";
import { localModel, planTexts } from "../jobs/local-model.js";
import { withModelRun } from "../jobs/model-run.js";
import { Usage } from "../jobs/usage.js";
import {
  checkOptions,
  checkValue,
  countOption,
  listOption,
  RUN_OPTIONS,
  type RunOptions,
  rowsOption,
} from "../options.js";
import { counted } from "../present/format.js";
import type { AccuracyRecord } from "../record/accuracy.js";
import { recordHeader } from "../record/common.js";
import type { Plan } from "../record/plan.js";
import { SEED } from "../stats/random.js";
import { shortHash } from "../store/content-hash.js";
import { type Answer, accuracyHandler, openAnswerModel, type QuestionBatch } from "./handler.js";
import { type Alphabet, ask, example } from "./prompt.js";
import { drawQuestionSets, type QuestionSet } from "./question-sets.js";
import { gradeAnswers, questionWarnings, rankAccuracies, resultWarnings } from "./results.js";

export interface AccuracyOptions extends RunOptions {
  /** `arc` (the default), `mmlu`, `belebele`, a file or folder, or the rows of a table of questions. */
  task?: TableSource;
  /** Codes or names. Default: all. */
  languages?: readonly string[];
  /** At most this many questions per language, taken in a seeded order. Default 1,000, which gives ±3 points. */
  limit?: number;
  /** How many answered examples lead each question. Default 4. */
  shots?: number;
}

const OPTIONS = {
  ...RUN_OPTIONS,
  task: z.union([z.string(), rowsOption], "expected a name, a path, or a list of questions"),
  languages: listOption,
  limit: countOption,
  shots: z.int().min(0).max(32),
} satisfies Record<keyof AccuracyOptions, z.ZodType>;

/** Asks a model, which is a Hugging Face name, a folder or a GGUF file, multiple-choice questions in each language. */
export async function measureAccuracy(name: string, options: AccuracyOptions = {}): Promise<AccuracyRecord> {
  const usage = new Usage();
  const { answerModel, task, size, sets, units } = await usage.loading(() => readInputs(name, options));
  const { source, family, blocks, width } = answerModel.model;
  const model = localModel(accuracyHandler, { model: source, alphabet: answerModel.alphabet }, answerModel, options);
  const job = { usage, inputs: () => unitTexts(units) };
  const answers: Answer[][] = [];
  const { engine, signature } = await withModelRun(model, job, options, async (run) => {
    await run.cached<QuestionUnit, Answer[]>({
      items: units,
      key: ({ work }) => work,
      inputs: unitTexts,
      bytes: ({ bytes }) => bytes,
      label: "questions",
      compute: async ([unit]) => ({ values: [(await run.compute(unit!.work)).answers] }),
      onValue: (value, index) => (answers[index] = value),
    });
    return run.model;
  });

  const results = sets.map((set) => gradeAnswers(set, answers.filter((_, at) => units[at]!.set === set).flat()));
  const languages = rankAccuracies(results, task.design === "paired");
  const parts = { ...signature, task: `${task.name}@${task.hash}`, ...size, seed: SEED };
  const warnings = [...questionWarnings(sets, task.design), ...resultWarnings(languages, answerModel.maxTokens)];
  return {
    ...recordHeader("accuracy", parts, usage.timing, warnings),
    model: { ...source, family, blocks, width },
    task,
    settings: { device: engine!.device, precision: engine!.precision, ...size, seed: SEED },
    languages,
  };
}

/** What `measureAccuracy` would download, hold in memory and take. Reads the questions, but no weights. */
export async function planAccuracy(name: string, options: AccuracyOptions = {}): Promise<Plan> {
  const { answerModel, task, sets, units } = await readInputs(name, options);
  const questions = sets.reduce((sum, set) => sum + set.questions.length, 0);
  const size = `${counted(sets.length, "language")}, ${counted(questions, "question")}`;
  const plan = await planTexts(answerModel, unitTexts(units), size, options);
  return { ...plan, warnings: [...plan.warnings, ...questionWarnings(sets, task.design)] };
}

/** Everything that can be wrong with the input shows here, before any weights are downloaded. */
async function readInputs(model: string, options: AccuracyOptions) {
  checkValue("model", z.string(), model);
  checkOptions(OPTIONS, options);
  const { task: source = "arc", shots = 4, limit = 1000 } = options;
  const name = tablePlace(source);
  const answerModel = await openAnswerModel(model, options);
  const size = { shots, limit };
  const { design, sets } = drawQuestionSets(name, await readTask(source, options), size);
  const asked = sets.map(({ id, textHash, questions }) => [id, textHash, questions.map((question) => question.id)]);
  const task = { name, hash: shortHash(asked), design };
  return { answerModel, task, size, sets, units: sets.flatMap((set) => unitsOf(set, answerModel.alphabet)) };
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
