/** One segment of an XLIFF or TMX file. */
export interface TranslationUnit {
  /** Null where only the source text identifies it. */
  id: string | null;
  /** The `<file>` that it is in, where an XLIFF file has several. */
  document?: string;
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

/** Text without its inline tags, and a name for each tag taken out. */
export interface MarkedText {
  text: string;
  codes: string[];
}

/** Stands where a tag without text was, such as a line break or an image. XML cannot hold this character. */
export const GAP = "\uFFFF";

/** A gap between two words keeps them apart. */
export const closeGaps = (text: string): string =>
  text
    .replace(/\uFFFF+/g, GAP)
    .replace(/(?<=\S)\uFFFF(?=[\p{L}\p{N}])/gu, " ")
    .replaceAll(GAP, "");

/** Gathers the content of a `<source>`, `<target>` or `<seg>`. */
export class InlineContent {
  private readonly marked: MarkedText = { text: "", codes: [] };
  /** Per open element, whether its content is native code and not text. */
  private readonly open: boolean[] = [];

  /** How many inline elements are open. */
  get depth(): number {
    return this.open.length;
  }

  enter(element: { code?: string; native?: boolean; text?: string }): void {
    const hidden = this.open.at(-1) ?? false;
    if (!hidden && element.code !== undefined) this.marked.codes.push(element.code);
    if (!hidden) this.marked.text += element.text ?? "";
    this.open.push(hidden || (element.native ?? false));
  }

  leave(): void {
    this.open.pop();
  }

  add(text: string): void {
    if (!this.open.at(-1)) this.marked.text += text;
  }

  /** Unless the file asks to preserve them, line breaks and indentation are the XML's layout. */
  finish(preserveSpace: boolean): MarkedText {
    const text = closeGaps(this.marked.text);
    return { ...this.marked, text: preserveSpace ? text : text.replace(/[ \t\r\n]+/g, " ").trim() };
  }
}
