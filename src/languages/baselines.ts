import type { Device } from "../record/engine.js";
import type { Baseline } from "../record/language-units.js";
import { type Embedded, prepareBaseline, type Shape } from "./states.js";

/** About one batch of tokens. */
const PIECE_BYTES: Record<Device, number> = { cpu: 2048, cuda: 65_536 };

/** Embeds a baseline in pieces that run side by side, so that no worker waits while another does all of it. */
export async function embedBaseline(
  texts: readonly string[],
  shape: Shape,
  device: Device,
  embed: (texts: string[]) => Promise<Embedded>,
): Promise<Baseline> {
  const whole: Embedded = { tokens: [], states: [], truncated: 0 };
  await Promise.all(
    cutPieces(texts, PIECE_BYTES[device]).map(async (rows) => {
      const piece = await embed(rows.map((row) => texts[row]!));
      whole.truncated += piece.truncated;
      for (const [index, row] of rows.entries()) {
        whole.tokens[row] = piece.tokens[index]!;
        whole.states[row] = piece.states[index]!;
      }
    }),
  );
  return prepareBaseline(whole, shape);
}

/** Longest first. Texts of one length stay together, so that repeats get the very same vector. */
function cutPieces(texts: readonly string[], bytes: number): number[][] {
  const sizes = texts.map((text) => Buffer.byteLength(text));
  const pieces: number[][] = [];
  let filled = bytes;
  let previous = 0;
  for (const row of [...texts.keys()].sort((a, b) => sizes[b]! - sizes[a]!)) {
    if (filled >= bytes && sizes[row] !== previous) {
      pieces.push([]);
      filled = 0;
    }
    pieces.at(-1)!.push(row);
    previous = sizes[row]!;
    filled += previous;
  }
  return pieces;
}

/** A baseline goes out with every unit, and a large model's is 25 MB. Shared memory reaches threads without a copy. */
export function inSharedMemory(baseline: Baseline): Baseline {
  const share = (values: Float32Array) => {
    const shared = new Float32Array(new SharedArrayBuffer(values.byteLength));
    shared.set(values);
    return shared;
  };
  const layers = baseline.layers.map((layer) => ({
    ...layer,
    last: share(layer.last),
    unitMean: share(layer.unitMean),
    weighted: share(layer.weighted),
  }));
  return { ...baseline, layers };
}
