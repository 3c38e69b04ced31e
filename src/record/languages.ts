import { z } from "zod";
import { estimateSchema, languageSchema, rankSchema, recordSchema } from "./common.js";
import { engineSetupSchema, modelSourceSchema } from "./engine.js";

export const RANKING_SCORES = ["alignment", "similarity"] as const;
export type RankingScore = (typeof RANKING_SCORES)[number];

export const LANGUAGE_SCORES = [...RANKING_SCORES, "shuffled", "mexa", "tokenRatio", "doubleVariance"] as const;
export type LanguageScore = (typeof LANGUAGE_SCORES)[number];

const measure = z.number().nullable();

/** The five numbers of a box plot. The whiskers are the 5th and 95th percentiles. */
const boxSchema = z.object({ p5: z.number(), p25: z.number(), p50: z.number(), p75: z.number(), p95: z.number() });

/** Principal components of one language's own sentence vectors, which have unit length. */
const geometrySchema = z.object({
  texts: z.int(),
  /** The largest eigenvalues of the covariance matrix, in falling order. */
  eigenvalues: z.array(z.number()),
  totalVariance: z.number(),
  /** Up to 100 texts on the first two components. Languages share the scale, but not the axes. */
  points: z.array(z.tuple([z.number(), z.number()])),
  /** All the texts on the first and on the second component. */
  boxes: z.tuple([boxSchema, boxSchema]),
});
export type Geometry = z.infer<typeof geometrySchema>;

const languageResultSchema = languageSchema.extend({
  /** The id of the language it was measured against. Null for text that is not parallel. */
  baseline: z.string().nullable(),
  /** The resource levels of the two sides. As in the paper, all that is not high counts as low. */
  pairClass: z.enum(["high-high", "high-low", "low-low"]).nullable(),
  pairs: z.int(),
  /** Pairs with an empty side, which are not among `pairs`. */
  dropped: z.int(),
  /** Pairs with identical sides, which `alignment` leaves out. */
  identical: z.int(),
  /** Texts of these pairs, on either side, that were cut to the model's limit. */
  truncated: z.int(),
  tokens: z.int(),
  rank: rankSchema.nullable(),
  alignment: estimateSchema.nullable(),
  similarity: estimateSchema.nullable(),
  shuffled: measure,
  mexa: measure,
  tokenRatio: measure,
  doubleVariance: measure,
  perLayer: z.array(
    z.object({ layer: z.int(), alignment: measure, similarity: measure, shuffled: measure, mexa: measure }),
  ),
  /** How the single pairs' scores spread. */
  boxes: z.object({ alignment: boxSchema.nullable(), similarity: boxSchema.nullable() }),
  geometry: geometrySchema.nullable(),
  /** Names the language's texts within the limit. Runs in which it is equal can be compared pair by pair. */
  textHash: z.string(),
  /** The same without a limit. Where it is equal, runs can be compared on the pairs that both have. */
  fullTextHash: z.string().optional(),
  /**
   * For paired tests: one value per pair in the seeded order, null where the pair was left out. In groups of
   * under 100 pairs, those of `alignment` are jackknife pseudo-values. Either way their mean is the score.
   */
  perPair: z.object({ alignment: z.array(measure), similarity: z.array(measure) }),
});
export type LanguageResult = z.infer<typeof languageResultSchema>;

/** The scores set against a per-language figure of the user's. */
const againstSchema = z.object({
  name: z.string(),
  /** `label` is the file's name for the language, or null where the figure for unlisted languages was used. */
  points: z.array(z.object({ id: z.string(), label: z.string().nullable(), value: z.number() })),
  /** Ranked languages without a figure. */
  unmatched: z.array(z.string()),
  /** Labels in the file that matched no ranked language. */
  unused: z.array(z.string()),
  correlations: z.array(
    z.object({
      score: z.enum(LANGUAGE_SCORES),
      languages: z.int(),
      spearman: estimateSchema.nullable(),
      pearson: estimateSchema.nullable(),
    }),
  ),
});
export type Against = z.infer<typeof againstSchema>;

export const modelSchema = modelSourceSchema.extend({ family: z.string(), blocks: z.int(), width: z.int() });

export const languagesRecordSchema = recordSchema("languages").extend({
  model: modelSchema,
  corpus: z.object({
    name: z.string(),
    hash: z.string(),
    /** `paired`: every language translates the same baseline texts. `monolingual`: geometry only. */
    design: z.enum(["paired", "unpaired", "monolingual"]),
  }),
  settings: engineSetupSchema.pick({ device: true, precision: true }).extend({
    layers: z.array(z.int()),
    by: z.enum(RANKING_SCORES),
    limit: z.int().nullable(),
    within: measure,
    seed: z.int(),
    geometryLayer: z.int(),
    /** How many eigenvalues double variance takes: the paper's K. */
    components: z.int(),
  }),
  languages: z.array(languageResultSchema),
  /** Mean scores by the resource levels of the two sides. */
  pairClasses: z.array(
    z.object({
      pairClass: languageResultSchema.shape.pairClass.unwrap(),
      languages: z.int(),
      alignment: measure,
      similarity: measure,
    }),
  ),
  against: againstSchema.nullable(),
});
export type LanguagesRecord = z.infer<typeof languagesRecordSchema>;
