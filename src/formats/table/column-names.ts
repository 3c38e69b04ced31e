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
} satisfies Record<string, string[]>;

export type Role = keyof typeof COLUMN_NAMES;

/** These may number the segments, or just the rows. */
export const ROW_ID_NAMES = ["id", "key", "line", "no", "nr", "index", "idx", "row", "num", "number"];

export const SOURCE_LANGUAGE_NAMES = ["source language", "source lang", "src lang", "source locale"];

/** Columns that describe a row and hold no translation. */
export const NOTE_NAMES = [
  ...ROW_ID_NAMES,
  ...SOURCE_LANGUAGE_NAMES,
  ...["note", "notes", "comment", "comments", "remarks", "context", "description", "status", "date", "author"],
  ...["domain", "category", "topic", "type", "tag", "tags", "document", "document id", "doc", "doc id", "file", "url"],
];
