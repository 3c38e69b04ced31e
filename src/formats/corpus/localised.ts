// XLIFF, TMX and locale files as a corpus.

import { basename, extname } from "node:path";
import { findLanguages } from "../../catalog/find.js";
import { groupBy } from "../../stats/descriptive.js";
import { placeOf } from "../bilingual/unit.js";
import { badInput } from "../input.js";
import type { Catalog } from "../locale/catalog.js";
import { localeInPath } from "../locale/paths.js";
import { type LocalisedFile, mayBeLocalised, readLocalised } from "../locale/read.js";
import { asOriginal, catalogOf, needsOriginal, noOriginal, ownLanguage, pairedUnits } from "../locale/units.js";
import { withoutMarkup } from "../translations/markup.js";
import { DEFAULT_BASELINE } from "./aligned.js";
import { type Corpus, type CorpusOptions, noticeTo, TextCollector } from "./corpus.js";
import { BitextCollector } from "./paired.js";
import type { Tree } from "./tree.js";

/** These formats hold settings too, so only a language in the path shows that a file is meant. */
const GENERAL_FORMAT = /\.(json|ya?ml|xml|properties)$/i;

export async function findLocalised(tree: Tree, options: CorpusOptions): Promise<LocalisedFile[]> {
  const bundles = groupBy(tree.paths.filter(mayBeLocalised), (path) => localeInPath(path).bundle);
  const files: LocalisedFile[] = [];
  for (const paths of bundles.values()) {
    if (paths.every((path) => GENERAL_FORMAT.test(path) && !localeInPath(path).language)) continue;
    for (const path of paths) {
      options.signal?.throwIfAborted();
      const file = await readLocalised(await tree.fetch(path), noticeTo(options));
      if (file && (file.units.length > 0 || file.catalogs.some(({ messages }) => messages.size > 0))) files.push(file);
    }
  }
  return files;
}

/** Among one bundle's files, the baseline's. A base file, which names no language, is taken to be in it. */
function originalAmong(files: readonly LocalisedFile[], query: string): [LocalisedFile, Catalog] | [] {
  const labels = files.map((file) => ownLanguage(file) ?? "");
  const found = findLanguages(query, labels);
  const label = [query, "", ...found.filter((own) => /US$/.test(own)), ...found].find((own) => labels.includes(own));
  if (label === undefined) return [];
  const file = files[labels.indexOf(label)]!;
  return [file, { ...asOriginal(file), language: label || query }];
}

/** Each unit pairs its baseline, or else its source, with each of its other languages. */
export async function localisedCorpus(
  name: string,
  files: readonly LocalisedFile[],
  options: CorpusOptions,
): Promise<Corpus> {
  const [query, warn, bitexts] = [options.baseline ?? DEFAULT_BASELINE, noticeTo(options), new BitextCollector()];
  const orphans: LocalisedFile[] = [];
  for (const bundle of groupBy(files, ({ path }) => localeInPath(path).bundle).values()) {
    const [base, original] = originalAmong(bundle.filter(needsOriginal), query);
    for (const file of bundle) {
      const own = catalogOf(file, query);
      const [isKeyed, language] = [!own && needsOriginal(file), ownLanguage(file) ?? undefined];
      if (isKeyed && file === base && files.length > 1) continue;
      if (isKeyed && (!original || file === base || !language)) {
        orphans.push(file);
        continue;
      }
      const units = pairedUnits(file, { original: isKeyed ? original : own, language, warn });
      // A template.
      if (!units.some(({ targets }) => targets.some(({ text }) => text))) continue;
      for (const unit of units) {
        const variants = [unit.source, ...unit.targets].map((variant, at) => {
          const label = variant.language ?? (at === 0 ? DEFAULT_BASELINE : language);
          if (label) return { label, text: withoutMarkup(variant.text).text };
          throw badInput(
            placeOf(file.path, unit),
            `its language is not known. Put it in the name: de${extname(file.path)}.`,
          );
        });
        const found = findLanguages(
          query,
          variants.map(({ label }) => label),
        );
        const first = variants.find(({ label }) => found.includes(label)) ?? variants[0]!;
        const id = `${files.length > 1 ? `${basename(file.path)}:` : ""}${unit.id ?? unit.line}`;
        for (const other of variants)
          if (other.label !== first.label) bitexts.add([first.label, other.label], first.text, other.text, id);
      }
    }
  }
  const advice = `Give a folder with each language's file, ${query} among them, or choose another --baseline.`;
  if (orphans[0] && bitexts.isEmpty) throw noOriginal(orphans[0], advice);
  for (const { path } of orphans) warn(`${path} was skipped: it names no language, or has no counterpart in ${query}.`);
  return bitexts.corpus(name, options);
}

/** Each language's own texts, without any sources. */
export function localisedTexts(files: readonly LocalisedFile[], options: CorpusOptions): TextCollector {
  const texts = new TextCollector();
  for (const file of files) {
    const { path, units, catalogs } = file;
    const fallback = ownLanguage(file) ?? (files.length === 1 ? basename(path, extname(path)) : null);
    if (!fallback) {
      noticeTo(options)(`${path} was skipped: it names no language.`);
      continue;
    }
    function add(language: string | null, text: string, id: string | number): void {
      if (text) texts.add(language ?? fallback!, withoutMarkup(text).text, id, path);
    }
    for (const { language, messages } of catalogs) for (const [key, text] of messages) add(language, text, key);
    for (const { id, line, targets } of units.length > 0 ? pairedUnits(file, { warn: noticeTo(options) }) : [])
      for (const { language, text } of targets) add(language, text, id ?? line!);
  }
  return texts;
}
