import { extname, resolve } from "node:path";
import { findLanguages } from "../../catalog/find.js";
import { LingrankError } from "../../errors.js";
import { BILINGUAL_FILE, readUnits } from "../bilingual/read.js";
import type { TranslationUnit, Variant } from "../bilingual/unit.js";
import { badInput, quotedList, requireFile, shortNames } from "../input.js";
import { TABLE_FILE } from "../table/read.js";
import { alignedLength, filledLength, readTextFile, type TextFile } from "../text/lines.js";
import type { TableBuilder } from "./builder.js";
import { inDocument } from "./language-builder.js";
import { withoutMarkup } from "./markup.js";
import { expandPattern, isPattern, type PathMatch } from "./pattern.js";
import { addTable } from "./tables.js";

const SOURCE_NAME = /^(sources?|src)$/i;

/** The XLIFF, TMX, table and text files that fit a pattern. */
export async function addTree(builder: TableBuilder, pattern: string): Promise<void> {
  const matches = await expandPattern(pattern);
  if (matches.length === 0) throw new LingrankError("not-found", `No file fits the pattern ${pattern}.`);
  await addMatches(builder, matches);
}

/** Files that hold a solution each, and give it their name. */
export async function addFiles(builder: TableBuilder, paths: readonly string[]): Promise<void> {
  const { source } = builder.options;
  // A shell's *.txt takes in the source too.
  const outputs = paths.filter((path) => source === undefined || resolve(path) !== resolve(source));
  for (const [index, path] of outputs.entries()) {
    await requireFile(path);
    if (outputs.findIndex((other) => resolve(other) === resolve(path)) < index)
      throw badInput(path, "it is given twice.");
  }
  const names = shortNames(outputs);
  await addMatches(
    builder,
    outputs.map((path, index) => ({ path, solution: names[index] })),
  );
}

async function addMatches(builder: TableBuilder, matches: readonly PathMatch[]): Promise<void> {
  const texts: PathMatch[] = [];
  for (const match of matches) {
    builder.options.signal?.throwIfAborted();
    if (BILINGUAL_FILE.test(match.path)) await addBilingual(builder, match);
    else if (TABLE_FILE.test(match.path)) await addTable(builder, match.path, match);
    else texts.push(match);
  }
  if (texts.length > 0) await addTextFiles(builder, texts);
}

function solutionOf({ solution, path }: PathMatch, input: string): string {
  if (solution !== undefined) return solution;
  throw new LingrankError(
    "bad-option",
    `The pattern ${input} needs a {solution}, as in {solution}/{language}${extname(path)}.`,
  );
}

const noLanguage = (path: string) =>
  badInput(path, "its language is not known. Give it with --language, or put {language} in a pattern.");

async function addBilingual(builder: TableBuilder, match: PathMatch): Promise<void> {
  const { path, document } = match;
  const solution = solutionOf(match, builder.input);
  const units = await readUnits(path);
  const wanted = targetFilter(units, match);
  for (const { id, document: inner, line, source, targets } of units) {
    for (const target of targets.filter(wanted)) {
      const language = match.language ?? target.language ?? builder.options.language;
      if (language === undefined) throw noLanguage(path);
      builder.add(language, {
        segment: id && inDocument(document, id),
        document: inner ? inDocument(document, inner) : document,
        sourceLanguage: source.language,
        solution,
        source: withoutMarkup(source.text),
        translation: withoutMarkup(target.text),
        scores: [],
        place: () => `${path}, line ${line}`,
      });
    }
  }
}

/** Of a file with several target languages, only the one in its path counts. */
function targetFilter(units: readonly TranslationUnit[], { language, path }: PathMatch): (target: Variant) => boolean {
  const languages = [...new Set(units.flatMap(({ targets }) => targets.map((target) => target.language ?? "")))];
  if (language === undefined || languages.length <= 1) return () => true;
  const found = findLanguages(language, languages);
  if (found.length === 1) return (target) => target.language === found[0];
  throw badInput(
    path,
    `its path says ${language}, which is not exactly one of its languages: ${quotedList(languages)}.`,
  );
}

/** The sources are what `--source` names, else the files of a solution or language called "source". */
async function findSources(matches: readonly PathMatch[], source: string | undefined): Promise<PathMatch[]> {
  if (source !== undefined) return isPattern(source) ? expandPattern(source) : [{ path: source }];
  return matches
    .filter(({ solution = "", language = "" }) => SOURCE_NAME.test(solution) || SOURCE_NAME.test(language))
    .map((match) => (SOURCE_NAME.test(match.language ?? "") ? { ...match, language: undefined } : match));
}

function sourceFor({ path, language, document }: PathMatch, sources: readonly PathMatch[]): string {
  const own = sources.filter((source) => source.document === undefined || source.document === document);
  // A lone source/en.txt serves every language.
  const found =
    own.find((source) => source.language === language) ??
    own.find(
      (source) =>
        source.language === undefined || (own.length === 1 && findLanguages("en", [source.language]).length > 0),
    );
  if (found) return found.path;
  throw badInput(path, "there is no source text for this file. Give the source file, or a pattern, with --source.");
}

async function addTextFiles(builder: TableBuilder, matches: readonly PathMatch[]): Promise<void> {
  const sources = await findSources(matches, builder.options.source);
  const sourcePaths = new Set(sources.map(({ path }) => resolve(path)));
  const read = new Map<string, TextFile>();
  for (const match of matches.filter(({ path }) => !sourcePaths.has(resolve(path)))) {
    builder.options.signal?.throwIfAborted();
    const solution = solutionOf(match, builder.input);
    const language = match.language ?? builder.options.language;
    if (language === undefined) throw noLanguage(match.path);
    const path = sourceFor(match, sources);
    const source = read.get(path) ?? (await readTextFile(path));
    read.set(path, source);
    const output = await readTextFile(match.path);
    if (filledLength(output.lines) === 0) {
      builder.warn(`${match.path} is empty and was left out.`);
      continue;
    }
    for (const [index, text] of source.lines.slice(0, alignedLength(source, output)).entries()) {
      const place = () => `${match.path}, line ${index + 1}`;
      const translation = output.lines[index]!;
      if (!text.trim() && translation.trim())
        throw badInput(place(), `this line is empty in ${path}. The files may be out of step.`);
      if (!text.trim()) continue;
      const segment = inDocument(match.document, String(index + 1));
      builder.add(language, {
        segment,
        document: match.document,
        solution,
        source: withoutMarkup(text),
        translation: withoutMarkup(translation),
        scores: [],
        place,
      });
    }
  }
}
