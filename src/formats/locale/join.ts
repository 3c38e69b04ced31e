import { pluralForms } from "../../catalog/plurals.js";
import type { TranslationUnit } from "../bilingual/unit.js";
import { badInput } from "../input.js";
import { type Catalog, someOf, type Warn } from "./catalog.js";

const FORMS = ["zero", "one", "two", "few", "many", "other"];
const PLURAL_KEY = new RegExp(`^(.+)([._[])(${FORMS.join("|")})(\\]?)$`, "s");

function pluralKey(key: string) {
  const [, base, open, form, close] = PLURAL_KEY.exec(key) ?? [];
  if (!base || !form) return null;
  const type = base.endsWith("_ordinal") ? ("ordinal" as const) : undefined;
  return { base, form, type, keyOf: (other: string) => `${base}${open}${other}${close}` };
}

/** The keys that may hold the source of a key which the original lacks, since languages differ in their plural forms. */
function relatives(key: string, { messages }: Catalog): string[] {
  const plural = pluralKey(key);
  if (plural) return [plural.keyOf("other"), plural.base];
  // i18next numbered the forms until version 21. Of Arabic's six the second is the singular, else the first of several.
  const [, base, number] = /^(.+)_(\d)$/s.exec(key) ?? [];
  if (base && messages.has(`${base}_0`)) {
    const isSingular = messages.has(`${base}_1`) && number === (messages.has(`${base}_5`) ? "1" : "0");
    return isSingular ? [base] : [`${base}_plural`, base];
  }
  return [`${key}[other]`, `${key}.other`, `${key}_other`];
}

/** A unit for each of the original's messages that `language` needs, and for each further plural form that it has. */
export function joinCatalogs(path: string, original: Catalog, own: Catalog, warn: Warn): TranslationUnit[] {
  const { language } = own;
  const texts = new Map<string, string>();
  const further = new Map<string, string[]>();
  const [strays, idle]: [string[], string[]] = [[], []];
  for (const [key, text] of own.messages) {
    const plural = pluralKey(key);
    const source = [key, ...relatives(key, own)].find((other) => original.messages.has(other));
    const isPlural =
      plural && (source !== key || (plural.form === "one" && original.messages.has(plural.keyOf("other"))));
    // Apps take a form for zero in any language.
    const isIdle =
      isPlural && plural.form !== "zero" && pluralForms(language, plural.type)?.all.has(plural.form) === false;
    if (source === undefined || isIdle) {
      if (text.trim()) (source === undefined ? strays : idle).push(key);
    } else if (source === key || (plural ? plural.form === "other" : !/_\d$/.test(key))) {
      if (source === key || !texts.has(source)) texts.set(source, text);
    } else {
      texts.set(key, text);
      further.set(source, [...(further.get(source) ?? []), key]);
    }
  }
  if (strays.length > 0 && texts.size === 0)
    throw badInput(
      path,
      `none of its ${someOf(strays, "key")} is in the source file. Give the file that it translates.`,
    );
  if (strays.length > 0) warn(`${path}: left out for having no source: ${someOf(strays, "key")}.`);
  if (idle.length > 0) warn(`${path}: left out, since ${language} never shows them: ${someOf(idle, "plural form")}.`);

  function isNeeded(key: string): boolean {
    if (further.has(`${key}_plural`) || (further.has(key) && key.endsWith("_plural"))) return false;
    const plural = pluralKey(key);
    if (!plural || !original.messages.has(plural.keyOf("other"))) return true;
    if (plural.form === "other" && !FORMS.some((form) => texts.has(plural.keyOf(form)))) return true;
    return pluralForms(language, plural.type)?.needed.has(plural.form) ?? plural.form === "other";
  }
  return [...original.messages].flatMap(([key, text]) => {
    if (!text.trim()) return [];
    return [...(texts.has(key) || isNeeded(key) ? [key] : []), ...(further.get(key) ?? [])].map((id) => ({
      id,
      source: { text, language: original.language },
      targets: [{ text: texts.get(id) ?? "", language }],
    }));
  });
}
