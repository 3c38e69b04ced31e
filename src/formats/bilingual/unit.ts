/** One segment and its translations. */
export interface TranslationUnit {
  /** Null where only the source text identifies it. */
  id: string | null;
  /** The `<file>` that it is in, where an XLIFF file has several. */
  document?: string;
  /** Absent where the parser does not tell. */
  line?: number;
  source: Variant;
  /** A segment that is not yet translated has one with no text. */
  targets: Variant[];
}

export interface Variant {
  /** Inline elements are written as `<g id="1">`, `<x id="2"/>`, `<bx id="3"/>` and `<ex id="3"/>`. */
  text: string;
  /** Null where the file does not say. */
  language: string | null;
  /** The file marks this text as no translation yet. */
  isDraft?: boolean;
}

export const placeOf = (path: string, { line }: { line?: number }): string => (line ? `${path}, line ${line}` : path);

/** Language tags in these formats ignore case, so `FR-CA` and `fr-ca` both become `fr-CA`. */
export function usualCase(tag: string | undefined): string | null {
  const lower = tag?.trim().toLowerCase();
  if (!lower) return null;
  return lower
    .replace(/(?<=[-_])[a-z]{2}(?![a-z\d])/, (region) => region.toUpperCase())
    .replace(/(?<=[-_])[a-z](?=[a-z]{3}(?![a-z\d]))/, (initial) => initial.toUpperCase());
}
