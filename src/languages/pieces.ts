import type { Embedded } from "./states.js";

/** About one batch of tokens on a CPU. */
const PIECE_BYTES = 2048;

/** Embeds texts in pieces that run side by side, so that no worker waits while another does all of them. */
export async function embedInPieces(
  texts: readonly string[],
  embed: (texts: string[]) => Promise<Embedded>,
): Promise<Embedded> {
  const whole: Embedded = { tokens: [], states: [], truncated: 0 };
  await Promise.all(
    cutPieces(texts).map(async (rows) => {
      const piece = await embed(rows.map((row) => texts[row]!));
      whole.truncated += piece.truncated;
      for (const [index, row] of rows.entries()) {
        whole.tokens[row] = piece.tokens[index]!;
        whole.states[row] = piece.states[index]!;
      }
    }),
  );
  return whole;
}

/** Longest first. Texts of one length stay together, so that repeats get the very same vector. */
function cutPieces(texts: readonly string[]): number[][] {
  const sizes = texts.map((text) => Buffer.byteLength(text));
  const pieces: number[][] = [];
  let filled = PIECE_BYTES;
  let previous = 0;
  for (const row of [...texts.keys()].sort((a, b) => sizes[b]! - sizes[a]!)) {
    if (filled >= PIECE_BYTES && sizes[row] !== previous) {
      pieces.push([]);
      filled = 0;
    }
    pieces.at(-1)!.push(row);
    previous = sizes[row]!;
    filled += previous;
  }
  return pieces;
}
