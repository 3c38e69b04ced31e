import type { Batch } from "./batch.js";
import type { Program } from "./program.js";

/** How many leading tokens are computed once for all the sequences. */
export function sharedTokens(program: Program, sequences: number[][]): number {
  return program.sharesPrefix && sequences.length > 1 ? commonPrefix(sequences) : 0;
}

/** How many leading tokens one or more sequences have in common, leaving each at least one of its own. */
export function commonPrefix(sequences: number[][]): number {
  const first = sequences[0]!;
  let shared = 0;
  while (sequences.every((sequence) => shared < sequence.length - 1 && sequence[shared] === first[shared])) shared++;
  return shared;
}

/** The prefix, and then the rest of each sequence. onnxruntime's attention continues only one sequence at a time. */
export function planAfterPrefix(sequences: number[][], shared: number): Batch[] {
  const rests = sequences.map((sequence, origin) => {
    const tokens = sequence.length - shared;
    return { sequences: [sequence], origins: [origin], tokens, span: tokens, shared: 0, past: shared };
  });
  const prefix = sequences[0]!.slice(0, shared);
  return [{ sequences: [prefix], origins: [], tokens: shared, span: shared, shared, past: 0 }, ...rests];
}
