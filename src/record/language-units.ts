import { z } from "zod";
import { engineSetupSchema, modelSourceSchema } from "./engine.js";

const floats = z.custom<Float32Array>((value) => value instanceof Float32Array);

export const languageSetupSchema = z.object({
  model: modelSourceSchema,
  layers: z.array(z.int()),
  engine: engineSetupSchema,
});
export type LanguageSetup = z.infer<typeof languageSetupSchema>;

/** One layer of a group's baseline texts. The matrices have one row per text. */
const baselineLayerSchema = z.object({
  last: floats,
  lastLengths: floats,
  unitMean: floats,
  unitMeanProducts: floats,
  weighted: floats,
  weightedLengths: floats,
});

/** All that scoring needs of a group's baseline texts. Languages that share those texts share this. */
const baselineSchema = z.object({ tokens: z.array(z.int()), truncated: z.int(), layers: z.array(baselineLayerSchema) });
export type Baseline = z.infer<typeof baselineSchema>;

const texts = z.array(z.string());

export const languageWorkSchema = z.discriminatedUnion("task", [
  /** A share of a group's texts, so that all workers can help with it. */
  z.object({ task: z.literal("embed"), texts }),
  /** One language's group. */
  z.object({
    task: z.literal("score"),
    texts,
    /** Texts where no other language shares them, and null for text that is not parallel. */
    baseline: z.union([texts, baselineSchema, z.null()]),
    /** Marks the pairs whose two sides are the same. */
    identical: z.array(z.boolean()),
  }),
]);
export type LanguageWork = z.infer<typeof languageWorkSchema>;
