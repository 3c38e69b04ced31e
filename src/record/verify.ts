import { z } from "zod";
import { recordSchema } from "./common.js";

const checkSchema = z.object({
  metric: z.string(),
  model: z.string(),
  /** What the input calls the scores that ours were compared with. */
  against: z.string(),
  translations: z.int(),
  /** Of the absolute differences, in the metric's own units. */
  meanError: z.number(),
  worstError: z.number(),
  /** The mean error that passes: a share of the standard deviation of the input's scores. */
  allowedError: z.number(),
  /** Mean Spearman correlation within a source segment. Null where no segment has three different translations. */
  order: z.number().nullable(),
  passed: z.boolean(),
});
export type MetricCheck = z.infer<typeof checkSchema>;

const verifyRecordSchema = recordSchema("verify").extend({ input: z.string(), checks: z.array(checkSchema) });
export type VerifyRecord = z.infer<typeof verifyRecordSchema>;
