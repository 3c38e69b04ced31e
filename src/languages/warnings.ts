import type { LanguageResult, LanguagesRecord } from "../record/languages.js";
import { listed } from "../units.js";
import { MIN_PAIRS } from "./alignment.js";

/** What a reader should know before trusting a ranking. */
export function rankingWarnings(
  { corpus, settings, languages, against }: Pick<LanguagesRecord, "corpus" | "settings" | "languages" | "against">,
  maxTokens: number,
): string[] {
  const { by, within, components } = settings;
  const parallel = corpus.design !== "monolingual";
  const naming = (message: string, ids: string[]) => (ids.length === 0 ? [] : [`${message}: ${listed(ids)}.`]);
  const where = (message: string, applies: (language: LanguageResult) => boolean) =>
    naming(
      message,
      languages.flatMap((language) => (applies(language) ? [language.id] : [])),
    );
  const counting = (message: string, field: "dropped" | "identical" | "truncated") =>
    naming(
      message,
      languages.flatMap((language) => (language[field] > 0 ? [`${language.id} (${language[field]})`] : [])),
    );
  const reach = (language: LanguageResult) => (language[by]?.high ?? 0) - (language[by]?.value ?? 0);

  return [
    ...(corpus.design === "unpaired" && languages.length > 1 ? [UNPAIRED] : []),
    ...where(
      `Too few pairs for an interval or a rank (${by} needs ${MIN_PAIRS})`,
      (language) => parallel && language.rank === null,
    ),
    ...where(
      `Too few different texts for double variance (it needs ${components + 1})`,
      (language) => !parallel && language.geometry === null,
    ),
    ...where(
      `The pairs ran out before the interval was within ${within}`,
      (language) => within !== null && language.rank !== null && reach(language) > within,
    ),
    ...counting(parallel ? "Pairs with an empty side were dropped" : "Empty lines were dropped", "dropped"),
    ...counting("Pairs with identical sides count in similarity, but not in alignment", "identical"),
    ...counting(`Texts were cut to ${maxTokens} tokens`, "truncated"),
    ...naming(`${against?.name} has no figure for`, against?.unmatched ?? []),
  ];
}

const UNPAIRED =
  "The comparison is unpaired: each language has different baseline sentences, so their topic and length are mixed up with the language.";
