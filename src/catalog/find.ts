import { LingrankError } from "../errors.js";
import { listed } from "../present/format.js";
import { macrolanguage, usualCode } from "./codes.js";
import { type Label, parseLabel, scriptOf, type Tag } from "./label.js";

/** How far one tag is from another: 0 for the same, Infinity for no match. */
type Distance = (wanted: Tag, offered: Tag) => number;

/**
 * The ids that a user means by a code, name or pair. Only the closest count: `fr` finds `fra` and not `fra-CA`,
 * while `zh` finds both `zho-CN` and `zho-TW`. A single language finds the pairs into it, else those out of it.
 */
export function findLanguages(query: string, ids: readonly string[]): string[] {
  const wanted = parseLabel(query);
  const spelled = sameSpelling(query, ids);
  if (spelled.length > 0 || !wanted) return spelled;
  return closest(ids, (offered) => {
    const asSource = offered.source && !wanted.source ? 1000 + searchDistance(wanted.target, offered.source) : Infinity;
    return Math.min(labelDistance(wanted, offered, searchDistance), asSource);
  });
}

/**
 * The one id among `others` whose figure applies to `id`, going through macrolanguages if need be: `arb` to `ar`,
 * `nob` to `no`, `zho-CN` to `zh-Hans`. Null where there is none, or several are equally close.
 */
export function matchLanguage(id: string, others: readonly string[]): string | null {
  const wanted = parseLabel(id);
  const spelled = sameSpelling(id, others);
  const found =
    spelled.length > 0 || !wanted
      ? spelled
      : closest(others, (offered) =>
          wanted.source && offered.source
            ? labelDistance(wanted, offered, figureDistance)
            : labelDistance(againstEnglish(wanted), againstEnglish(offered), figureDistance),
        );
  return found.length === 1 ? found[0]! : null;
}

/** The ids that the queries find, in the order of `ids`. No queries, or `all`, keep every id. */
export function selectLanguages(
  queries: readonly string[] | undefined,
  ids: readonly string[],
  input: string,
): string[] {
  const found = new Set(namedLanguages(queries)?.flatMap((query) => requireLanguages(query, ids, input)) ?? ids);
  return ids.filter((id) => found.has(id));
}

/** Undefined where all are meant. */
export const namedLanguages = (queries: readonly string[] | undefined) =>
  String(queries) === "all" ? undefined : queries;

/** As `findLanguages`, but finding nothing is an error that says what `input` does hold. */
export function requireLanguages(query: string, ids: readonly string[], input: string): string[] {
  const found = findLanguages(query, ids);
  if (found.length > 0) return found;
  throw new LingrankError("bad-option", `${input} has no language "${query}". It has ${listed(ids, 30)}.`);
}

function sameSpelling(query: string, ids: readonly string[]): string[] {
  if (ids.includes(query)) return [query];
  const fold = (label: string) => label.trim().toLowerCase().replaceAll("_", "-");
  const folded = fold(query);
  return ids.filter((id) => fold(id) === folded);
}

function closest(ids: readonly string[], distanceTo: (offered: Label) => number): string[] {
  const distances = ids.map(parseLabel).map((label) => (label ? distanceTo(label) : Infinity));
  const least = distances.reduce((a, b) => Math.min(a, b), Infinity);
  return least === Infinity ? [] : ids.filter((_, index) => distances[index] === least);
}

function labelDistance(wanted: Label, offered: Label, distance: Distance): number {
  const target = distance(wanted.target, offered.target);
  if (wanted.source && offered.source) return target + distance(wanted.source, offered.source);
  return wanted.source ? Infinity : target;
}

/** A figure for `de-en` or `en-de` is a figure for German. */
function againstEnglish(label: Label): Label {
  if (label.source && label.target.code === "eng") return { source: null, target: label.source };
  return label.source?.code === "eng" ? { source: null, target: label.target } : label;
}

function languageDistance(wanted: string, offered: string): number {
  if (wanted === offered) return 0;
  const usual = usualCode(wanted);
  // Dari passes for Persian only where Iranian Persian is not on offer.
  if (usual === usualCode(offered)) return ([wanted, offered].includes(usual) ? 20 : 40) + (offered === "prs" ? 10 : 0);
  return macrolanguage(offered) === wanted ? 60 : Infinity;
}

function detailDistance(wanted: Tag, offered: Tag): number {
  const sameVariant = wanted.variant?.toLowerCase() === offered.variant?.toLowerCase();
  const region = wanted.region === offered.region ? 0 : offered.region ? 2 : 1;
  return region + (sameVariant ? 0 : 4);
}

/** Korean is tagged both ways. */
const writing = (tag: Tag) => scriptOf(tag)?.replace("Hang", "Kore");

function searchDistance(wanted: Tag, offered: Tag): number {
  if (wanted.variant && wanted.variant.toLowerCase() !== offered.variant?.toLowerCase()) return Infinity;
  if (wanted.region && offered.region && wanted.region !== offered.region) return Infinity;
  const language = languageDistance(wanted.code, offered.code);
  if (wanted.script || wanted.region) {
    return writing(wanted) === writing(offered) ? language + detailDistance(wanted, offered) : Infinity;
  }
  // To a bare language, `zh-CN` and `zh-Hant` are equally close.
  return language + detailDistance(wanted, { ...offered, region: offered.region ?? offered.script });
}

function figureDistance(wanted: Tag, offered: Tag): number {
  const language = macrolanguage(wanted.code) === offered.code ? 60 : Infinity;
  const distance = Math.min(language, languageDistance(wanted.code, offered.code));
  if (writing(wanted) === writing(offered)) return distance + detailDistance(wanted, offered);
  // A figure for "sr" covers both of Serbian's scripts; one for "ku" does not cover Sorani.
  return distance < 60 && !offered.script && !offered.region ? distance + 100 : Infinity;
}
