import { mean } from "./descriptive.js";
import { shuffled } from "./random.js";

const RANDOM_ORDERS = 200;

/** The paper's rank correlation: the longest common sublist of two orders of the same items, as a share of them. */
export function commonSublistRatio<Item>(a: readonly Item[], b: readonly Item[]): number {
  const places = new Map(a.map((item, place) => [item, place]));
  // The longest rising run of places. `ends[k]` is the lowest place on which a run of k + 1 can end.
  const ends: number[] = [];
  for (const item of b) {
    const place = places.get(item)!;
    ends[ends.findLastIndex((end) => end < place) + 1] = place;
  }
  return ends.length / a.length;
}

/** What the ratio comes to by chance, which is far from 0 and falls with the number of items. */
export function randomSublistRatio(count: number): number {
  const items = [...Array(count).keys()];
  return mean(Array.from({ length: RANDOM_ORDERS }, (_, seed) => commonSublistRatio(items, shuffled(items, seed))));
}
