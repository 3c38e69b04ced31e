// What `alignment` would be for a model that knew nothing but spelling.

import type { Gram } from "../../stats/gram.js";
import type { AlignmentProducts } from "./alignment.js";

/** Three such digits fit a number exactly, and hold Unicode's first two planes. */
const BASE = 2 ** 17;

/** Names are often cut into other tokens in another sentence, and still share their letters. */
export function trigramsOf(text: string): number[] {
  const letters = Array.from(text, (letter) => letter.codePointAt(0)! % BASE);
  const count = Math.max(1, letters.length - 2);
  return Array.from(
    { length: count },
    (_, at) => (letters[at]! * BASE + (letters[at + 1] ?? 0)) * BASE + (letters[at + 2] ?? 0),
  );
}

/** The dot products between the texts' relative frequencies of items. */
export function frequencyProducts(baseline: readonly number[][], translation: readonly number[][]): AlignmentProducts {
  const size = baseline.length;
  /** Per item: each text that has it, then its share there. */
  const users = new Map<number, number[]>();
  for (const [text, items] of [...baseline, ...translation].entries()) {
    for (const item of items) {
      const own = users.get(item) ?? users.set(item, []).get(item)!;
      if (own.at(-2) !== text) own.push(text, 0);
      own[own.length - 1]! += 1 / items.length;
    }
  }
  const all = new Float64Array(4 * size * size);
  for (const own of users.values()) {
    for (let i = 0; i < own.length; i += 2) {
      for (let j = 0; j < own.length; j += 2) all[own[i]! * 2 * size + own[j]!]! += own[i + 1]! * own[j + 1]!;
    }
  }
  function corner(row: number, column: number): Gram {
    const values = new Float64Array(size * size);
    for (let i = 0, start = row * 2 * size + column; i < size; i++, start += 2 * size)
      values.set(all.subarray(start, start + size), i * size);
    return { size, values };
  }
  return { across: corner(0, size), baseline: corner(0, 0), translation: corner(size, size) };
}
