import { parseLabel } from "./label.js";

export interface PluralForms {
  /** CLDR's categories for the language. */
  all: ReadonlySet<string>;
  /** Those that everyday counts select. Others are for fractions or millions. */
  needed: ReadonlySet<string>;
}

const COUNTS = Array.from({ length: 200 }, (_, count) => count);
const known = new Map<string, PluralForms | null>();

/** The plural forms of a label's language. Null where CLDR has no rules for it. */
export function pluralForms(label: string | null, type: Intl.PluralRuleType = "cardinal"): PluralForms | null {
  const code = label && parseLabel(label)?.target.code;
  if (!code) return null;
  const key = `${code} ${type}`;
  if (!known.has(key)) {
    const rules = Intl.PluralRules.supportedLocalesOf(code).length > 0 ? new Intl.PluralRules(code, { type }) : null;
    known.set(
      key,
      rules && {
        all: new Set(rules.resolvedOptions().pluralCategories),
        needed: new Set(COUNTS.map((count) => rules.select(count))),
      },
    );
  }
  return known.get(key)!;
}
