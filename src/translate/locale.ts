import { shortCode, usualCode } from "../catalog/codes.js";
import { describeLanguage } from "../catalog/describe.js";
import { parseLabel, scriptOf } from "../catalog/label.js";
import { LingrankError } from "../errors.js";
import { quoted } from "../formats/input.js";

export interface Locale {
  /** As the user spells it. */
  id: string;
  /** In English. */
  name: string;
  /** BCP 47's subtag, such as `de` for `deu`. */
  language: string;
  /** Null for the language's usual one. */
  script: string | null;
  region: string | null;
}

export function localeOf(id: string, option: string): Locale {
  const label = parseLabel(id);
  if (!label || label.source) {
    const advice = "Give a code or an English name, such as de, pt-BR or Thai.";
    throw new LingrankError("bad-option", `${option}: ${quoted(id)} is not a language that lingrank knows. ${advice}`);
  }
  const { code, region } = label.target;
  const script = scriptOf(label.target);
  const isUsual = script === scriptOf({ ...label.target, script: null, region: null });
  // Locale files say nb and fil, and would not be found under the codes that data sets use.
  const language = shortCode(["nob", "fil", "prs"].includes(code) ? code : usualCode(code));
  return { id, name: describeLanguage(id).name, language, script: isUsual ? null : script, region };
}

export const localeTag = (...subtags: (string | null)[]): string => subtags.filter(Boolean).join("-");

/**
 * A service's code for a locale: that of its region or script in `codes`, else of its language. An unusual script is
 * passed on, so that the service refuses it and does not write another.
 */
export function codeIn(codes: Record<string, string>, { language, script, region }: Locale): string {
  const written = localeTag(language, script);
  return codes[localeTag(written, region)] ?? codes[written] ?? written;
}
