import { z } from "zod";
import { estimateSchema, languageSchema, rankSchema, recordSchema } from "./common.js";
import { engineSetupSchema, modelSourceSchema } from "./engine.js";

export const RANKING_SCORES = ["alignment", "similarity", "parity"] as const;
export type RankingScore = (typeof RANKING_SCORES)[number];

export const LANGUAGE_SCORES = [
  ...RANKING_SCORES,
  "bitsPerByte",
  "surface",
  "shuffled",
  "mexa",
  "tokenRatio",
  "doubleVariance",
] as const;
export type LanguageScore = (typeof LANGUAGE_SCORES)[number];

const measure = z.number().nullable();
const measures = z.array(measure);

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
  /** Where it is absent, that of the settings. */
  precision: engineSetupSchema.shape.precision.optional(),
  pairs: z.int(),
  /** Pairs with an empty side, which are not among `pairs`. */
  dropped: z.int(),
  /** Further copies of a pair, which are not among `pairs` either. */
  repeats: z.int().default(0),
  /** Pairs with identical sides, which `alignment` and `parity` leave out. */
  identical: z.int(),
  /** Texts of these pairs, on either side, that were cut to the model's limit. */
  truncated: z.int(),
  tokens: z.int(),
  rank: rankSchema.nullable(),
  alignment: estimateSchema.nullable(),
  /** The alignment of the texts' token frequencies: what shared spelling alone would score. */
  surface: measure.default(null),
  /** The alignment of an encoder's last block, where that is not among the layers. */
  lastBlock: estimateSchema.nullable().default(null),
  similarity: estimateSchema.nullable(),
  /** A decoder's loss over the texts' UTF-8 bytes. It compares models, and not languages. */
  bitsPerByte: estimateSchema.nullable().default(null),
  /** The bits that the baseline's texts take, over those that their translations take. */
  parity: estimateSchema.nullable().default(null),
  shuffled: measure,
  mexa: measure,
  tokenRatio: measure,
  /** Null for a script without spaces. */
  tokensPerWord: measure.default(null),
  tokensPerCharacter: measure.default(null),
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
   * One value per pair in the seeded order, null where the pair was left out, and none for what was not measured.
   * Those of a score are pseudo-values for paired tests: their mean is the score.
   */
  perPair: z.object({
    /** The pair's id in the corpus, else its line. */
    ids: z.array(z.union([z.string(), z.number()]).nullable()).default([]),
    alignment: measures,
    similarity: measures,
    parity: measures.default([]),
    /** Before the shared `spelling` is taken out, so that `compare` can fit on the pairs that two runs share. */
    unfitted: z.object({ alignment: measures, lastBlock: measures, spelling: measures }).optional(),
    bits: measures.default([]),
    bytes: measures.default([]),
  }),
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
    /** `paired`: every language translates the same baseline texts. `monolingual`: no baseline. */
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
    /** How far the model was run. Where it is absent, to the last of `layers`. */
    blocksRead: z.int().optional(),
    /** False for version 0.1.0's `alignment`, which rewarded shared spelling. */
    spellingRemoved: z.boolean().default(false),
  }),
  languages: z.array(languageResultSchema),
  /** A decoder's loss on the baseline languages. `keys` name the texts, for paired tests. */
  baselines: z
    .array(
      languageSchema.pick({ id: true, name: true, resource: true }).extend({
        bitsPerByte: estimateSchema,
        perText: z.object({ keys: z.array(z.string()), bits: measures, bytes: measures }),
      }),
    )
    .default([]),
  /** Mean scores by the resource levels of the two sides. */
  pairClasses: z.array(
    z.object({
      pairClass: languageResultSchema.shape.pairClass.unwrap(),
      languages: z.int(),
      alignment: measure,
      similarity: measure,
      /** The ids of this class that have too few pairs to count. */
      leftOut: z.array(z.string()).default([]),
    }),
  ),
  against: againstSchema.nullable(),
});
export type LanguagesRecord = z.infer<typeof languagesRecordSchema>;
