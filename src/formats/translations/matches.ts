// What the files that fit a pattern are to each other.

import { extname } from "node:path";
import { findLanguages } from "../../catalog/find.js";
import { LingrankError } from "../../errors.js";
import { badInput } from "../input.js";
import { expandPattern, isPattern, type PathMatch } from "./pattern.js";

const SOURCE_NAME = /^(sources?|src)$/i;

export function solutionOf({ solution, path }: PathMatch, input: string): string {
  if (solution !== undefined) return solution;
  throw new LingrankError(
    "bad-option",
    `The pattern ${input} needs a {solution}, as in {solution}/{language}${extname(path)}.`,
  );
}

export const noLanguage = (path: string) =>
  badInput(path, "its language is not known. Give it with --language, or put {language} in a pattern.");

/** The sources are what `--source` names, else the files of a solution or language called "source". */
export async function findSources(matches: readonly PathMatch[], source: string | undefined): Promise<PathMatch[]> {
  if (source !== undefined) return isPattern(source) ? expandPattern(source) : [{ path: source }];
  return matches
    .filter(({ solution = "", language = "" }) => SOURCE_NAME.test(solution) || SOURCE_NAME.test(language))
    .map((match) => (SOURCE_NAME.test(match.language ?? "") ? { ...match, language: undefined } : match));
}

export function sourceFor(
  { path, language, document }: PathMatch,
  sources: readonly PathMatch[],
): PathMatch | undefined {
  // The * of en.* stands for a format.
  const own = sources.filter((source) => [undefined, document, extname(path).slice(1)].includes(source.document));
  // A lone source/en.txt serves every language.
  return (
    own.find((source) => source.language === language) ??
    own.find(
      (source) =>
        source.language === undefined || (own.length === 1 && findLanguages("en", [source.language]).length > 0),
    )
  );
}
