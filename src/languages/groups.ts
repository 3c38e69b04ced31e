import type { SentencePairs } from "../formats/corpus/corpus.js";
import { shuffled } from "../stats/random.js";

export const SEED = 1;
export const GROUP_SIZE = 100;
/** Groups keep their gaps while at least this share of each is left. */
const MIN_FILLED = 0.8;

/** Pairs that are scored together. A translation is "" where the language has a gap. */
export interface Group extends SentencePairs {
  /** Each pair's place in the seeded order, which aligned languages share. */
  positions: number[];
}

const isBlank = (text: string): boolean => text.trim() === "";

const orders = new WeakMap<readonly string[], number[]>();

/** The order depends on the baseline alone, so aligned languages share it. */
function orderOf(baseline: readonly string[]): number[] {
  const filled = () => [...baseline.keys()].filter((row) => !isBlank(baseline[row]!));
  if (!orders.has(baseline)) orders.set(baseline, shuffled(filled(), SEED));
  return orders.get(baseline)!;
}

/** Shuffles the pairs, takes a prefix of `limit` and cuts it into groups. */
export function cutGroups({ baseline, translation }: SentencePairs, limit = Number.POSITIVE_INFINITY) {
  const order = orderOf(baseline);
  const blank = translation.map(isBlank);
  const hasTranslation = (position: number) => !blank[order[position]!];
  const shared = [...order.keys()];

  // A language with a few gaps keeps the groups of the others, and so shares their baseline's vectors.
  let cuts = cut(shared.slice(0, limit));
  const regrouped = cuts.some((positions) => positions.filter(hasTranslation).length < MIN_FILLED * positions.length);
  if (regrouped) cuts = cut(shared.filter(hasTranslation).slice(0, limit));
  const groups = cuts.map<Group>((positions) => ({
    positions,
    baseline: positions.map((position) => baseline[order[position]!]!),
    translation: positions.map((position) => (hasTranslation(position) ? translation[order[position]!]! : "")),
  }));
  return { groups, regrouped, dropped: baseline.length - shared.filter(hasTranslation).length };
}

/** A remainder under half a group joins the last group. */
function cut(positions: number[]): number[][] {
  const count = positions.length === 0 ? 0 : Math.max(1, Math.round(positions.length / GROUP_SIZE));
  return Array.from({ length: count }, (_, index) =>
    positions.slice(index * GROUP_SIZE, index === count - 1 ? undefined : (index + 1) * GROUP_SIZE),
  );
}
