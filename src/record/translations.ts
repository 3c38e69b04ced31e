import { z } from "zod";
import { estimateSchema, languageSchema, rankSchema, recordSchema } from "./common.js";
import { METRIC_KINDS, usedMetricSchema } from "./score.js";

export const OUTCOMES = ["both", "one", "neither"] as const;
const outcomeSchema = z.enum(OUTCOMES);
export type Outcome = z.infer<typeof outcomeSchema>;

const qualifiedBySchema = z.enum(["this-run", "published", "earlier-run"]);
export type QualifiedBy = z.infer<typeof qualifiedBySchema>;

/** People's ratings, as a witness. */
export const PEOPLE = "human";

const verdictSchema = z.enum(["agrees", "disagrees", "inconclusive", "undiscriminating", "uncalibrated", "not-run"]);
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
  /** Null where the pair has none. */
  minimum: z.number().nullable(),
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
  addedPlaceholders: z.int().nullable().default(null),
  /** ICU messages that do not parse, or lack a branch of the source that the language needs. */
  brokenMessages: z.int().nullable().default(null),
  wrongScript: z.int().nullable(),
  /** Translations that lack a metric's score. */
  unscored: z.int().default(0),
});
export type SolutionFaults = z.infer<typeof solutionFaultsSchema>;

export const FAULT_KINDS = [
  "missing",
  "empty",
  "copied",
  "lostPlaceholders",
  "addedPlaceholders",
  "brokenMessages",
  "wrongScript",
  "unscored",
] as const;
export type FaultKind = (typeof FAULT_KINDS)[number];

const faultySegmentSchema = z.object({
  solution: z.string(),
  segment: z.string(),
  kind: z.enum(FAULT_KINDS),
  source: z.string().nullable(),
  translation: z.string().nullable(),
});
export type FaultySegment = z.infer<typeof faultySegmentSchema>;

const solutionResultSchema = solutionFaultsSchema.extend({
  /** By metric id, in its own units and direction, over the translations that have a score. With 95% intervals. */
  means: z.record(z.string(), estimateSchema).default({}),
  /** The solutions that this one is better than. Without a ranking, the differences that both metrics confirm. */
  beats: z.array(z.string()).default([]),
  /** Those that it would beat, if the witness `by` did not find the opposite: a metric's id, "human", or a rater. */
  disputed: z.array(z.object({ solution: z.string(), by: z.string() })).default([]),
});
export type SolutionResult = z.infer<typeof solutionResultSchema>;

const quotedTranslationSchema = z.object({
  solution: z.string(),
  translation: z.string().nullable(),
  /** By metric id, in the metric's own direction. */
  scores: z.record(z.string(), z.number()),
});
export type QuotedTranslation = z.infer<typeof quotedTranslationSchema>;

/** The translation that `metric` likes most, compared with what the pair's other metric makes of it. */
const favouriteSchema = z.object({ metric: z.string(), ...quotedTranslationSchema.shape });

const segmentPairSchema = z.object({
  segment: z.string(),
  source: z.string().nullable(),
  /** The solution's, then the rival's. */
  translations: z.array(quotedTranslationSchema),
});
export type SegmentPair = z.infer<typeof segmentPairSchema>;

/** Two solutions on the segments that both have. */
const headToHeadSchema = z.object({
  solution: z.string(),
  rival: z.string(),
  /** By metric id, the solution's mean less the rival's. With 95% intervals. */
  differences: z.record(z.string(), estimateSchema),
  /** A segment is won or lost where the metrics that judge agree on it. */
  won: z.int(),
  lost: z.int(),
  undecided: z.int(),
  /** The few segments that the solution wins, and loses, by the most. */
  gains: z.array(segmentPairSchema),
  regressions: z.array(segmentPairSchema),
});
export type HeadToHead = z.infer<typeof headToHeadSchema>;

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

/** The raters who significantly find `solution` better than `rival`, and those who find it worse. */
const contradictionSchema = z.object({
  solution: z.string(),
  rival: z.string(),
  for: z.array(z.string()),
  against: z.array(z.string()),
});
export type Contradiction = z.infer<typeof contradictionSchema>;

const humanCheckSchema = z.object({
  /** How many solutions and segments were rated. */
  solutions: z.int(),
  segments: z.int(),
  raters: z.int().default(1),
  metrics: z.record(z.string(), matchSchema),
  /** `claimed` counts the differences that the metrics find, `reversed` those that people order the other way. */
  ranking: matchSchema.extend({ claimed: z.int(), reversed: z.int() }).nullable(),
  /** The leaders that people find no worse than another leader, in people's order. */
  contenders: z.array(z.string()).default([]),
  /** What would settle the lead four times in five, unless the true gap is under `gap` points. 0 once that is known. */
  needed: z.object({ ratings: z.int(), segments: z.int(), gap: z.number() }).nullable().default(null),
  contradictions: z.array(contradictionSchema).default([]),
});
export type HumanCheck = z.infer<typeof humanCheckSchema>;

/**
 * A blind sheet for people to fill in. Saved as a CSV file with the rows' own columns and an empty one for ratings,
 * it can be read back as human ratings. `solution` is a code, not a name.
 */
const reviewSheetSchema = z.object({
  round: z.int().default(1),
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

const gatedLanguageSchema = languageSchema
  .extend({
    /** ISO 639-3, as the input states it. Else English, or null where the letters speak against that. */
    sourceLanguage: z.string().nullable().optional(),
    /** Without repeats. */
    segments: z.int(),
    /** Null where the input names none. */
    documents: z.int().nullable().default(null),
    /** Counts the kinds of pair that agree on this run's own field: a quality pair, an embedding pair, or both. */
    outcome: outcomeSchema,
    /** What let the language through. Null where it has not qualified. */
    qualifiedBy: qualifiedBySchema.nullable().default(null),
    pairs: z.record(z.string(), pairResultSchema),
    /** By score, best first. Null where nobody can tell. */
    ranking: z.array(rankedSolutionSchema).nullable(),
    rankedBy: rankedBySchema.nullable(),
    /** What the ranking rests on, or why there is none and what would help. */
    explanation: z.string(),
    /** The metrics whose makers do not list this language. */
    unlistedBy: z.array(z.string()),
    /** The whole field, by name. */
    solutions: z.array(solutionResultSchema),
    /** For up to five solutions, the foremost against each other one. */
    comparisons: z.array(headToHeadSchema).default([]),
    /** Of missing and of unscored translations, the first 10,000. */
    faults: z.array(faultySegmentSchema).default([]),
    /** For each pair that ran, the few segments where its metrics disagree most. */
    disagreements: z.array(disagreementSchema),
    human: humanCheckSchema.nullable(),
    /** Present where there are texts to rate and no single leader. */
    review: reviewSheetSchema.nullable(),
  })
  // A record without the field could qualify a language in one way only.
  .overwrite((language) => ({
    ...language,
    qualifiedBy: language.qualifiedBy ?? (language.outcome === "neither" ? null : "this-run"),
  }));
export type GatedLanguage = z.infer<typeof gatedLanguageSchema>;

const gatePairSchema = z.object({
  kind: z.enum(METRIC_KINDS),
  metrics: z.tuple([z.string(), z.string()]),
  /** Null where the pair has none. */
  minimum: z.number().nullable(),
  provisional: z.boolean(),
  /** False where it ran in no language. */
  ran: z.boolean(),
});

/** A solution's head-to-head results: one for each rival in each ranked language that both cover. */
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
  /** Each pair that ran and did not agree. `qualifies` is true where something else let the language through. */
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
  /** Best first. Empty where no language is ranked. */
  overall: z.array(standingSchema),
  summary: summarySchema,
});
export type TranslationsRecord = z.infer<typeof translationsRecordSchema>;
