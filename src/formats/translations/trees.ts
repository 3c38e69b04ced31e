import { resolve } from "node:path";
import { LingrankError } from "../../errors.js";
import { badInput, requireFile, shortNames } from "../input.js";
import { TABLE_FILE } from "../table/read.js";
import { alignedLength, filledLength, readTextFile, type TextFile } from "../text/lines.js";
import type { TableBuilder } from "./builder.js";
import { inDocument } from "./language-builder.js";
import { LocalisedFiles } from "./localised.js";
import { withoutMarkup } from "./markup.js";
import { findSources, noLanguage, solutionOf, sourceFor } from "./matches.js";
import { expandPattern, type PathMatch } from "./pattern.js";
import { addTable } from "./tables.js";

/** The XLIFF, TMX, locale, table and text files that fit a pattern. */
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
  const sources = await findSources(matches, builder.options.source);
  const sourcePaths = new Set(sources.map(({ path }) => resolve(path)));
  const localised = new LocalisedFiles(builder, matches, sources);
  const texts: PathMatch[] = [];
  for (const match of matches) {
    builder.options.signal?.throwIfAborted();
    if (sourcePaths.has(resolve(match.path)) || (await localised.add(match))) continue;
    if (TABLE_FILE.test(match.path)) await addTable(builder, match.path, match);
    else texts.push(match);
  }
  await addTextFiles(builder, texts, sources);
}

async function addTextFiles(
  builder: TableBuilder,
  matches: readonly PathMatch[],
  sources: readonly PathMatch[],
): Promise<void> {
  const read = new Map<string, TextFile>();
  for (const match of matches) {
    builder.options.signal?.throwIfAborted();
    const output = await readTextFile(match.path);
    const solution = solutionOf(match, builder.input);
    const language = match.language ?? builder.options.language;
    if (language === undefined) throw noLanguage(match.path);
    const path = sourceFor(match, sources)?.path;
    if (path === undefined)
      throw badInput(
        match.path,
        "there is no source text for this file. Give the source file, or a pattern, with --source.",
      );
    const source = read.get(path) ?? (await readTextFile(path));
    read.set(path, source);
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
