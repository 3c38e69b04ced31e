import { sum } from "../stats/descriptive.js";

/** About 60 tokens. A CPU runs such a batch within 6% of its best rate, and a smaller one much slower. */
const SMALLEST_BYTES = 256;

/** How many of the bytes of text that are left the next unit may take, so that all the workers end together. */
export function nextChunkBytes(bytesLeft: number, concurrency: number): number {
  return concurrency > 1 ? Math.max(SMALLEST_BYTES, bytesLeft / (2 * concurrency)) : Number.POSITIVE_INFINITY;
}

/** One or two batches of tokens on a CPU. */
const PIECE_BYTES = 2048;

interface Embedded {
  tokens: number[];
  truncated: number;
  states: (Float32Array | null)[];
}

type Embed = (texts: string[]) => Promise<Embedded>;

/**
 * Shares each call's texts among the workers, in pieces. A piece is cut only when a worker is free for it, and pieces
 * shrink as the texts of all the calls run out, so that no worker is left to finish alone. Without a `concurrency`,
 * as for a queue whose workers come and go, all the pieces go out at once and at full size.
 */
export function splitByBytes(embed: Embed, concurrency?: number): Embed {
  let bytesLeft = 0;
  let earlierCalls: Promise<unknown> = Promise.resolve();
  const running = new Set<Promise<unknown>>();

  return async (texts) => {
    const sizes = texts.map((text) => Buffer.byteLength(text));
    const rows = [...texts.keys()].sort((a, b) => sizes[b]! - sizes[a]!);
    bytesLeft += sum(sizes);
    const whole: Embedded = { tokens: [], states: [], truncated: 0 };

    async function embedPiece(piece: number[]): Promise<void> {
      const { tokens, states, truncated } = await embed(piece.map((row) => texts[row]!));
      whole.truncated += truncated;
      for (const [index, row] of piece.entries()) {
        whole.tokens[row] = tokens[index]!;
        whole.states[row] = states[index]!;
      }
    }

    const handedOut = earlierCalls.then(async () => {
      const pieces: Promise<void>[] = [];
      while (rows.length > 0) {
        while (concurrency && running.size >= concurrency) await Promise.race(running);
        const piece = takePiece(rows, sizes, Math.min(PIECE_BYTES, nextChunkBytes(bytesLeft, concurrency ?? 1)));
        bytesLeft -= sum(piece.map((row) => sizes[row]!));
        pieces.push(embedPiece(piece));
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
