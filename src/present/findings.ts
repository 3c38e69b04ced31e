// The sentences that answer a `translations` run, for every view.

import { type GatedLanguage, type HeadToHead, PEOPLE, type TranslationsRecord } from "../record/translations.js";
import { groupBy } from "../stats/descriptive.js";
import { counted, decimal, whole } from "./format.js";
import { leadersOf } from "./translations.js";

/** Text with users' names marked, so that a page can set them apart. */
export type Phrase = (string | { name: string })[];

const phrase = (texts: TemplateStringsArray, ...parts: (Phrase | string)[]): Phrase =>
  texts.flatMap((text, index) => [text, parts[index] ?? []].flat());

const named = (name: string): Phrase => [{ name }];

/** "a, b and c", or "a, b and 5 more". */
function list(items: readonly Phrase[], most = 3): Phrase {
  const shown = items.length > most ? [...items.slice(0, most - 1), [`${items.length - most + 1} more`]] : items;
  return shown.flatMap((item, index) => [index === 0 ? "" : index < shown.length - 1 ? ", " : " and ", ...item]);
}

const names = (some: readonly string[], most?: number) => list(some.map(named), most);

export const phraseText = (parts: Phrase): string =>
  parts.map((part) => (typeof part === "string" ? part : part.name)).join("");

type Language = GatedLanguage & { label: string };

/** The answer for one language, without its full stop. */
export function answer(language: Language): Phrase {
  const { label, ranking, rankedBy, solutions } = language;
  if (ranking === null) {
    const [first] = solutions.toSorted((a, b) => b.beats.length - a.beats.length);
    return first?.beats.length
      ? phrase`Both metrics find ${named(first.solution)} better than ${names(first.beats)} in ${label}`
      : phrase`The metrics cannot tell which solution is best in ${label}`;
  }
  const leaders = leadersOf(language);
  const where = rankedBy?.kind === "human" ? `${label}, by people's ratings` : label;
  const all = ranking.map(({ solution }) => solution);
  if (all.length === 1) return phrase`${names(all)} is the only solution ranked in ${label}`;
  if (leaders.length === all.length || leaders.length === 0) {
    return all.length === 2
      ? phrase`Neither ${named(all[0]!)} nor ${named(all[1]!)} is clearly better in ${where}`
      : phrase`No solution is clearly better than another in ${where}`;
  }
  if (leaders.length > 1) return phrase`${names(leaders)} share the lead in ${where}`;
  const rivals = all.filter((name) => name !== leaders[0]);
  return rivals.length === 1
    ? phrase`${names(leaders)} is better than ${names(rivals)} in ${where}`
    : phrase`${names(leaders)} is best in ${where}`;
}

export function segmentsWon({ solution, rival, won, lost, undecided }: HeadToHead): Phrase {
  const rest =
    undecided > 0 ? `; ${whole(undecided)} ${undecided > 1 ? "are" : "is"} equal or split between the metrics` : "";
  return phrase`Against ${named(rival)}, ${named(solution)} wins ${counted(won, "segment")} and loses ${whole(lost)}${rest}.`;
}

/** The solutions that nobody beats and whose lead a witness contests, those with the most contested wins first. */
export function disputedLeads(languages: readonly Language[]) {
  const found = languages.flatMap(({ label, solutions }) => {
    const beaten = new Set(solutions.flatMap(({ beats }) => beats));
    return solutions
      .filter(({ solution }) => !beaten.has(solution))
      .flatMap(({ solution, disputed }) => disputed.map(({ solution: rival, by }) => ({ solution, rival, by, label })));
  });
  const commonest = (some: typeof found, key: keyof (typeof found)[number]) =>
    [...groupBy(some, (one) => one[key])].sort((a, b) => b[1].length - a[1].length);
  const keys = (some: typeof found, key: "rival" | "by" | "label") => commonest(some, key).map(([name]) => name);
  return commonest(found, "solution")
    .map(([solution, own]) => ({
      solution,
      places: keys(own, "label"),
      rivals: keys(own, "rival"),
      witnesses: keys(own, "by"),
    }))
    .sort((a, b) => b.places.length - a.places.length);
}

const MOST_DISPUTES = 3;

export function disputes(languages: readonly Language[], { overall }: TranslationsRecord): Phrase[] {
  const isTop = ({ solution }: { solution: string }) => Number(solution === overall[0]?.solution);
  const leads = disputedLeads(languages).sort((a, b) => isTop(b) - isTop(a));
  const sentences = leads.slice(0, MOST_DISPUTES).map(({ solution, places, rivals, witnesses }) => {
    const where = places.length > 2 ? counted(places.length, "language") : places.join(" and ");
    const who = list(witnesses.map((by) => (by === PEOPLE ? ["people"] : named(by))));
    const finds = witnesses.length > 1 || witnesses[0] === PEOPLE ? "find" : "finds";
    return phrase`${named(solution)}'s lead is disputed in ${where}: it scores higher than ${names(rivals)}, but ${who} ${finds} the opposite.`;
  });
  const others = leads.slice(MOST_DISPUTES).map(({ solution }) => solution);
  return others.length > 0 ? [...sentences, phrase`There are disputes about ${names(others, 4)} too.`] : sentences;
}

/** What people add to a ranking, and what it would take for them to settle the lead. */
export function peoplesFindings(language: Language): Phrase[] {
  const { human, label, ranking, rankedBy, review } = language;
  if (!human?.contenders.length || human.segments === 0) return [];
  const { contenders, needed, segments } = human;
  if (contenders.length === 1) {
    const narrows = ranking !== null && rankedBy?.kind !== "human" && leadersOf(language).length > 1;
    return narrows ? [phrase`Among the leaders in ${label}, people find ${names(contenders)} best.`] : [];
  }
  const open = phrase`On ${counted(segments, "rated segment")} in ${label}, people cannot tell ${names(contenders, 4)} apart.`;
  if (!needed)
    return [
      review ? phrase`${open} After a further round there will be enough to say how many more ratings it takes.` : open,
    ];
  const left = language.segments - segments;
  const lack =
    needed.segments > left ? ` The input has ${left > 0 && review ? `only ${whole(left)}` : "no"} more.` : "";
  const gap = decimal(needed.gap, needed.gap < 1 ? 2 : 1);
  if (needed.ratings === 0)
    return [
      phrase`${open} The gap is under ${gap} points, which is too little against the ratings' scatter for a further round.`,
    ];
  return [
    phrase`${open} About ${counted(needed.ratings, "more rating")}, on ${counted(needed.segments, "segment")}, would settle the lead, unless the gap is under ${gap} points.${lack}`,
  ];
}
