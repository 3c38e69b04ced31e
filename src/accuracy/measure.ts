import { z } from "zod";
import { readTask } from "../formats/questions/open.js";
import { type TableSource, tablePlace } from "../formats/table/read.js";
import { Usage } from "../jobs/usage.js";
import { isServed } from "../net/openai.js";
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
import { localAnswerer } from "./local.js";
import { drawQuestionSets } from "./question-sets.js";
import { gradeAnswers, questionWarnings, rankAccuracies, resultWarnings } from "./results.js";
import { servedAnswerer } from "./served.js";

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

/** Asks a model (a Hugging Face name, a folder, a GGUF file or `openai:<model>`) questions in each language. */
export async function measureAccuracy(name: string, options: AccuracyOptions = {}): Promise<AccuracyRecord> {
  const usage = new Usage();
  const { answerer, task, size, sets } = await usage.loading(() => readInputs(name, options));
  const { answers, signature, model, engine } = await answerer.answer(sets, usage);
  const results = sets.map((set, at) => gradeAnswers(set, answers[at]!));
  const languages = rankAccuracies(results, task.design === "paired");
  const parts = { ...signature, task: `${task.name}@${task.hash}`, ...size, seed: SEED };
  const warnings = [...questionWarnings(sets, task.design), ...resultWarnings(languages, answerer.limit)];
  return {
    ...recordHeader("accuracy", parts, usage.timing, warnings),
    model,
    task,
    settings: { ...engine, ...size, seed: SEED },
    languages,
  };
}

/** What `measureAccuracy` would download, hold in memory and take. Reads the questions, but no weights. */
export async function planAccuracy(name: string, options: AccuracyOptions = {}): Promise<Plan> {
  const { answerer, task, sets } = await readInputs(name, options);
  const questions = sets.reduce((sum, set) => sum + set.questions.length, 0);
  const size = `${counted(sets.length, "language")}, ${counted(questions, "question")}`;
  const plan = await answerer.plan(sets, size);
  return { ...plan, warnings: [...plan.warnings, ...questionWarnings(sets, task.design)] };
}

/** Everything that can be wrong with the input shows here, before any weights are downloaded. */
async function readInputs(model: string, options: AccuracyOptions) {
  checkValue("model", z.string(), model);
  checkOptions(OPTIONS, options);
  const { task: source = "arc", shots = 4, limit = 1000 } = options;
  const name = tablePlace(source);
  const answerer = isServed(model) ? servedAnswerer(model, options) : await localAnswerer(model, options);
  const size = { shots, limit };
  const { design, sets } = drawQuestionSets(name, await readTask(source, options), size);
  const asked = sets.map(({ id, textHash, questions }) => [id, textHash, questions.map((question) => question.id)]);
  const task = { name, hash: shortHash(asked), design };
  return { answerer, task, size, sets };
}
