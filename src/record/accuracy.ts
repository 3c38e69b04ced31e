import { z } from "zod";
import { estimateSchema, languageSchema, rankSchema, recordSchema } from "./common.js";
import { DEVICES, PRECISIONS } from "./engine.js";
import { modelSchema } from "./languages.js";

const accuracyResultSchema = languageSchema.extend({
  /** How many the model answered. */
  questions: z.int(),
  correct: z.int(),
  /** A share, with Wilson's 95% interval. Null where no question fitted the model's context. */
  accuracy: estimateSchema.nullable(),
  /** What guessing would score. */
  chance: z.number().nullable(),
  rank: rankSchema.nullable(),
  /** Questions that were asked after fewer examples, because the whole prompt exceeded the model's context. */
  shortened: z.int(),
  /** Questions that exceed the context by themselves, and are not among `questions`. */
  tooLong: z.int(),
  /** A server's replies that name no single option. They are among `questions`, as wrong answers. */
  unreadable: z.int().default(0),
  /** The prompts' tokens, with the examples counted in each. */
  tokens: z.int(),
  /** Names the language's examples and all its questions, asked or not. Runs in which it is equal can be compared on the questions that they share. */
  textHash: z.string(),
  /** In the seeded order. `answers` and `picked` hold one letter per question; "-" was too long, "?" unreadable. */
  perQuestion: z.object({ ids: z.array(z.string()), answers: z.string(), picked: z.string() }),
  exampleIds: z.array(z.string()),
});
export type AccuracyResult = z.infer<typeof accuracyResultSchema>;

export const NOT_ANSWERED = "-";
export const NO_LETTER = "?";

export const accuracyRecordSchema = recordSchema("accuracy").extend({
  /** A server does not tell the shape, and its `revision` stands for the address and the model's name. */
  model: modelSchema.extend({ family: z.string().nullable(), blocks: z.int().nullable(), width: z.int().nullable() }),
  task: z.object({
    name: z.string(),
    hash: z.string(),
    /** `paired`: every language is asked the same questions, in the same order. */
    design: z.enum(["paired", "unpaired"]),
  }),
  settings: z.object({
    device: z.enum([...DEVICES, "server"]),
    precision: z.enum([...PRECISIONS, "unknown"]),
    shots: z.int(),
    limit: z.int(),
    seed: z.int(),
  }),
  languages: z.array(accuracyResultSchema),
});
export type AccuracyRecord = z.infer<typeof accuracyRecordSchema>;

/** 1 for each right answer, 0 for a wrong one, and null for none. */
export function gradesOf({ perQuestion: { answers, picked } }: AccuracyResult): (number | null)[] {
  return Array.from(picked, (letter, index) => (letter === NOT_ANSWERED ? null : Number(letter === answers[index])));
}
