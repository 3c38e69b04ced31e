import { z } from "zod";
import { estimateSchema, languageSchema, recordSchema } from "./common.js";
import { RANKING_SCORES } from "./languages.js";

/** How far two runs agree on the order of the languages that both have. */
const runPairSchema = z.object({
  a: z.string(),
  b: z.string(),
  languages: z.int(),
  commonSublist: z.number().nullable(),
  /** The mean of `commonSublist` over random orders of as many languages. */
  randomSublist: z.number().nullable(),
  spearman: z.number().nullable(),
  kendall: z.number().nullable(),
  /** The settings in which the two runs differ, in words. */
  differences: z.array(z.string()),
});
export type RunPair = z.infer<typeof runPairSchema>;

const changeSchema = z.object({
  id: z.string(),
  name: z.string(),
  /** The later run's score minus the first run's. */
  difference: estimateSchema,
  /** For bits per byte, where more is a loss: the difference as a share of the first run's. */
  share: estimateSchema.optional(),
  /** Holm-corrected over the languages. */
  p: z.number().nullable(),
  paired: z.boolean(),
  verdict: z.enum(["gain", "loss", "unclear"]),
});
export type Change = z.infer<typeof changeSchema>;

export const COMPARE_SCORES = [...RANKING_SCORES, "bitsPerByte"] as const;
export type CompareScore = (typeof COMPARE_SCORES)[number];

const testedScoreSchema = z.enum([...COMPARE_SCORES, "lastBlock", "accuracy"]);
export type TestedScore = z.infer<typeof testedScoreSchema>;

/** Languages by runs. `scores` follows the order of `runs`. */
const tableSchema = z.array(
  z.object({
    id: z.string(),
    name: z.string(),
    resource: languageSchema.shape.resource,
    scores: z.array(estimateSchema.nullable()),
    /** The runs that no other beats significantly, in accuracy or in bits per byte. Null where neither can tell. */
    winners: z.array(z.string()).nullable(),
  }),
);

export const compareRecordSchema = recordSchema("compare").extend({
  score: z.enum([...COMPARE_SCORES, "accuracy"]),
  /** Labels are distinct, and name the runs in the other fields. */
  runs: z.array(z.object({ label: z.string(), model: z.string(), signature: z.string() })),
  pairs: z.array(runPairSchema),
  languages: tableSchema,
  /** With the baselines among the languages. Null unless every run has a loss. */
  bitsPerByte: tableSchema.nullable().default(null),
  /** What each later run gained and lost against the first, largest loss first. */
  changes: z.array(
    z.object({
      base: z.string(),
      run: z.string(),
      /** False where the score is not known to be comparable between the two models. */
      validated: z.boolean(),
      languages: z.array(changeSchema),
      /** The same for the scores that cover the rest of the model. */
      others: z.array(z.object({ score: testedScoreSchema, languages: z.array(changeSchema) })).default([]),
      /** English's own accuracy, where accuracy runs of both models came with runs that measure against English. */
      english: changeSchema.extend({ before: estimateSchema, after: estimateSchema }).nullable().default(null),
    }),
  ),
  /** The languages with a significant loss larger than the allowed drop, in any score. Null when no drop was given. */
  maxDrop: z
    .object({ allowed: z.number(), exceeded: z.array(z.object({ run: z.string(), id: z.string() })) })
    .nullable(),
});
export type CompareRecord = z.infer<typeof compareRecordSchema>;
