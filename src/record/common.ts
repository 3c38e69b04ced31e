import { z } from "zod";

export const RECORD_FORMAT = 1;

export const estimateSchema = z.object({ value: z.number(), low: z.number().nullable(), high: z.number().nullable() });

export const rankSchema = z.object({ best: z.int(), worst: z.int() });

export const timingSchema = z.object({ loadSeconds: z.number(), scoreSeconds: z.number(), tokens: z.int() });
export type Timing = z.infer<typeof timingSchema>;

/** The fields that every kind of run record starts with. */
export function recordSchema<Kind extends string>(kind: Kind) {
  return z.object({
    format: z.literal(RECORD_FORMAT),
    kind: z.literal(kind),
    /** One line that names all that the numbers depend on. */
    signature: z.string(),
    timing: timingSchema,
    /** What a reader should know before trusting the numbers, in plain sentences. */
    warnings: z.array(z.string()),
  });
}
