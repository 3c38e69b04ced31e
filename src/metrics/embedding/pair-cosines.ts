import { dot } from "../../stats/gram.js";
import type { TextPair } from "../metric.js";

/** Turns unit vectors of texts, in any order, into the cosines of pairs. It keeps a vector only while a pair waits for it. */
export class PairCosines {
  /** Each distinct text: the sources first, so that no translation need wait. Longest first, for even batches. */
  readonly texts: string[];
  /** One per pair. NaN until both of its vectors have come. */
  readonly values: Float64Array;
  /** Side 2p is the source of pair p and side 2p + 1 its translation. The sides with one text form a linked list. */
  readonly #textOfSide: Int32Array;
  readonly #nextSide: Int32Array;
  readonly #firstSide: Int32Array;
  readonly #held = new Map<number, { vector: Float32Array; waiting: number }>();

  constructor(pairs: readonly TextPair[]) {
    const longestFirst = (texts: string[]) => [...new Set(texts)].sort((a, b) => b.length - a.length);
    const sources = longestFirst(pairs.map(({ source }) => source));
    this.texts = [...new Set([...sources, ...longestFirst(pairs.map(({ translation }) => translation))])];
    const indexes = new Map(this.texts.map((text, index) => [text, index]));

    this.values = new Float64Array(pairs.length).fill(Number.NaN);
    this.#textOfSide = Int32Array.from(
      pairs.flatMap(({ source, translation }) => [indexes.get(source)!, indexes.get(translation)!]),
    );
    this.#firstSide = new Int32Array(this.texts.length).fill(-1);
    this.#nextSide = this.#textOfSide.map((text, side) => {
      const next = this.#firstSide[text]!;
      this.#firstSide[text] = side;
      return next;
    });
  }

  add(text: number, vector: Float32Array): void {
    let waiting = 0;
    for (let side = this.#firstSide[text]!; side >= 0; side = this.#nextSide[side]!) {
      const otherText = this.#textOfSide[side ^ 1]!;
      const other = this.#held.get(otherText);
      if (otherText === text) this.values[side >> 1] = 1;
      else if (!other) waiting++;
      else {
        this.values[side >> 1] = dot(vector, other.vector);
        if (--other.waiting === 0) this.#held.delete(otherText);
      }
    }
    if (waiting > 0) this.#held.set(text, { vector, waiting });
  }
}
