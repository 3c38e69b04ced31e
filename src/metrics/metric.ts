import type { Usage } from "../jobs/usage.js";
import type { RunOptions } from "../options.js";
import type { SignatureParts } from "../record/common.js";
import type { PlanStep } from "../record/plan.js";

export interface TextPair {
  source: string;
  translation: string;
  /** Present for a metric that needs one. */
  reference?: string | undefined;
  /** English names, for a metric that can be told. Null where the input does not say. */
  language?: string | null;
  sourceLanguage?: string | null;
}

export interface MetricScores {
  /** One per pair, in the metric's own direction. */
  values: Float64Array;
  signature: SignatureParts;
  /** How many inputs were cut to the model's limit. Null where a service does not tell. */
  truncated: number | null;
  warnings?: string[];
  /** Present where the precision could have cost agreement: how much at most, and a way to score more exactly. */
  finer?: { agreementLoss: number; score(pairs: readonly TextPair[]): Promise<MetricScores> };
}

export interface Metric {
  plan(pairs: readonly TextPair[], options: RunOptions): Promise<PlanStep>;
  /** Scores each distinct input once, takes what it can from the cache, and frees its model when done. */
  score(pairs: readonly TextPair[], options: RunOptions, usage: Usage): Promise<MetricScores>;
}
