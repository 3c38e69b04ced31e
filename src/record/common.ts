import { z } from "zod";
import { VERSION } from "../version.js";

export const RECORD_FORMAT = 1;

export const estimateSchema = z.object({ value: z.number(), low: z.number().nullable(), high: z.number().nullable() });

export const rankSchema = z.object({ best: z.int(), worst: z.int() });

const timingSchema = z.object({ loadSeconds: z.number(), scoreSeconds: z.number(), tokens: z.int() });
export type Timing = z.infer<typeof timingSchema>;

export const RESOURCE_LEVELS = ["high", "medium", "low"] as const;
export type ResourceLevel = (typeof RESOURCE_LEVELS)[number];

/** For a pair, all but `id` and `name` describe its target language. */
export const languageSchema = z.object({
  /** The label as the input spells it. */
  id: z.string(),
  name: z.string(),
  /** ISO 639-3. */
  code: z.string().nullable(),
  /** ISO 15924. */
  script: z.string().nullable(),
  family: z.string().nullable(),
  resource: z.enum(RESOURCE_LEVELS).nullable(),
});
export type LanguageFacts = z.infer<typeof languageSchema>;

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

/** All that some numbers depend on, by name. A part that is null or undefined does not apply. */
export type SignatureParts = Record<string, string | number | readonly (string | number)[] | null | undefined>;

/** The values of those first fields. */
export function recordHeader<Kind extends string>(
  kind: Kind,
  parts: SignatureParts,
  timing: Timing,
  warnings: string[],
) {
  const signature = Object.entries({ lingrank: VERSION, ...parts })
    .flatMap(([name, value]) => (value == null ? [] : `${name}:${value}`))
    .join("|");
  return { format: RECORD_FORMAT, kind, signature, timing, warnings } as const;
}
