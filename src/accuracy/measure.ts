import { z } from "zod";
import { readTask } from "../formats/questions/open.js";
import { costAnnouncer, planOf } from "../jobs/cost.js";
import { prepareSetup } from "../jobs/prepare-setup.js";
import { runCached } from "../jobs/run-cached.js";
import { openRunner, type Runner } from "../jobs/runner.js";
import { checkLimits, type RunOptions } from "../options.js";
import { counted } from "../present/format.js";
import type { AccuracyRecord } from "../record/accuracy.js";
import { RECORD_FORMAT } from "../record/common.js";
import type { Plan } from "../record/plan.js";
import { SEED } from "../stats/random.js";
import { contentHash } from "../store/content-hash.js";
import { VERSION } from "../version.js";
import { type Answer, accuracyHandler, openAnswerModel, type QuestionBatch } from "./handler.js";
import { ask, example } from "./prompt.js";
import { drawQuestionSets, type QuestionSet } from "./question-sets.js";
import { gradeAnswers, questionWarnings, rankAccuracies, resultWarnings } from "./results.js";

export interface AccuracyOptions extends RunOptions {
  /** `arc` (the default), `mmlu`, `belebele`, or a file or folder. */
  task?: string;
  /** Codes or names. Default: all. */
  languages?: readonly string[];
  /** At most this many questions per language, taken in a seeded order. Default 1,000, which gives ±3 points. */
  limit?: number;
  /** How many answered examples lead each question. Default 4. */
  shots?: number;
}

const limits = z.object({
  languages: z.array(z.string()).min(1).optional(),
  limit: z.int().min(1).optional(),
  shots: z.int().min(0).max(32).optional(),
});

/** Asks a model, which is a Hugging Face name or a folder, multiple-choice questions in each language. */
export async function measureAccuracy(name: string, options: AccuracyOptions = {}): Promise<AccuracyRecord> {
  const started = performance.now();
  const { answerModel, task, size, sets, units } = await readInputs(name, options);
  const { source, family, blocks, width } = answerModel.model;
  const announcer = costAnnouncer<QuestionUnit>(answerModel, unitTexts, options, "--limit or --languages");
  await announcer.beforeDownload(units);
  const setup = await prepareSetup(accuracyHandler, { model: source, alphabet: answerModel.alphabet }, options);
  const settings = { device: setup.engine.device, precision: setup.engine.precision, ...size, seed: SEED };

  const runner = openRunner(accuracyHandler, setup, options);
  const prepared = performance.now();
  try {
    const { replies, loadSeconds, tokens } = await answerUnits(runner, source.name, units, announcer.beforeScoring);
    const results = sets.map((set) => gradeAnswers(set, replies.filter((_, at) => units[at]!.set === set).flat()));
    const languages = rankAccuracies(results, task.design === "paired");
    const signed = { lingrank: VERSION, model: `${source.name}@${source.revision}`, task: `${task.name}@${task.hash}` };
    return {
      format: RECORD_FORMAT,
      kind: "accuracy",
      signature: Object.entries({ ...signed, ...settings })
        .map((part) => part.join(":"))
        .join("|"),
      timing: {
        loadSeconds: (prepared - started) / 1000 + loadSeconds,
        scoreSeconds: (performance.now() - prepared) / 1000 - loadSeconds,
        tokens,
      },
      warnings: [...questionWarnings(sets, task.design), ...resultWarnings(languages, answerModel.maxTokens)],
      model: { ...source, family, blocks, width },
      task,
      settings,
      languages,
    };
  } finally {
    await runner.close();
  }
}

/** What `measureAccuracy` would download, hold in memory and take. Reads the questions, but no weights. */
export async function planAccuracy(name: string, options: AccuracyOptions = {}): Promise<Plan> {
  const { answerModel, task, sets, units } = await readInputs(name, options);
  const questions = sets.reduce((sum, set) => sum + set.questions.length, 0);
  const size = `${counted(sets.length, "language")}, ${counted(questions, "question")}`;
  const plan = await planOf(answerModel, unitTexts(units), size, options);
  return { ...plan, warnings: [...plan.warnings, ...questionWarnings(sets, task.design)] };
}

/** Everything that can be wrong with the input shows here, before any weights are downloaded. */
async function readInputs(model: string, options: AccuracyOptions) {
  checkLimits(limits, options);
  const { task: name = "arc", shots = 4, limit = 1000 } = options;
  const answerModel = await openAnswerModel(model, options);
  const size = { shots, limit };
  const { design, sets } = drawQuestionSets(name, await readTask(name, options), size);
  const asked = sets.map(({ id, textHash, questions }) => [id, textHash, questions.map((question) => question.id)]);
  const task = { name, hash: contentHash(asked).slice(0, 12), design };
  return { answerModel, task, size, sets, units: sets.flatMap(unitsOf) };
}

/** The examples are computed once for each unit, which adds 4% to this many questions. */
const UNIT_QUESTIONS = 100;

export interface QuestionUnit {
  set: QuestionSet;
  work: QuestionBatch;
  bytes: number;
}

/** All that the model reads of some units. */
export const unitTexts = (units: readonly Pick<QuestionUnit, "work">[]): string[] =>
  units.flatMap(({ work }) => [...work.examples, ...work.questions.map(({ text }) => text)]);

export function unitsOf(set: QuestionSet): QuestionUnit[] {
  const examples = set.examples.map(example);
  const questions = set.questions.map((question) => ({ text: ask(question), options: question.options.length }));
  return Array.from({ length: Math.ceil(questions.length / UNIT_QUESTIONS) }, (_, index) => {
    const work = { examples, questions: questions.slice(index * UNIT_QUESTIONS, (index + 1) * UNIT_QUESTIONS) };
    return { set, work, bytes: Buffer.byteLength(unitTexts([{ work }]).join("")) };
  });
}

/** Each unit's replies, from the cache or from the model. `beforeScoring` hears which units the cache lacks. */
export async function answerUnits(
  runner: Runner<QuestionBatch, Answer[]>,
  model: string,
  units: QuestionUnit[],
  beforeScoring: (missing: QuestionUnit[]) => Promise<void>,
) {
  const replies: Answer[][] = [];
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
