export type { Control, ProgressEvent } from "./control.js";
export { type ErrorCode, LingrankError } from "./errors.js";
export type { AccuracyRecord, AccuracyResult } from "./record/accuracy.js";
export type { Estimate, Rank, Timing } from "./record/common.js";
export type { CompareRecord } from "./record/compare.js";
export type { LanguageResult, LanguagesRecord } from "./record/languages.js";
export type { Plan } from "./record/plan.js";
export type { RunOptions } from "./run-options.js";
export { VERSION } from "./version.js";
