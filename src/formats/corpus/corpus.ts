import { LingrankError } from "../../errors.js";
import type { Control } from "../../options.js";
import { IN_MEMORY } from "../input.js";
import type { TextFile } from "../text/lines.js";

/** Row i of `translation` translates row i of `baseline`. A row with an empty side stays in place. */
export interface SentencePairs {
  baseline: string[];
  translation: string[];
  /** Per row, its id or line in the input. Absent where row i is line i + 1. */
  ids?: RowId[];
}

export type RowId = string | number;

/** A file's lines, or a column of a table with the ids of its rows. */
export interface CorpusText extends TextFile {
  ids?: RowId[];
}

/** Each language's texts. Unless they are monolingual, the texts at one index translate each other. */
export type CorpusTexts = Readonly<Record<string, readonly string[]>>;

export const corpusName = (corpus: string | CorpusTexts): string => (typeof corpus === "string" ? corpus : IN_MEMORY);

export interface CorpusLanguage {
  /** The label as the input spells it. In a corpus of arbitrary pairs it names both sides: `fra-ita`. */
  id: string;
  /** The label of the side that it is compared with. */
  baseline: string;
  /** Reads, and if need be downloads, this language alone. */
  pairs(): Promise<SentencePairs>;
}

export interface Corpus {
  name: string;
  /** Every language has the same baseline sentences in the same order, so comparisons can be paired. */
  aligned: boolean;
  /** Without the baseline itself. */
  languages: CorpusLanguage[];
}

export interface CorpusOptions extends Control {
  /** A code or name. Default English; a folder of pairs keeps the pairs without English too, unless this is set. */
  baseline?: string;
  /** Codes, names or pairs. Default: all. One that matches nothing is an error. */
  languages?: readonly string[];
  /** What parts the cells of a CSV file. */
  delimiter?: string;
}

export const noticeTo = (options: Control) => (message: string) => options.onProgress?.({ type: "notice", message });

/** Gathers texts in any order by their language. */
export class TextCollector extends Map<string, Required<CorpusText>> {
  add(language: string, text: string, id: RowId, place: string): void {
    if (!this.has(language)) this.set(language, { place, lines: [], ids: [] });
    this.get(language)!.lines.push(text);
    this.get(language)!.ids.push(id);
  }
}

/** One language's sentences, translations of nothing in particular. */
export interface PlainTexts {
  id: string;
  texts(): Promise<CorpusText>;
}

export const onlyBaseline = (corpus: string) =>
  new LingrankError("bad-option", `There is no language to score in ${corpus} besides the baseline.`);
