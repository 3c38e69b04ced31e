import { LingrankError } from "../../errors.js";
import type { Control } from "../../options.js";

/** Row i of `translation` translates row i of `baseline`. A row with an empty side stays in place. */
export interface SentencePairs {
  baseline: string[];
  translation: string[];
}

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
}

/** One language's sentences, translations of nothing in particular. */
export interface PlainTexts {
  id: string;
  texts(): Promise<string[]>;
}

export const onlyBaseline = (corpus: string) =>
  new LingrankError("bad-option", `There is no language to score in ${corpus} besides the baseline.`);
