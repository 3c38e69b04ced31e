import { counted, listed } from "../../present/format.js";
import type { TranslationUnit } from "../bilingual/unit.js";
import { LIMITS, overLimit, quoted } from "../input.js";

/** One language's messages by key. A plural form's key ends in its category: `files[one]`, `files_one`, `files.one`. */
export interface Catalog {
  /** Null where the file does not say. */
  language: string | null;
  messages: Map<string, string>;
  /** The file says that its other catalogs translate this one. */
  isOriginal?: boolean;
}

export type Warn = (message: string) => void;

/** What every reader of localised text gives: segments with their sources, or messages that a key joins to theirs. */
export type LocaleReader = (path: string, warn: Warn) => Promise<{ units?: TranslationUnit[]; catalogs?: Catalog[] }>;

export type MessageEntry = readonly [key: string, text: string];

/** For a warning: `2 keys ("a", "b")`. */
export const someOf = (names: readonly string[], noun: string): string =>
  `${counted(names.length, noun)} (${listed(names.map(quoted), 3)})`;

/** Of a key that comes twice the last text counts, as it does in the app. */
export function toCatalog(
  path: string,
  entries: Iterable<MessageEntry>,
  warn: Warn,
  language: string | null = null,
): Catalog {
  const messages = new Map<string, string>();
  const repeated = new Set<string>();
  for (const [key, text] of entries) {
    if (text.length > LIMITS.lineLength)
      throw overLimit(path, `the text of ${quoted(key)}`, LIMITS.lineLength, "characters");
    if ((messages.get(key) ?? text) !== text) repeated.add(key);
    messages.set(key, text);
  }
  if (repeated.size > 0) warn(`${path}: the last text counts for ${someOf([...repeated], "repeated key")}.`);
  return { language, messages };
}

const CONTROLS: Record<string, string> = { n: "\n", t: "\t", r: "\r" };

/** What follows a backslash in Android's and Apple's strings. */
export const unescaped = (escaped: string): string =>
  escaped.length > 1 ? String.fromCharCode(Number.parseInt(escaped.slice(1), 16)) : (CONTROLS[escaped] ?? escaped);
