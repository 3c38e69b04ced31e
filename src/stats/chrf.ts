import { mean } from "./descriptive.js";

const LONGEST_GRAM = 6;
const RECALL_WEIGHT = 2;
/** What Python splits at, and so sacrebleu. */
const SPACE = new Set(
  Array.from("\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000", (space) => space.charCodeAt(0)),
);

function lettersOf(text: string): number[] {
  const letters: number[] = [];
  for (let at = 0; at < text.length; at++) {
    const code = text.codePointAt(at)!;
    if (code > 0xffff) at++;
    if (!SPACE.has(code) && !(code >= 0x2000 && code <= 0x200a)) letters.push(code);
  }
  return letters;
}

/** Each text's chrF, from 0 to 1, against all the others. Their matches are pooled, so that the cost grows linearly. */
export function chrfAgainstOthers(all: readonly string[]): number[] {
  const texts = all.map(lettersOf);
  const precisions = texts.map(() => [] as number[]);
  const recalls = texts.map(() => [] as number[]);
  const grams = new Grams(texts);
  for (let order = 1; order <= LONGEST_GRAM; order++) {
    const matches = grams.lengthen();
    const counts = texts.map(({ length }) => Math.max(0, length - order + 1));
    const total = counts.reduce((sum, count) => sum + count);
    counts.forEach((count, text) => {
      if (count === 0 || count === total) return;
      precisions[text]!.push(matches[text]! / (count * (texts.length - 1)));
      recalls[text]!.push(matches[text]! / (total - count));
    });
  }
  return texts.map((_, text) => fScore(mean(precisions[text]!), mean(recalls[text]!)));
}

function fScore(precision: number, recall: number): number {
  const weight = RECALL_WEIGHT ** 2;
  return !recall ? 0 : ((1 + weight) * precision * recall) / (weight * precision + recall);
}

/** The character n-grams of a few texts as small numbers, one order after another. */
class Grams {
  #order = 0;
  /** Per text and position: the number of the n-gram that starts there. */
  readonly #numbers: Int32Array[];

  constructor(private readonly texts: readonly ArrayLike<number>[]) {
    this.#numbers = texts.map(({ length }) => new Int32Array(length));
  }

  /** Moves on to the next order. Per text, returns its clipped matches summed over the other texts. */
  lengthen(): number[] {
    const last = this.#order++;
    const known = new Map<number, number>();
    const grams = this.texts.map((text, index) => {
      const numbers = this.#numbers[index]!.subarray(0, Math.max(0, text.length - last));
      for (let at = 0; at < numbers.length; at++) {
        const key = numbers[at]! * 0x110000 + text[at + last]!;
        const number = known.get(key);
        numbers[at] = number ?? known.size;
        if (number === undefined) known.set(key, known.size);
      }
      return numbers;
    });
    return clippedMatches(grams, known.size);
  }
}

/** A text's k-th use of an n-gram matches once in each other text that uses it k times or more. */
function clippedMatches(grams: readonly Int32Array[], kinds: number): number[] {
  const offsets = new Int32Array(kinds + 1);
  for (const numbers of grams) for (const gram of numbers) offsets[gram + 1]!++;
  for (let gram = 0; gram < kinds; gram++) offsets[gram + 1]! += offsets[gram]!;

  const users = new Int32Array(offsets[kinds]!);
  const uses = new Int32Array(kinds);
  const slots = grams.map((numbers) => {
    const own = numbers.map((gram) => offsets[gram]! + uses[gram]!++);
    for (const gram of numbers) uses[gram] = 0;
    for (const slot of own) users[slot]!++;
    return own;
  });
  return slots.map((own) => own.reduce((sum, slot) => sum + users[slot]! - 1, 0));
}
