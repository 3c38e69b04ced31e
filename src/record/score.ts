import { z } from "zod";
import { recordSchema } from "./common.js";

export const usedMetricSchema = z.object({
  id: z.string(),
  model: z.string(),
  higherIsBetter: z.boolean(),
  /** True where scores came with the input. */
  imported: z.boolean(),
  /** How many inputs were cut to the model's limit. Null where nothing was scored in this run, or a service does not tell. */
  truncated: z.int().nullable(),
});
export type UsedMetric = z.infer<typeof usedMetricSchema>;

/**
 * Each metric's id is a further key. It holds the score in the metric's own direction, or null.
 * So are `document`, the input's other columns, and `taggedSource` and `taggedTranslation` where texts have tags.
 */
const scoredRowSchema = z
  .object({
    language: z.string(),
    segment: z.string(),
    solution: z.string(),
    /** The texts as they were scored, without inline tags. */
    source: z.string(),
    translation: z.string(),
  })
  .catchall(z.union([z.number(), z.string(), z.null()]));
export type ScoredRow = z.infer<typeof scoredRowSchema>;

export const scoreRecordSchema = recordSchema("score").extend({
  input: z.string(),
  metrics: z.array(usedMetricSchema),
  /** In input order. */
  rows: z.array(scoredRowSchema),
});
export type ScoreRecord = z.infer<typeof scoreRecordSchema>;

/** A quality metric was trained on people's ratings. An embedding's cosine follows people far more loosely. */
export const METRIC_KINDS = ["quality", "embedding"] as const;
export type MetricKind = (typeof METRIC_KINDS)[number];
