import { dotProducts } from "../../engine/runtime/products.js";
import { dot } from "../../stats/gram.js";
import type { Baseline, TextFacts } from "./handler.js";

/** The ways in which the engine pools a text's states, in the order of its output. */
export const VIEW = { last: 0, unitMean: 1, weighted: 2 } as const;
export const VIEWS = Object.keys(VIEW).length;

/** What the model made of some texts. An empty text has no tokens and no states. */
export interface Embedded {
  facts: TextFacts[];
  /** Per text: [layer][view][width]. */
  states: (Float32Array | null)[];
}

export interface Shape {
  /** The layers that the scores are averaged over. */
  layers: number;
  /** Whether an encoder's last block follows them, for the sake of `compare`. */
  addsLast: boolean;
  width: number;
}

export const probedLayers = ({ layers, addsLast }: Shape): number => layers + Number(addsLast);

/** Where the loss is measured, a text's row ends in its log-likelihood. */
export const bitsOf = (state: Float32Array): number => 0 - state.at(-1)! / Math.LN2;

/** One layer and view of all the texts, as a matrix with a row per text. */
export function gather(
  states: Embedded["states"],
  { layer, view, width }: { layer: number; view: number; width: number },
  matrix: Float32Array = new Float32Array(states.length * width),
): Float32Array {
  const start = (layer * VIEWS + view) * width;
  for (const [row, state] of states.entries()) if (state) matrix.set(state.subarray(start, start + width), row * width);
  return matrix;
}

export function rowLengths(matrix: Float32Array, width: number): Float32Array {
  return new Float32Array(matrix.length / width).map((_, row) => Math.sqrt(dot(matrix, matrix, width, row * width)));
}

export async function prepareBaseline({ facts, states }: Embedded, shape: Shape): Promise<Baseline> {
  const { width } = shape;
  const layers: Baseline["layers"] = [];
  for (let layer = 0; layer < probedLayers(shape); layer++) {
    const matrix = (view: number) => gather(states, { layer, view, width });
    const [last, unitMean, weighted] = [matrix(VIEW.last), matrix(VIEW.unitMean), matrix(VIEW.weighted)];
    layers.push({
      last,
      lastLengths: rowLengths(last, width),
      unitMean,
      unitMeanProducts: await dotProducts(unitMean, unitMean, width),
      weighted,
      weightedLengths: rowLengths(weighted, width),
    });
  }
  return { facts, layers };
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

/** One text's part of `Embedded`. */
export interface EmbeddedText {
  facts: TextFacts;
  state: Float32Array | null;
}

export const joinEmbedded = (texts: readonly EmbeddedText[]): Embedded => ({
  facts: texts.map(({ facts }) => facts),
  states: texts.map(({ state }) => state),
});
