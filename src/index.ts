// The public API, described in docs/library.md. Native code and large libraries load only when a function needs them.
export type { Control, ProgressEvent } from "./control.js";
export { type ErrorCode, LingrankError } from "./errors.js";
export { loadRun } from "./formats/run-record.js";
export { type CacheContents, type CachePart, clearCache, listCache, type StoredModel } from "./hub/stored-models.js";
export { runWorker, type WorkerOptions } from "./jobs/run-worker.js";
export type { AccuracyOptions } from "./languages/accuracy/measure.js";
export { type CompareOptions, compareRuns } from "./languages/compare.js";
export type { LanguageOptions } from "./languages/options.js";
export type { AccuracyRecord, AccuracyResult } from "./record/accuracy.js";
export type { Estimate, Rank, Timing } from "./record/common.js";
export type { CompareRecord } from "./record/compare.js";
export type { Device, ModelSource, Precision } from "./record/engine.js";
export type { LanguageResult, LanguagesRecord, RankingScore } from "./record/languages.js";
export type { Plan, PlanStep } from "./record/plan.js";
export type { RecordOf, RunKind, RunRecord } from "./record/run.js";
export type { ScoredRow, ScoreRecord } from "./record/score.js";
export type { ThresholdsRecord } from "./record/thresholds.js";
export type { Standing, TranslationsRecord } from "./record/translations.js";
export type { GatedLanguage, Outcome, PairResult, RankedSolution, Verdict } from "./record/translations-language.js";
export type { VerifyRecord } from "./record/verify.js";
export { renderReport } from "./report/render.js";
export type { RunOptions } from "./run-options.js";
export { saveReport } from "./runs/report-file.js";
export { checkRunFolder, saveRun } from "./runs/save.js";
export type { CalibrateOptions } from "./translations/calibrate.js";
export type { PairOptions } from "./translations/choose-pairs.js";
export type { TranslationsOptions } from "./translations/rank-translations.js";
export type { ScoreOptions } from "./translations/score-translations.js";
export { VERSION } from "./version.js";

type Job = (...parameters: never[]) => Promise<unknown>;

/** Each question's code loads when it is first asked, since loading both takes a tenth of a cached run. */
function lazily<Name extends string, Module extends Record<Name, Job>>(load: () => Promise<Module>, name: Name) {
  return (async (...parameters) => (await load())[name](...parameters)) satisfies Job as Module[Name];
}

const accuracy = () => import("./languages/accuracy/measure.js");
/** Asks a model multiple-choice questions in each language. */
export const measureAccuracy = lazily(accuracy, "measureAccuracy");
/** What `measureAccuracy` would download, hold in memory and take. */
export const planAccuracy = lazily(accuracy, "planAccuracy");

const languages = () => import("./languages/rank-languages.js");
/** Ranks the languages of a model, which is a Hugging Face name or a folder. */
export const rankLanguages = lazily(languages, "rankLanguages");
/** What `rankLanguages` would download, hold in memory and take. */
export const planLanguages = lazily(languages, "planLanguages");

const translations = () => import("./translations/rank-translations.js");
/** Ranks translation solutions in each language where a pair of independent metrics agrees well enough. */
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
