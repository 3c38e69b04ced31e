import { chrfAgainstOthers } from "../../stats/chrf.js";
import { median } from "../../stats/descriptive.js";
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

/** chrF against the segment's other translations. */
export function chrfConsensus(grid: SolutionGrid): Float64Array {
  return perSegment(grid, (texts) => (texts.length < 2 ? [1] : chrfAgainstOthers(texts)));
}
