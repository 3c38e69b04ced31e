import { RESOURCE_LEVELS } from "../../record/common.js";
import type { GatedLanguage, LanguageGroup, Outcome, TranslationsSummary } from "../../record/translations.js";
import { mean, median } from "../../stats/descriptive.js";

export function summariseGate(languages: readonly GatedLanguage[]): TranslationsSummary {
  const levels: (string | null)[] = [...RESOURCE_LEVELS, null];
  const level = ({ name }: LanguageGroup) => levels.indexOf(name);
  return {
    outcomes: byOutcome(languages, (members) => members.length),
    medianSolutions: byOutcome(languages, (members) =>
      members.length > 0 ? median(members.map(({ solutions }) => solutions.length)) : null,
    ),
    byResource: groupLanguages(languages, "resource").sort((a, b) => level(a) - level(b)),
    byFamily: groupLanguages(languages, "family"),
    byScript: groupLanguages(languages, "script"),
    shortfalls: languages.flatMap(({ id, pairs, qualifiedBy }) =>
      Object.entries(pairs)
        .filter(([, { verdict }]) => !["agrees", "not-run", "uncalibrated"].includes(verdict))
        .map(([pair, { verdict }]) => ({ pair, language: id, verdict, qualifies: qualifiedBy !== null })),
    ),
  };
}

function byOutcome<Value>(
  languages: readonly GatedLanguage[],
  measure: (members: GatedLanguage[]) => Value,
): Record<Outcome, Value> {
  const of = (wanted: Outcome) => measure(languages.filter(({ outcome }) => outcome === wanted));
  return { both: of("both"), one: of("one"), neither: of("neither") };
}

/** Largest group first, and the unknown last. */
function groupLanguages(languages: readonly GatedLanguage[], key: "resource" | "family" | "script"): LanguageGroup[] {
  const names = [...new Set(languages.map((language) => language[key]))].sort();
  return names
    .map((name) => {
      const members = languages.filter((language) => language[key] === name);
      return {
        name,
        languages: members.length,
        outcomes: byOutcome(members, ({ length }) => length),
        agreement: agreementByPair(members),
      };
    })
    .sort((a, b) => Number(a.name === null) - Number(b.name === null) || b.languages - a.languages);
}

function agreementByPair(members: readonly GatedLanguage[]): LanguageGroup["agreement"] {
  return Object.fromEntries(
    Object.keys(members[0]!.pairs).flatMap((pair) => {
      const values = members.flatMap(({ pairs }) => pairs[pair]?.agreement?.value ?? []);
      return values.length > 0 ? [[pair, { mean: mean(values), median: median(values) }]] : [];
    }),
  );
}
