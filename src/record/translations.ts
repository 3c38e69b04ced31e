import { z } from "zod";
import { estimateSchema, languageSchema, rankSchema, recordSchema } from "./common.js";
import { METRIC_KINDS, usedMetricSchema } from "./score.js";

export const OUTCOMES = ["both", "one", "neither"] as const;
const outcomeSchema = z.enum(OUTCOMES);
export type Outcome = z.infer<typeof outcomeSchema>;

const verdictSchema = z.enum(["agrees", "disagrees", "inconclusive", "undiscriminating", "not-run"]);
export type Verdict = z.infer<typeof verdictSchema>;

/** How one pair of metrics fared in one language. */
const pairResultSchema = z.object({
  verdict: verdictSchema,
  /** Mean Spearman correlation within a source segment, with its 90% interval. */
  agreement: estimateSchema.nullable(),
  /** Usable segments. */
  segments: z.int(),
  /** Segments with under three unique translations or a constant metric. */
  skipped: z.int(),
  minimum: z.number(),
  /** MetricX's error on the worst thirds over that on the best. Null for a pair without MetricX. */
  discrimination: z.number().nullable(),
  /** Agreement among the better half of the solutions. It decides nothing. */
  betterHalf: estimateSchema.nullable(),
  /** The share of the variation within segments that is due to the solution. Low where they are closely matched. */
  fieldSpread: z.number().nullable(),
  /** True where a narrow miss was scored again at a higher precision. */
  rescored: z.boolean(),
});
export type PairResult = z.infer<typeof pairResultSchema>;

const rankedSolutionSchema = z.object({
  solution: z.string(),
  rank: rankSchema,
  /** With its 95% interval. Standard deviations above the language's average solution, or people's mean rating. */
  score: estimateSchema,
});
export type RankedSolution = z.infer<typeof rankedSolutionSchema>;

const rankedBySchema = z.object({
  /** `embedding` is weak evidence: present its rank ranges, not its order. `metric` is the user's own choice. */
  kind: z.enum(["quality", "embedding", "metric", "human"]),
  /** The pair that let the language through the gate. Null for people's ratings. */
  pair: z.string().nullable(),
  /** The metrics and other signals that were averaged. */
  signals: z.array(z.string()),
  /** The segments that the solutions were compared on. */
  segments: z.int(),
});
export type RankedBy = z.infer<typeof rankedBySchema>;

/** Counts of one solution's segments. Null where the input has no texts. */
const solutionFaultsSchema = z.object({
  solution: z.string(),
  missing: z.int(),
  /** Failed outputs are the empty ones and the copies of the source. */
  empty: z.int().nullable(),
  copied: z.int().nullable(),
  lostPlaceholders: z.int().nullable(),
  wrongScript: z.int().nullable(),
});
export type SolutionFaults = z.infer<typeof solutionFaultsSchema>;

/** The translation that `metric` likes most, compared with what the pair's other metric makes of it. */
const favouriteSchema = z.object({
  metric: z.string(),
  solution: z.string(),
  translation: z.string().nullable(),
  /** By metric id, in the metric's own direction. */
  scores: z.record(z.string(), z.number()),
});

const disagreementSchema = z.object({
  pair: z.string(),
  segment: z.string(),
  source: z.string().nullable(),
  /** Spearman's correlation over the segment's unique translations, and how many there are. */
  correlation: z.number(),
  translations: z.int(),
  /** One for each metric of the pair. */
  favourites: z.array(favouriteSchema),
});
export type Disagreement = z.infer<typeof disagreementSchema>;

/** How well an order of the solutions matches people's. */
const matchSchema = z.object({ spearman: z.number().nullable(), pairwiseAccuracy: z.number().nullable() });
export type OrderMatch = z.infer<typeof matchSchema>;

const humanCheckSchema = z.object({
  /** How many solutions and segments were rated. */
  solutions: z.int(),
  segments: z.int(),
  metrics: z.record(z.string(), matchSchema),
  /** `claimed` counts the ranking's significant differences, `reversed` those that people order the other way. */
  ranking: matchSchema.extend({ claimed: z.int(), reversed: z.int() }).nullable(),
});
export type HumanCheck = z.infer<typeof humanCheckSchema>;

/**
 * A blind sheet for people to fill in. Saved as a CSV file with the rows' own columns and an empty one for ratings,
 * it can be read back as human ratings. `solution` is a code, not a name.
 */
const reviewSheetSchema = z.object({
  /** Whose translations are on the sheet. Not to be shown to the reviewers. */
  solutions: z.array(z.string()),
  rows: z.array(
    z.object({
      language: z.string(),
      segment: z.int(),
      solution: z.string(),
      source: z.string(),
      translation: z.string(),
    }),
  ),
});
export type ReviewSheet = z.infer<typeof reviewSheetSchema>;

const gatedLanguageSchema = languageSchema.extend({
  segments: z.int(),
  /** Counts the kinds of pair that agree: a quality pair, an embedding pair, or both. */
  outcome: outcomeSchema,
  pairs: z.record(z.string(), pairResultSchema),
  /** Best first. Null where nobody can tell. */
  ranking: z.array(rankedSolutionSchema).nullable(),
  rankedBy: rankedBySchema.nullable(),
  /** One sentence: what the ranking rests on, or why there is none and what would help. */
  explanation: z.string(),
  /** The metrics whose makers do not list this language. */
  unlistedBy: z.array(z.string()),
  /** The whole field, by name. */
  solutions: z.array(solutionFaultsSchema),
  /** For each pair that ran, the few segments where its metrics disagree most. */
  disagreements: z.array(disagreementSchema),
  human: humanCheckSchema.nullable(),
  /** Present where there are texts and no ranking. */
  review: reviewSheetSchema.nullable(),
});
export type GatedLanguage = z.infer<typeof gatedLanguageSchema>;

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
