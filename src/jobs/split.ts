// Cuts work by its bytes of text, so that all the workers end together.
import { sum } from "../stats/descriptive.js";

/** About 60 tokens. A CPU runs such a batch within 6% of its best rate, and a smaller one much slower. */
const SMALLEST_BYTES = 256;
/** One or two batches of tokens on a CPU. */
const PIECE_BYTES = 2048;

/** Of a text, or of an object of texts. It stands in for the time that a model takes. */
export const inputBytes = (input: string | object): number =>
  typeof input === "string" ? Buffer.byteLength(input) : sum(Object.values(input).map(inputBytes));

/** How many of the bytes that are left the next unit may take. */
function nextChunkBytes(bytesLeft: number, workers: number): number {
  return workers > 1 ? Math.max(SMALLEST_BYTES, bytesLeft / (2 * workers)) : Number.POSITIVE_INFINITY;
}

interface UnitLimits {
  size: number;
  workers: number;
  leastBytes: number;
  /** Only a unit of one item exceeds it. */
  mostBytes?: number;
}

/** Units of `size` items, in order. They shrink towards the end, and grow to hold `leastBytes`. */
export function* cutUnits<Item>(
  items: readonly Item[],
  bytesOf: (item: Item) => number,
  { size, workers, leastBytes, mostBytes = Number.POSITIVE_INFINITY }: UnitLimits,
): Generator<Item[]> {
  let bytesLeft = sum(items.map(bytesOf));
  for (let first = 0, end = 0; end < items.length; first = end) {
    const most = nextChunkBytes(bytesLeft, workers);
    let bytes = 0;
    const fits = () => end === first || bytes + bytesOf(items[end]!) <= mostBytes;
    while (end < items.length && (bytes < leastBytes || (end - first < size && bytes < most && fits())))
      bytes += bytesOf(items[end++]!);
    bytesLeft -= bytes;
    yield items.slice(first, end);
  }
}

/** Gives one value per text. */
export type TextsCall<Value> = (texts: string[]) => Promise<Value[]>;

/**
 * Shares each call's texts among the workers, in pieces. A piece is cut only when a worker is free for it, and pieces
 * shrink as the texts of all the calls run out, so that no worker is left to finish alone. Without a `concurrency`,
 * as for a queue whose workers come and go, all the pieces go out at once and at full size.
 */
export function splitByBytes<Value>(call: TextsCall<Value>, concurrency?: number): TextsCall<Value> {
  let bytesLeft = 0;
  let earlierCalls: Promise<unknown> = Promise.resolve();
  const running = new Set<Promise<unknown>>();

  return async (texts) => {
    const sizes = texts.map(inputBytes);
    const rows = [...texts.keys()].sort((a, b) => sizes[b]! - sizes[a]!);
    bytesLeft += sum(sizes);
    const whole: Value[] = [];

    async function runPiece(piece: number[]): Promise<void> {
      const values = await call(piece.map((row) => texts[row]!));
      for (const [index, row] of piece.entries()) whole[row] = values[index]!;
    }

    const handedOut = earlierCalls.then(async () => {
      const pieces: Promise<void>[] = [];
      while (rows.length > 0) {
        while (concurrency && running.size >= concurrency) await Promise.race(running);
        const piece = takePiece(rows, sizes, Math.min(PIECE_BYTES, nextChunkBytes(bytesLeft, concurrency ?? 1)));
        bytesLeft -= sum(piece.map((row) => sizes[row]!));
        pieces.push(runPiece(piece));
        // A failure frees its worker too, and is raised below.
        const ended: Promise<unknown> = Promise.allSettled(pieces.slice(-1)).then(() => running.delete(ended));
        running.add(ended);
      }
      return pieces;
    });
    earlierCalls = handedOut;
    await Promise.all(await handedOut);
    return whole;
  };
}

/** Takes an even share of about `bytes` from the front of `rows`. Texts of one size stay together, as repeats must. */
function takePiece(rows: number[], sizes: readonly number[], bytes: number): number[] {
  const left = sum(rows.map((row) => sizes[row]!));
  const share = left / Math.max(1, Math.round(left / bytes));
  let count = 0;
  for (let filled = 0; count < rows.length; filled += sizes[rows[count++]!]!) {
    const size = sizes[rows[count]!]!;
    if (count > 0 && size > 0 && size !== sizes[rows[count - 1]!] && filled + size / 2 > share) break;
  }
  return rows.splice(0, count);
}
