import { findLanguages, namedLanguages, requireLanguages } from "../../catalog/find.js";
import { splitPair } from "../../catalog/label.js";
import { LingrankError } from "../../errors.js";
import { alignedLength } from "../text/lines.js";
import { type Corpus, type CorpusOptions, type CorpusText, onlyBaseline } from "./corpus.js";

export const DEFAULT_BASELINE = "en";

/** The one id that `query` names. */
function requireOne(query: string, ids: readonly string[], corpus: string): string {
  const [id, ...others] = requireLanguages(query, ids, corpus);
  if (others.length === 0) return id!;
  throw new LingrankError(
    "bad-option",
    `In ${corpus}, "${query}" could be ${[id, ...others].join(" or ")}. Name one of them.`,
  );
}

/** The two ids that a query such as `fr-it` names. Null for a query that names one language. */
function pairOf(query: string, ids: readonly string[], corpus: string): [string, string] | null {
  const sides = ids.includes(query) ? null : splitPair(query);
  return sides && [requireOne(sides[0], ids, corpus), requireOne(sides[1], ids, corpus)];
}

/** A corpus with the same sentences in every language, so that any two of them make a pair. */
export function alignedCorpus(
  name: string,
  files: Map<string, () => Promise<CorpusText>>,
  options: CorpusOptions,
): Corpus {
  const ids = [...files.keys()];
  const queries = namedLanguages(options.languages);
  const pairs = queries?.map((query) => pairOf(query, ids, name)) ?? [];
  const singles = queries?.filter((_, index) => !pairs[index]).flatMap((query) => requireLanguages(query, ids, name));
  const chosen = new Map<string, [string, string]>();
  if (singles?.length !== 0) {
    const baseline = findBaseline(ids, name, options);
    for (const id of ids) if (id !== baseline && (singles?.includes(id) ?? true)) chosen.set(id, [baseline, id]);
  }
  for (const pair of pairs) if (pair) chosen.set(pair.join("-"), pair);
  if (chosen.size === 0) throw onlyBaseline(name);

  const baselines = new Map<string, Promise<CorpusText>>();
  const languages = Array.from(chosen, ([id, [baseline, other]]) => ({
    id,
    baseline,
    async pairs() {
      if (!baselines.has(baseline)) baselines.set(baseline, files.get(baseline)!());
      const first = await baselines.get(baseline)!;
      const second = await files.get(other)!();
      const length = alignedLength(first, second);
      // Languages that get the very same array share the work on it.
      const shared = length === first.lines.length ? first.lines : first.lines.slice(0, length);
      return { baseline: shared, translation: second.lines.slice(0, length), ids: second.ids };
    },
  }));
  return { name, aligned: new Set(languages.map(({ baseline }) => baseline)).size === 1, languages };
}

function findBaseline(ids: readonly string[], corpus: string, { baseline }: CorpusOptions): string {
  if (baseline === undefined && findLanguages(DEFAULT_BASELINE, ids).length === 0) {
    throw new LingrankError(
      "bad-option",
      `${corpus} has no English to compare with. Choose one of ${ids.join(", ")} with --baseline.`,
    );
  }
  return requireOne(baseline ?? DEFAULT_BASELINE, ids, corpus);
}
