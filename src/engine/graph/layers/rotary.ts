import type { Graph, Value } from "../graph.js";

export interface Rotary {
  /** Radians per position, for each pair of a head's channels. Channels past the last pair are not rotated. */
  frequencies: number[];
  /** Multiplies the rotated channels. Default: 1. */
  amplitude?: number;
  /** A pair is two neighbouring channels, not one from each half. */
  interleaved?: boolean;
}

export function plainRotary(channels: number, base: number): Rotary {
  return { frequencies: Array.from({ length: channels / 2 }, (_, pair) => base ** ((-2 * pair) / channels)) };
}

/** The cosines and the sines, each [span, pairs]. */
export function rotaryTables(graph: Graph, rotary: Rotary): Value[] {
  const { frequencies, amplitude = 1 } = rotary;
  const pairs = frequencies.length;
  return [Math.cos, Math.sin].map((wave) => {
    let longest = new Float32Array();
    const table = graph.feed(`${wave.name} ${JSON.stringify(rotary)}`, "float32", 2, (batch) => {
      const span = batch.past + batch.span;
      if (longest.length < span * pairs) {
        longest = Float32Array.from(
          { length: span * pairs },
          (_, i) => amplitude * wave(Math.floor(i / pairs) * frequencies[i % pairs]!),
        );
      }
      return { data: longest.subarray(0, span * pairs), dims: [span, pairs] };
    });
    return graph.cast(table, graph.float);
  });
}
