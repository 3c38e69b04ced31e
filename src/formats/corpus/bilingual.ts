import { basename } from "node:path";
import { findLanguages } from "../../catalog/find.js";
import { readUnits } from "../bilingual/read.js";
import type { TranslationUnit, Variant } from "../bilingual/unit.js";
import { badInput } from "../input.js";
import { withoutMarkup } from "../translations/markup.js";
import { DEFAULT_BASELINE } from "./aligned.js";
import type { Corpus, CorpusOptions } from "./corpus.js";
import { BitextCollector } from "./paired.js";

/** TMX and XLIFF files. Each unit pairs its baseline, or else its source, with each of its other languages. */
export async function bilingualCorpus(name: string, paths: readonly string[], options: CorpusOptions): Promise<Corpus> {
  const bitexts = new BitextCollector();
  for (const path of paths) {
    for (const unit of await readUnits(path)) {
      const variants = [unit.source, ...unit.targets];
      if (variants.some(({ language }) => !language)) {
        throw badInput(`${path}, line ${unit.line}`, "the file does not name its source and target language.");
      }
      const id = `${paths.length > 1 ? `${basename(path)}:` : ""}${unit.id ?? unit.line}`;
      const first = baselineOf(unit, options.baseline ?? DEFAULT_BASELINE);
      for (const other of variants) {
        if (other.language !== first.language)
          bitexts.add(
            [first.language!, other.language!],
            withoutMarkup(first.text).text,
            withoutMarkup(other.text).text,
            id,
          );
      }
    }
  }
  return bitexts.corpus(name, options);
}

function baselineOf({ source, targets }: TranslationUnit, query: string): Variant {
  const variants = [source, ...targets];
  const labels = variants.map(({ language }) => language!);
  const found = findLanguages(query, labels);
  return variants.find(({ language }) => found.includes(language!)) ?? source;
}
