import type { Control } from "../../options.js";
import type { Cell } from "../table/sheet.js";

/**
 * One language's translations as a grid of segments by solutions.
 * Per-cell arrays are indexed by `segment * solutions.length + solution`.
 */
export interface LanguageTable {
  /** The label as the input spells it. It may name a pair. */
  id: string;
  /** Segment ids in input order. Where the input has none, the source text stands in. */
  segments: string[];
  /** Per segment, its document; "" where it has none. Null where the input names no documents. */
  documents: string[] | null;
  /** The label of the sources' language, where the input states it apart from `id`. */
  sourceLanguage: string | null;
  /** Sorted by code unit. */
  solutions: string[];
  /** The solutions that are reference translations, not systems. */
  references: string[];
  /** Per cell: its place in the whole input, counted from 0, or -1 where the solution lacks the segment. */
  rows: Int32Array;
  /** Per segment, without inline tags. Null where the input has scores only. */
  sources: string[] | null;
  /** Per cell, without inline tags; "" for an empty or absent one. Null where the input has scores only. */
  translations: string[] | null;
  /** Per cell: how many of the source's placeholders and inline tags the translation lacks. Null without texts. */
  lostPlaceholders: Uint8Array | null;
  /** Per cell: how many placeholders the translation has and the source lacks. Null without texts. */
  addedPlaceholders: Uint8Array | null;
  /** Per cell: 1 where the source is an ICU message, and the translation does not parse or lacks a branch. */
  brokenMessages: Uint8Array | null;
  /** Per cell, with `passesOn`: the input's other columns, and the texts with their tags. */
  passedOn: (PassedOn | undefined)[] | null;
  /** Per metric id and cell, in the metric's own direction (`metricx` is an error). NaN where there is no score. */
  scores: Map<string, Float64Array>;
}

export type PassedOn = Record<string, Cell>;

export interface TranslationTable {
  /** In input order. */
  languages: LanguageTable[];
  /** Per metric id with scores: what the input calls it, such as `MetricX-23-QE`. That may name a version. */
  importedAs: Map<string, string>;
  /** What was left out or interpreted, in plain sentences. */
  warnings: string[];
}

/** A file, folder or pattern, several files that hold one solution each, or the rows of a table. */
export type TranslationSource = string | readonly string[] | readonly object[];

export interface TranslationInputOptions extends Control {
  /**
   * What the input calls each role (`language`, `domain`, `document`, `segment`, `solution`, `source`,
   * `translation`, `reference`; in ratings also `rating` and `rater`) or metric id:
   * `{ solution: "Engine", "comet-kiwi": "XCOMET-XL" }`. It applies to table columns and to WMT's metric files.
   */
  columns?: Readonly<Record<string, string>>;
  /** Metric ids to import besides `labse`, `cohere`, `comet-kiwi`, `metricx` and the keys of `columns`. */
  metrics?: readonly string[];
  /** Import the scores of language models that judged the translations too. */
  judges?: boolean;
  /** Keep what `score` writes out again without using it. */
  passesOn?: boolean;
  /** Codes, names or pairs. Default: all. One that matches nothing is an error. */
  languages?: readonly string[];
  /** The language of an input that names none. */
  language?: string;
  /** For text and locale files: the source file, or a pattern such as `source/{language}.txt`. */
  source?: string;
  /** What parts the cells of a CSV file: one sign, or `tab`. Default: the one that fits its lines. */
  delimiter?: string;
}

export interface HumanRating {
  /** Spelled as the translations in the same layout spell it: `en-cs` for WMT's files. */
  language: string;
  /** Null for a rating of the solution as a whole. */
  segment: string | null;
  /** Where the ratings name it. */
  document?: string;
  solution: string;
  /** Higher is better. A cell may be rated more than once. NaN for a row that is still to be rated. */
  rating: number;
  /** As the file names them, else the file's own name. "" where nothing tells raters apart. */
  rater: string;
}
