import type { RunOptions } from "../options.js";
import type { Timing } from "../record/common.js";

export interface TextPair {
  source: string;
  translation: string;
}

export interface MetricScores {
  /** One per pair, in the metric's own direction. */
  values: Float64Array;
  /** The model, its revision and the precision, for the run's signature. */
  signature: string;
  /** How many inputs were cut to the model's limit. Null where a service does not tell. */
  truncated: number | null;
  timing: Timing;
  /** Present where the precision could have cost agreement: how much at most, and a way to score more exactly. */
  finer?: { agreementLoss: number; score(pairs: readonly TextPair[]): Promise<MetricScores> };
}

/** What scoring would cost. Null where it does not apply or is unknown. */
export interface MetricPlan {
  downloadBytes: number;
  memoryBytes: number | null;
  seconds: number | null;
  /** Texts that would be sent to a paid service. */
  apiTexts: number | null;
}

export interface Metric {
  /** Its column in tables: `labse`, `cohere`, `comet-kiwi`, `metricx`, ... */
  id: string;
  /** The model behind it. A frozen minimum holds for that model alone. */
  model: string;
  higherIsBetter: boolean;
  plan(pairs: readonly TextPair[], options: RunOptions): Promise<MetricPlan>;
  /** Scores each distinct input once, takes what it can from the cache, and frees its model when done. */
  score(pairs: readonly TextPair[], options: RunOptions): Promise<MetricScores>;
}
