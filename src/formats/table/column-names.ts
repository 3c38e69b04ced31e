/** What people call each column of a table of translations, the preferred names first. */
export const COLUMN_NAMES = {
  language: [
    "language",
    "target language",
    "language pair",
    "lang",
    "locale",
    "lp",
    "target lang",
    "tgt lang",
    "target locale",
    "language code",
    "pair",
  ],
  domain: ["domain"],
  document: ["document", "document id", "document name", "doc", "doc id"],
  segment: ["segment", "segment id", "seg id", "sentence id", "string id", "unit id"],
  solution: [
    "solution",
    "system",
    "engine",
    "mt engine",
    "mt system",
    "system name",
    "system id",
    "model",
    "provider",
    "vendor",
  ],
  source: ["source", "source text", "src", "source sentence", "source segment", "original"],
  translation: [
    "translation",
    "target",
    "target text",
    "hypothesis",
    "hyp",
    "mt",
    "mt output",
    "output",
    "tgt",
    "translated text",
    "machine translation",
  ],
  reference: ["reference", "ref", "reference translation", "reference text"],
} satisfies Record<string, string[]>;

export type Role = keyof typeof COLUMN_NAMES;

/** Where `score` writes the texts that have tags, as the input had them. */
export const TAGGED_NAMES = { source: "taggedSource", translation: "taggedTranslation" };

/** Where `score` writes what the input called a metric, if that names another model or version. */
export const modelColumn = (metric: string): string => `model of ${metric}`;

/** A review sheet may travel without instructions, so its column says which way the scale runs. */
export const REVIEW_RATING = "rating (0 worst to 100 best)";

/** The further columns of a table of ratings. */
export const RATING_COLUMN_NAMES = {
  rating: ["rating", REVIEW_RATING, "human", "human score", "human rating", "mqm_avg_score", "score"],
  rater: ["rater", "rater id", "annotator", "annotator id", "reviewer", "evaluator"],
} satisfies Record<string, string[]>;

/** These may number the segments, or just the rows. */
export const ROW_ID_NAMES = ["id", "key", "line", "no", "nr", "index", "idx", "row", "num", "number"];

export const SOURCE_LANGUAGE_NAMES = ["source language", "source lang", "src lang", "source locale"];

/** Columns that describe a row and hold no translation. */
export const NOTE_NAMES = [
  ...ROW_ID_NAMES,
  ...SOURCE_LANGUAGE_NAMES,
  ...["note", "notes", "comment", "comments", "remarks", "context", "description", "status", "date", "author"],
  ...["domain", "category", "topic", "type", "tag", "tags", "file", "url"],
  ...COLUMN_NAMES.document,
];

/** A column of texts that translate nothing in their row. */
export const TEXT_NAMES = ["text", "sentence"];

/** The table that `translate` writes into its folder, and `translations` looks for there. */
export const TRANSLATED_TABLE = "translations.csv";
