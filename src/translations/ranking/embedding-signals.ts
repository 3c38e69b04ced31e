import { mean, median } from "../../stats/descriptive.js";
import { canonical, type SolutionGrid, VALID } from "../input/grid.js";

// docs/validation.md has the study behind this file, and bench/embedding-study.js repeats it.

/** People often reverse smaller differences, however significant. In standard deviations. */
export const EMBEDDING_GAP = 0.4;

type Signals = ReadonlyMap<string, Float64Array>;

/** What a language is ranked by where only an embedding pair qualifies. */
export function embeddingSignals(grid: SolutionGrid, metrics: Signals): Signals {
  const signals = new Map(metrics);
  // MiniLM serves the gate, but every mix of signals followed people less closely with it.
  if (signals.has("labse")) signals.delete("minilm");
  if (grid.translations === null) return signals;
  return signals.set("consensus", chrfConsensus(grid)).set("completeness", completeness(grid));
}

const LONGEST_GRAM = 6;
const RECALL_WEIGHT = 2;

/** Per cell: `measure` of the segment's unique valid translations, without white space. NaN for the other cells. */
function perSegment(grid: SolutionGrid, measure: (texts: string[]) => ArrayLike<number>): Float64Array {
  const { states, firstCopy, translations, solutions } = grid;
  const values = new Float64Array(states.length).fill(Number.NaN);
  for (let start = 0; start < states.length; start += solutions.length) {
    const cells = solutions.map((_, solution) => start + solution).filter((cell) => states[cell] === VALID);
    const unique = cells.filter((cell) => firstCopy![cell] === cell);
    const measured = measure(unique.map((cell) => canonical(translations![cell]!).replace(/\s+/g, "")));
    for (const [place, cell] of unique.entries()) values[cell] = measured[place]!;
    for (const cell of cells) values[cell] = values[firstCopy![cell]!]!;
  }
  return values;
}

/** How much shorter a translation is than the segment's median one, as a log ratio: a sign of omissions. */
export function completeness(grid: SolutionGrid): Float64Array {
  return perSegment(grid, (texts) => {
    const lengths = texts.map(({ length }) => Math.log(length));
    const usual = median(lengths);
    return lengths.map((length) => Math.min(0, length - usual));
  });
}

/** chrF against the segment's other translations, with their matches pooled so that the cost grows linearly. */
export function chrfConsensus(grid: SolutionGrid): Float64Array {
  return perSegment(grid, (texts) => {
    if (texts.length < 2) return [1];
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
  });
}

function fScore(precision: number, recall: number): number {
  const weight = RECALL_WEIGHT ** 2;
  return recall === 0 ? 0 : ((1 + weight) * precision * recall) / (weight * precision + recall);
}

/** The character n-grams of a few texts as small numbers, one order after another. */
class Grams {
  #order = 0;
  /** Per text and position: the number of the n-gram that starts there. */
  readonly #numbers: Int32Array[];

  constructor(private readonly texts: readonly string[]) {
    this.#numbers = texts.map(({ length }) => new Int32Array(length));
  }

  /** Moves on to the next order. Per text, returns its clipped matches summed over the other texts. */
  lengthen(): number[] {
    const last = this.#order++;
    const known = new Map<number, number>();
    const grams = this.texts.map((text, index) => {
      const numbers = this.#numbers[index]!.subarray(0, Math.max(0, text.length - last));
      for (let at = 0; at < numbers.length; at++) {
        const key = numbers[at]! * 0x10000 + text.charCodeAt(at + last);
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
