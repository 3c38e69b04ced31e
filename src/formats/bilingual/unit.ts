import type { MarkedText } from "./inline.js";

/** One segment of an XLIFF or TMX file. */
export interface TranslationUnit {
  /** Null where only the source text identifies it. */
  id: string | null;
  line: number;
  source: Variant;
  /** An XLIFF segment that is not yet translated has one with no text. */
  targets: Variant[];
}

export interface Variant extends MarkedText {
  /** Null where the file does not say. */
  language: string | null;
}

/** Language tags in these formats ignore case, so `FR-CA` and `fr-ca` both become `fr-CA`. */
export function usualCase(tag: string | undefined): string | null {
  const lower = tag?.trim().toLowerCase();
  if (!lower) return null;
  return lower
    .replace(/(?<=[-_])[a-z]{2}(?![a-z\d])/, (region) => region.toUpperCase())
    .replace(/(?<=[-_])[a-z](?=[a-z]{3}(?![a-z\d]))/, (initial) => initial.toUpperCase());
}
