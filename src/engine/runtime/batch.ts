import type { Program } from "../programs/program.js";

/** Token sequences that run together. Their tokens lie end to end, with no padding; only attention pads. */
export interface Batch {
  sequences: number[][];
  /** Where each sequence stood in the caller's list. */
  origins: number[];
  tokens: number;
  /** The length that sequences are padded to, not counting `past`. */
  span: number;
  /** All sequences start with the same `shared` tokens, which only the first one computes. */
  shared: number;
  /** Leading tokens that an earlier batch computed as its `shared` ones. Attention is given their keys and values. */
  past: number;
}

/** Attention pays for padding, and no batch holds more padded places per token than this. */
const MAX_PADDING = 1.6;

/** Cuts sequences, longest first, into even batches of about `budget` tokens. */
export function planBatches(sequences: number[][], budget: number, spanMultiple: number, shared = 0): Batch[] {
  const order = sequences.map((_, index) => index).sort((a, b) => sequences[b]!.length - sequences[a]!.length);
  const total = sequences.reduce((sum, sequence) => sum + sequence.length - shared, 0);
  const target = total / Math.ceil(total / budget);
  const batches: Batch[] = [];
  for (const origin of order) {
    const sequence = sequences[origin]!;
    let batch = batches.at(-1);
    const places = batch ? (batch.sequences.length + 1) * batch.span : 0;
    if (!batch || batch.tokens - shared >= target || places > MAX_PADDING * budget) {
      const span = Math.ceil(sequence.length / spanMultiple) * spanMultiple;
      batch = { sequences: [], origins: [], tokens: shared, span, shared, past: 0 };
      batches.push(batch);
    }
    batch.sequences.push(sequence);
    batch.origins.push(origin);
    batch.tokens += sequence.length - shared;
  }
  return batches;
}

/** The first position that the batch computes of the sequence in `row`. */
function firstPosition({ past, shared }: Batch, row: number): number {
  return row === 0 ? past : shared;
}

/** One number for each token of the batch. */
export function mapTokens(
  batch: Batch,
  value: (sequence: number[], position: number, row: number) => number,
): Int32Array {
  const values = new Int32Array(batch.tokens);
  let token = 0;
  batch.sequences.forEach((sequence, row) => {
    for (let position = firstPosition(batch, row); position < sequence.length; position++) {
      values[token++] = value(sequence, position, row);
    }
  });
  return values;
}

/** Where each sequence starts among the batch's tokens, and where the last one ends. */
export function boundaries(batch: Batch): Int32Array {
  const starts = new Int32Array(batch.sequences.length + 1);
  batch.sequences.forEach((sequence, row) => {
    starts[row + 1] = starts[row]! + sequence.length - firstPosition(batch, row);
  });
  return starts;
}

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
