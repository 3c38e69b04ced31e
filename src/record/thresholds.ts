import { z } from "zod";
import { estimateSchema, recordSchema } from "./common.js";
import { METRIC_KINDS } from "./score.js";

const namedMetricSchema = z.object({
  id: z.string(),
  model: z.string(),
  /** Absent where it was not known. */
  kind: z.enum(METRIC_KINDS).optional(),
});

/** A pair's minimum agreement. It holds for these two models alone. */
const minimumSchema = z.object({
  metrics: z.tuple([namedMetricSchema, namedMetricSchema]),
  minimum: z.number().min(-1.05).max(1),
  /** True where some reference languages were missing when it was derived. */
  provisional: z.boolean(),
});
export type Minimum = z.infer<typeof minimumSchema>;

export const thresholdsRecordSchema = recordSchema("thresholds").extend({
  corpus: z.object({ name: z.string(), hash: z.string() }),
  /** What was taken off the weakest reference language's agreement. */
  margin: z.number(),
  pairs: z.record(
    z.string(),
    minimumSchema.extend({
      /** The reference languages that were measured, weakest first. */
      languages: z.array(z.object({ id: z.string(), name: z.string(), agreement: estimateSchema, segments: z.int() })),
      /** The names of the reference languages that were absent or had too few usable segments. */
      missing: z.array(z.string()),
    }),
  ),
});
export type ThresholdsRecord = z.infer<typeof thresholdsRecordSchema>;
