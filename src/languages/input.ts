import { findLanguages } from "../catalog/find.js";
import { LingrankError } from "../errors.js";
import { corpusName, type RowId, type SentencePairs } from "../formats/corpus/corpus.js";
import { openCorpus, openTexts } from "../formats/corpus/open.js";
import type { LanguagesRecord } from "../record/languages.js";
import { groupBy } from "../stats/descriptive.js";
import { SEED, shuffled } from "../stats/random.js";
import { contentHash, shortHash, textsHash } from "../store/content-hash.js";
import type { LanguageOptions } from "./options.js";
import { MAX_GEOMETRY_TEXTS } from "./scores/geometry.js";
import { identicalSides } from "./scores/group.js";

export const GROUP_SIZE = 100;
/** Groups keep their gaps while at least this share of each is left. */
const MIN_FILLED = 0.8;

/** Pairs that are scored together. A translation is "" where the language has a gap. */
interface Group extends SentencePairs {
  ids: RowId[];
  /** Each pair's place in the seeded order, which aligned languages share. */
  positions: number[];
}

const isBlank = (text: string): boolean => text.trim() === "";

/** Rows with text. `distinct` of them are the first with their baseline text; the others follow those. */
type Order = { rows: number[]; distinct: number };

const orders = new WeakMap<readonly string[], Order>();

/** The order depends on the baseline alone, so aligned languages share it. */
function orderOf(baseline: readonly string[]): Order {
  if (!orders.has(baseline)) {
    const filled = [...baseline.keys()].filter((row) => !isBlank(baseline[row]!));
    const alike = [...groupBy(filled, (row) => baseline[row]!.trim()).values()];
    const [firsts, others] = [alike.map(([row]) => row!), alike.flatMap((rows) => rows.slice(1))];
    orders.set(baseline, { rows: [...shuffled(firsts, SEED), ...shuffled(others, SEED)], distinct: firsts.length });
  }
  return orders.get(baseline)!;
}

/** Shuffles the pairs, leaves out repeats, takes a prefix of `limit` and cuts it into groups. */
export function cutGroups({ baseline, translation, ids }: SentencePairs, limit = Number.POSITIVE_INFINITY) {
  const { rows: order, distinct } = orderOf(baseline);
  const blank = translation.map(isBlank);
  const hasTranslation = (position: number) => !blank[order[position]!];
  const again = new Set(order.slice(distinct).map((row) => baseline[row]!.trim()));
  const seen = new Set<string>();
  function isNew(position: number): boolean {
    const row = order[position]!;
    if (again.size === 0 || blank[row] || !again.has(baseline[row]!.trim())) return true;
    return seen.size < seen.add(JSON.stringify([baseline[row]!.trim(), translation[row]!.trim()])).size;
  }
  const shared = [...order.keys()].filter(isNew);

  // A language with a few gaps keeps the groups of the others, and so shares their baseline's vectors.
  let cuts = cut(shared.slice(0, limit));
  const regrouped = cuts.some((positions) => positions.filter(hasTranslation).length < MIN_FILLED * positions.length);
  if (regrouped) cuts = cut(shared.filter(hasTranslation).slice(0, limit));
  const groups = cuts.map<Group>((positions) => ({
    positions,
    ids: positions.map((position) => ids?.[order[position]!] ?? order[position]! + 1),
    baseline: positions.map((position) => baseline[order[position]!]!),
    translation: positions.map((position) => (hasTranslation(position) ? translation[order[position]!]! : "")),
  }));
  const repeats = order.length - shared.length;
  return { groups, regrouped, repeats, dropped: baseline.length - repeats - shared.filter(hasTranslation).length };
}

/** A remainder under half a group joins the last group. */
function cut(positions: number[]): number[][] {
  const count = positions.length === 0 ? 0 : Math.max(1, Math.round(positions.length / GROUP_SIZE));
  return Array.from({ length: count }, (_, index) =>
    positions.slice(index * GROUP_SIZE, index === count - 1 ? undefined : (index + 1) * GROUP_SIZE),
  );
}

/** One language's group of pairs: a unit of work. */
export interface GroupInput extends Group {
  language: LanguageInput;
  index: number;
  /** Of the baseline's texts, and of both sides. */
  baselineHash: string;
  hash: string;
  identical: boolean[];
  /** Of the text that this unit alone gives the model. It stands in for the time that the unit takes. */
  bytes: number;
}

/** A language to be scored. */
export interface LanguageInput {
  id: string;
  /** Null for text that is not parallel. */
  baseline: string | null;
  /** Whether other languages, in this run or a later one, have the same baseline texts in their groups. */
  sharesBaseline: boolean;
  units: GroupInput[];
  dropped: number;
  repeats: number;
  /** Of the texts within the limit, and of all. */
  textHash: string;
  fullTextHash: string;
}

const EMBEDDED_CORPUS = "udhr";
/** Scoring all of the embedded corpus takes a while, so its default is a spread of scripts and resource levels. */
const SAMPLE_LANGUAGES = "de es fr id zh-Hans ja ru tr ar hi sw cy ig kk kn tk-Latn".split(" ");

/** Reads the corpus and cuts each language into units. */
export async function readLanguageInputs(
  options: LanguageOptions,
  hasLoss: boolean,
): Promise<{ corpus: LanguagesRecord["corpus"]; inputs: LanguageInput[] }> {
  const { name, aligned, languages } = await openLanguages(options);
  // Geometry takes no more, so only the loss can use a higher limit.
  const most = options.monolingual && !(hasLoss && options.limit) ? MAX_GEOMETRY_TEXTS : undefined;
  const limit = most ? Math.min(options.limit ?? most, most) : options.limit;
  const inputs: LanguageInput[] = [];
  const sharedHashes = new Map<string, string>();
  for (const { id, baseline, pairs } of languages) {
    options.signal?.throwIfAborted();
    const [language, texts] = [{ id, baseline, sharesBaseline: aligned }, await pairs()];
    const input = toLanguageInput(language, texts, limit, sharedHashes);
    // Without a limit the two hashes are one.
    const whole = limit === undefined ? input : toLanguageInput(language, texts, undefined, sharedHashes);
    inputs.push(Object.assign(input, { fullTextHash: whole.textHash }));
  }
  if (inputs.every((language) => language.units.length === 0)) {
    throw new LingrankError("bad-input", `${name} has no texts to score in the chosen languages.`);
  }
  const hash = shortHash(inputs.map(({ id, textHash }) => [id, textHash]));
  const design = options.monolingual ? "monolingual" : aligned ? "paired" : "unpaired";
  return { corpus: { name, hash, design }, inputs };
}

async function openLanguages(options: LanguageOptions) {
  const { corpus = EMBEDDED_CORPUS, baseline } = options;
  if (options.monolingual) {
    const languages = (await openTexts(corpus, options)).map(({ id, texts }) => ({
      id,
      baseline: null,
      pairs: () => texts().then(({ lines, ids }) => ({ baseline: lines, translation: lines, ids })),
    }));
    return { name: corpusName(corpus), aligned: false, languages };
  }
  const sample = SAMPLE_LANGUAGES.map((code) => (baseline && findLanguages(baseline, [code]).length > 0 ? "en" : code));
  return openCorpus(corpus, {
    ...options,
    languages: options.languages ?? (corpus === EMBEDDED_CORPUS ? sample : undefined),
  });
}

const bytesOf = (texts: string[]) => Buffer.byteLength(texts.join("\n"));

/** `sharedHashes` keeps, by a group's positions, the hashes of the baseline that aligned languages share. */
function toLanguageInput(
  { id, baseline, sharesBaseline }: Pick<LanguageInput, "id" | "baseline" | "sharesBaseline">,
  pairs: SentencePairs,
  limit: number | undefined,
  sharedHashes: Map<string, string>,
): LanguageInput {
  const { groups, regrouped, dropped, repeats } = cutGroups(pairs, limit);
  const language: LanguageInput = {
    id,
    baseline,
    sharesBaseline: sharesBaseline && !regrouped,
    units: [],
    dropped,
    repeats,
    textHash: "",
    fullTextHash: "",
  };
  const parallel = baseline !== null;
  const hashes = language.sharesBaseline ? sharedHashes : new Map<string, string>();
  language.units = groups.map((group, index) => {
    const key = String(group.positions);
    if (!hashes.has(key)) hashes.set(key, parallel ? textsHash(group.baseline) : "");
    const baselineHash = hashes.get(key)!;
    let bytes: number | undefined;
    return {
      ...group,
      language,
      index,
      baselineHash,
      hash: contentHash([baselineHash, textsHash(group.translation)]),
      identical: parallel ? identicalSides(group.baseline, group.translation) : [],
      // A cached unit is never asked.
      get bytes() {
        bytes ??= bytesOf(group.translation) + (parallel && !language.sharesBaseline ? bytesOf(group.baseline) : 0);
        return bytes;
      },
    };
  });
  language.textHash = contentHash(language.units.map(({ hash, positions }) => [hash, new Int32Array(positions)]));
  return language;
}

/** All that the model would read, with each shared baseline once. */
export function groupTexts(units: readonly GroupInput[]): string[] {
  const baselines = new Map(
    units.flatMap(({ language, baseline, baselineHash, hash }) =>
      language.baseline === null ? [] : [[language.sharesBaseline ? baselineHash : hash, baseline] as const],
    ),
  );
  return [...baselines.values(), ...units.map((unit) => unit.translation)].flat().filter(Boolean);
}
