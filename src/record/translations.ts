import { z } from "zod";
import { recordSchema } from "./common.js";
import { METRIC_KINDS, usedMetricSchema } from "./score.js";
import { gatedLanguageSchema, outcomeSchema, verdictSchema } from "./translations-language.js";

const gatePairSchema = z.object({
  kind: z.enum(METRIC_KINDS),
  metrics: z.tuple([z.string(), z.string()]),
  minimum: z.number(),
  provisional: z.boolean(),
  /** False where it ran in no language. */
  ran: z.boolean(),
});

/** A solution's head-to-head results: one for each rival in each qualifying language that both cover. */
const standingSchema = z.object({
  solution: z.string(),
  /** Its expected share of points against the whole field (Bradley-Terry). A tie is half a point. */
  strength: z.number(),
  /** Wins and losses are significant differences. */
  wins: z.int(),
  ties: z.int(),
  losses: z.int(),
  languages: z.int(),
  /** The languages where no solution is significantly better. */
  unbeatenIn: z.int(),
});
export type Standing = z.infer<typeof standingSchema>;

const groupSchema = z.object({
  /** Null for the languages where it is unknown. */
  name: z.string().nullable(),
  languages: z.int(),
  outcomes: z.record(outcomeSchema, z.int()),
  /** By pair, over the languages where it was measured. */
  agreement: z.record(z.string(), z.object({ mean: z.number(), median: z.number() })),
});
export type LanguageGroup = z.infer<typeof groupSchema>;

const summarySchema = z.object({
  outcomes: z.record(outcomeSchema, z.int()),
  medianSolutions: z.record(outcomeSchema, z.number().nullable()),
  byResource: z.array(groupSchema),
  byFamily: z.array(groupSchema),
  byScript: z.array(groupSchema),
  /** Each pair that ran and did not agree. `qualifies` is true where another pair let the language through. */
  shortfalls: z.array(
    z.object({ pair: z.string(), language: z.string(), verdict: verdictSchema, qualifies: z.boolean() }),
  ),
});
export type TranslationsSummary = z.infer<typeof summarySchema>;

export const translationsRecordSchema = recordSchema("translations").extend({
  input: z.string(),
  metrics: z.array(usedMetricSchema),
  /** By name. Every language has a result for each of them. */
  pairs: z.record(z.string(), gatePairSchema),
  /** The solutions that are ranked, where the user chose some. The whole field still decides the gate. */
  shortlist: z.array(z.string()).nullable(),
  /** Best first: by outcome, then by how far the agreement clears its minimum. */
  languages: z.array(gatedLanguageSchema),
  /** Best first. Empty where no language qualifies. */
  overall: z.array(standingSchema),
  summary: summarySchema,
});
export type TranslationsRecord = z.infer<typeof translationsRecordSchema>;
