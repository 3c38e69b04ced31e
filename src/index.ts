// The public API, described in docs/reference.md. Native code and large libraries load only when a function needs them.

export type { AccuracyOptions } from "./accuracy/measure.js";
export { type CacheContents, type CachePart, clearCache, listCache, type StoredModel } from "./cache.js";
export { type CompareOptions, compareRuns } from "./compare/compare-runs.js";
export { type ErrorCode, LingrankError } from "./errors.js";
export type { CorpusTexts } from "./formats/corpus/corpus.js";
export type { WorkerOptions } from "./jobs/queue/worker.js";
export type { LanguageOptions } from "./languages/options.js";
export type { Control, ProgressEvent, RunOptions } from "./options.js";
export type { AccuracyRecord, AccuracyResult } from "./record/accuracy.js";
export type { Timing } from "./record/common.js";
export type { CompareRecord } from "./record/compare.js";
export type { Device, ModelSource, Precision } from "./record/engine.js";
export type { LanguageResult, LanguagesRecord, RankingScore } from "./record/languages.js";
export type { Plan, PlanStep } from "./record/plan.js";
export type { RecordOf, RunKind, RunRecord, SavedKind, SavedRecord } from "./record/run.js";
export type { MetricKind, ScoredRow, ScoreRecord } from "./record/score.js";
export type { ThresholdsRecord } from "./record/thresholds.js";
export type { TranslatedRow, TranslateRecord, TranslatorResult } from "./record/translate.js";
export type {
  GatedLanguage,
  HeadToHead,
  Outcome,
  PairResult,
  QualifiedBy,
  RankedSolution,
  SolutionResult,
  Standing,
  TranslationsRecord,
  Verdict,
} from "./record/translations.js";
export type { VerifyRecord } from "./record/verify.js";
export { loadRun } from "./runs/load.js";
export type { Estimate } from "./stats/intervals.js";
export type { Rank } from "./stats/significance.js";
export type { TranslateOptions } from "./translate/translate.js";
export type { CalibrateOptions } from "./translations/calibrate.js";
export type { PairOptions } from "./translations/gate/pairs.js";
export type { TranslationsOptions } from "./translations/rank-translations.js";
export type { ScoreOptions } from "./translations/score-translations.js";
export { VERSION } from "./version.js";

type Job = (...parameters: never[]) => Promise<unknown>;

/** A function's code loads when it is first called, since loading it all would slow every cached run. */
function lazily<Name extends string, Module extends Record<Name, Job>>(load: () => Promise<Module>, name: Name) {
  return (async (...parameters) => (await load())[name](...parameters)) satisfies Job as Module[Name];
}

const accuracy = () => import("./accuracy/measure.js");
/** Asks a model multiple-choice questions in each language. */
export const measureAccuracy = lazily(accuracy, "measureAccuracy");
/** What `measureAccuracy` would download, hold in memory and take. */
export const planAccuracy = lazily(accuracy, "planAccuracy");

const languages = () => import("./languages/rank-languages.js");
/** Ranks the languages of a model, which is a Hugging Face name, a folder or a GGUF file. */
export const rankLanguages = lazily(languages, "rankLanguages");
/** What `rankLanguages` would download, hold in memory and take. */
export const planLanguages = lazily(languages, "planLanguages");

const translating = () => import("./translate/translate.js");
/** Sends a file's segments to translation services, served models and commands. */
export const translate = lazily(translating, "translate");
/** What `translate` would send. */
export const planTranslate = lazily(translating, "planTranslate");

const translations = () => import("./translations/rank-translations.js");
/** Says which translation solutions are better in each language, as far as two independent metrics agree on it. */
export const rankTranslations = lazily(translations, "rankTranslations");
/** What `rankTranslations` would download, hold in memory and take. */
export const planTranslations = lazily(translations, "planTranslations");

const score = () => import("./translations/score-translations.js");
/** Adds metric scores to translations. */
export const scoreTranslations = lazily(score, "scoreTranslations");
/** What `scoreTranslations` would download, hold in memory and take. */
export const planScore = lazily(score, "planScore");

const calibration = () => import("./translations/calibrate.js");
/** Derives minimum agreements from reference languages. */
export const calibrate = lazily(calibration, "calibrate");
/** What `calibrate` would download, hold in memory and take. */
export const planCalibration = lazily(calibration, "planCalibration");

const verification = () => import("./translations/verify.js");
/** Checks this installation against published metric scores. */
export const verifyMetrics = lazily(verification, "verifyMetrics");
/** What `verifyMetrics` would download, hold in memory and take. */
export const planVerification = lazily(verification, "planVerification");

/** Does the scoring for the runs on a queue, until `signal` is aborted or `idleSeconds` have passed without a run. */
export const runWorker = lazily(() => import("./jobs/queue/worker.js"), "runWorker");

/** One self-contained HTML page about the runs. Runs that can be compared are also set side by side. */
export const renderReport = lazily(() => import("./report/render.js"), "renderReport");
/** Writes one page about all the runs. It replaces an earlier report at `path`, and no other file. */
export const saveReport = lazily(() => import("./runs/report-file.js"), "saveReport");

const saving = () => import("./runs/save.js");
/** Keeps a run in a folder. It replaces an earlier run of the same kind, and never a file that somebody else changed. */
export const saveRun = lazily(saving, "saveRun");
/** Fails now where `saveRun` would fail after a long run. It changes nothing. */
export const checkRunFolder = lazily(saving, "checkRunFolder");
