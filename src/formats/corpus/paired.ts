import { isDeepStrictEqual } from "node:util";
import { findLanguages, namedLanguages, requireLanguages } from "../../catalog/find.js";
import { badInput } from "../input.js";
import { DEFAULT_BASELINE } from "./aligned.js";
import { type Corpus, type CorpusLanguage, type CorpusOptions, onlyBaseline, type RowId } from "./corpus.js";

/** Two languages with sentences of their own. */
export interface Bitext {
  sides: [string, string];
  /** Left out of the whole corpus unless its side is the baseline or it is asked for by name. */
  onRequest?: boolean;
  read(): Promise<[string[], string[], ids?: RowId[]]>;
}

/** Turns each bitext so that the baseline comes first. Where English is only the default, other pairs stay as they are. */
export function pairedCorpus(name: string, bitexts: readonly Bitext[], options: CorpusOptions): Corpus {
  const query = options.baseline ?? DEFAULT_BASELINE;
  const candidates = bitexts.flatMap((bitext) => {
    const [baseline] = findLanguages(query, bitext.sides);
    if (baseline === undefined && options.baseline !== undefined) return [];
    const turned = baseline !== undefined && baseline !== bitext.sides[0];
    const [first, second] = turned ? [bitext.sides[1], bitext.sides[0]] : bitext.sides;
    return [{ bitext, turned, first, second, plain: baseline !== undefined }];
  });
  if (candidates.length === 0) requireLanguages(query, [...new Set(bitexts.flatMap(({ sides }) => sides))], name);

  const entries = candidates.map(({ bitext, turned, first, second, plain }) => {
    const shared = candidates.some((other) => other.bitext !== bitext && other.plain && other.second === second);
    const language: CorpusLanguage = {
      id: plain && !shared ? second : `${first}-${second}`,
      baseline: first,
      async pairs() {
        const [a, b, ids] = await bitext.read();
        return turned ? { baseline: b, translation: a, ids } : { baseline: a, translation: b, ids };
      },
    };
    return {
      language,
      names: [language.id, `${first}-${second}`, `${second}-${first}`],
      usual: plain || !bitext.onRequest,
    };
  });

  const queries = namedLanguages(options.languages);
  const ids = entries.map(({ language }) => language.id);
  const allNames = entries.flatMap(({ names }) => names);
  const wanted = new Set(
    queries?.flatMap((asked) => {
      if (findLanguages(asked, [query]).length > 0) return [];
      const matches = [findLanguages(asked, ids), findLanguages(asked, allNames)];
      return matches.find(({ length }) => length > 0) ?? requireLanguages(asked, ids, name);
    }),
  );
  const chosen = entries.filter(({ names, usual }) => (queries ? names.some((id) => wanted.has(id)) : usual));
  if (chosen.length === 0) throw onlyBaseline(name);
  return { name, aligned: false, languages: chosen.map(({ language }) => language) };
}

/** Gathers sentence pairs in any order into bitexts. */
export class BitextCollector {
  private readonly bitexts = new Map<string, { sides: [string, string]; texts: [string[], string[], RowId[]] }>();

  get isEmpty(): boolean {
    return this.bitexts.size === 0;
  }

  add(sides: [string, string], first: string, second: string, id: RowId): void {
    const key = sides.join("\n");
    if (!this.bitexts.has(key)) this.bitexts.set(key, { sides, texts: [[], [], []] });
    const { texts } = this.bitexts.get(key)!;
    texts[0].push(first);
    texts[1].push(second);
    texts[2].push(id);
  }

  /** With all sentences in memory, whether the languages share their baseline can simply be checked. */
  async corpus(name: string, options: CorpusOptions): Promise<Corpus> {
    if (this.isEmpty) throw badInput(name, "there are no sentences in two languages.");
    const bitexts = Array.from(this.bitexts.values(), ({ sides, texts }) => ({ sides, read: async () => texts }));
    const corpus = pairedCorpus(name, bitexts, options);
    const [first, ...others] = await Promise.all(corpus.languages.map(async ({ pairs }) => (await pairs()).baseline));
    return { ...corpus, aligned: others.every((texts) => isDeepStrictEqual(texts, first)) };
  }
}
