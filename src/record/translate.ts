import { z } from "zod";
import { languageSchema, recordSchema } from "./common.js";

export const translatedRowSchema = z.object({
  language: z.string(),
  segment: z.string(),
  document: z.string().nullable(),
  solution: z.string(),
  source: z.string(),
  translation: z.string(),
  /** As the service bills them, else the source's. */
  characters: z.int(),
  /** Read and written, with the instructions. Null where the service counts none. */
  tokens: z.int().nullable(),
  /** Its even share of the call that made it. */
  seconds: z.number(),
  sourceLanguage: z.string().nullable(),
});
export type TranslatedRow = z.infer<typeof translatedRowSchema>;

/** Its sums count a repeated source text once, as it was sent, and include what earlier runs paid for. */
const translatorResultSchema = z.object({
  solution: z.string(),
  /** `deepl`, `google`, `openai:<model>` or `command`. A command's line may hold a secret, and is not kept. */
  service: z.string(),
  /** Rows of the table. */
  translated: z.int(),
  /** Those of them that came from the cache. */
  cached: z.int(),
  characters: z.int(),
  inputTokens: z.int().nullable(),
  outputTokens: z.int().nullable(),
  /** The median time of the call that a translation came from. */
  latencySeconds: z.number().nullable(),
  /** Rows that lack one of their source's placeholders or tags. */
  lostPlaceholders: z.int(),
  refusals: z.array(z.object({ language: z.string(), reason: z.string(), segments: z.array(z.string()) })),
  /** Why it stopped early. */
  failure: z.string().nullable(),
});
export type TranslatorResult = z.infer<typeof translatorResultSchema>;

export const translateRecordSchema = recordSchema("translate").extend({
  source: z.object({ name: z.string(), language: z.string().nullable(), segments: z.int() }),
  languages: z.array(languageSchema),
  solutions: z.array(translatorResultSchema),
  /** A segment that was refused or not reached has no row. */
  rows: z.array(translatedRowSchema),
});
export type TranslateRecord = z.infer<typeof translateRecordSchema>;
