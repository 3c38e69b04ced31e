export type Labelled<Language> = Language & { label: string };

const SOURCE = /^.+ → /;
const DETAIL = / \([^()]*\)/g;
const FEWEST_TO_IMPLY_SOURCE = 4;

/**
 * Gives each language the shortest `label` that tells it from the others. Among many pairs out of English,
 * "English → Thai (Thailand)" is "Thai"; languages that share a name get their ids.
 */
export function labelled<Language extends { id: string; name: string }>(
  languages: readonly Language[],
): Labelled<Language>[] {
  const implied = usualSource(languages.map(({ name }) => name));
  const choices = languages.map(({ id, name }) => {
    const full = name.startsWith(implied) ? name.slice(implied.length) : name;
    return [full.replace(DETAIL, ""), full, `${full} (${id})`];
  });
  return languages.map((language, index) => {
    const isDistinct = (label: string, level: number) =>
      choices.every((other, at) => at === index || other[level] !== label);
    return { ...language, label: choices[index]!.find(isDistinct) ?? language.id };
  });
}

/** The start, such as "English → ", that most of the names share, or nothing. */
function usualSource(names: readonly string[]): string {
  const sources = names.map((name) => SOURCE.exec(name)?.[0] ?? "");
  const needed = Math.max(FEWEST_TO_IMPLY_SOURCE, 0.75 * names.length);
  return sources.find((source) => sources.filter((other) => other === source).length >= needed) ?? "";
}
