import { z } from "zod";
import { readTask } from "../../formats/questions/open.js";
import { prepareSetup } from "../../jobs/prepare-setup.js";
import { openRunner } from "../../jobs/runner.js";
import type { AccuracyRecord } from "../../record/accuracy.js";
import { RECORD_FORMAT } from "../../record/common.js";
import type { Plan } from "../../record/plan.js";
import type { RunOptions } from "../../run-options.js";
import { contentHash } from "../../store/content-hash.js";
import { counted } from "../../units.js";
import { VERSION } from "../../version.js";
import { costAnnouncer, planOf } from "../cost.js";
import { SEED } from "../groups.js";
import { checkLimits } from "../options.js";
import { answerUnits, textsOf, type Unit, unitsOf } from "./answer.js";
import { setExams } from "./exams.js";
import { accuracyHandler } from "./handler.js";
import { openRespondent } from "./respondent.js";
import { markExam, rankAccuracies } from "./results.js";
import { examWarnings, resultWarnings } from "./warnings.js";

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
  const { respondent, task, size, exams, units } = await readInputs(name, options);
  const { source, family, blocks, width } = respondent.model;
  const announcer = costAnnouncer<Unit>(respondent, textsOf, options, "--limit or --languages");
  await announcer.beforeDownload(units);
  const setup = await prepareSetup(accuracyHandler, { model: source, alphabet: respondent.alphabet }, options);
  const settings = { device: setup.engine.device, precision: setup.engine.precision, ...size, seed: SEED };

  const runner = openRunner(accuracyHandler, setup, options);
  const prepared = performance.now();
  try {
    const { replies, loadSeconds, tokens } = await answerUnits(runner, source.name, units, announcer.beforeScoring);
    const results = exams.map((exam) => markExam(exam, replies.filter((_, at) => units[at]!.exam === exam).flat()));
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
      warnings: [...examWarnings(exams, task.design), ...resultWarnings(languages, respondent.maxTokens)],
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
  const { respondent, task, exams, units } = await readInputs(name, options);
  const questions = exams.reduce((sum, exam) => sum + exam.questions.length, 0);
  const size = `${counted(exams.length, "language")}, ${counted(questions, "question")}`;
  const plan = await planOf(respondent, textsOf(units), size, options);
  return { ...plan, warnings: [...plan.warnings, ...examWarnings(exams, task.design)] };
}

/** Everything that can be wrong with the input shows here, before any weights are downloaded. */
async function readInputs(model: string, options: AccuracyOptions) {
  checkLimits(limits, options);
  const { task: name = "arc", shots = 4, limit = 1000 } = options;
  const respondent = await openRespondent(model, options);
  const size = { shots, limit };
  const { design, exams } = setExams(name, await readTask(name, options), size);
  const asked = exams.map(({ id, textHash, questions }) => [id, textHash, questions.map((question) => question.id)]);
  const task = { name, hash: contentHash(asked).slice(0, 12), design };
  return { respondent, task, size, exams, units: exams.flatMap(unitsOf) };
}
