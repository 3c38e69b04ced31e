import { dotProducts } from "../../engine/runtime/products.js";
import { mean } from "../../stats/descriptive.js";
import { type Gram, subGram } from "../../stats/gram.js";
import { alignLayer, lengthContrasts, MIN_PAIRS } from "./alignment.js";
import { geometryVectors } from "./geometry.js";
import type { Baseline, TextFacts } from "./handler.js";
import { type Embedded, gather, rowLengths, type Shape, VIEW } from "./states.js";
import { frequencyProducts, trigramsOf } from "./surface.js";

/** Per text. `content` counts its tokens without the special ones, and `cut` is 0 or 1. */
export type TextCounts = Record<"tokens" | "content" | "cut" | "bits" | "bytes", Float64Array>;

export interface GroupResult {
  own: TextCounts;
  /** Both null for text that is not parallel. */
  baseline: TextCounts | null;
  scores: PairScores | null;
}

export interface ScoredGroup {
  result: GroupResult;
  vectors: Int16Array;
}

/** Marks the pairs whose two sides are the same. */
export const identicalSides = (baseline: readonly string[], translation: readonly string[]): boolean[] =>
  translation.map((text, row) => text.trim() === baseline[row]!.trim());

export async function scoreGroup(
  own: Embedded,
  baseline: Baseline | null,
  identical: readonly boolean[],
  shape: Shape,
): Promise<ScoredGroup> {
  const scores = baseline && (await scorePairs(baseline, own, identical, shape.layers));
  const result = { own: countsOf(own.facts), baseline: baseline && countsOf(baseline.facts), scores };
  return { result, vectors: geometryVectors(own, shape) };
}

function countsOf(facts: readonly TextFacts[]): TextCounts {
  const each = (count: (text: TextFacts) => number) => new Float64Array(facts.map(count));
  return {
    tokens: each(({ tokens }) => tokens),
    content: each(({ content }) => content.length),
    cut: each(({ cut }) => Number(cut)),
    bits: each(({ bits }) => bits ?? Number.NaN),
    bytes: each(({ bytes }) => bytes),
  };
}

/**
 * A group's scores. NaN stands for a pair that was left out, or a score that needs more pairs. Those of alignment
 * still hold the shared spelling, and in a small group all but `alignment` itself are pseudo-values.
 */
export interface PairScores {
  /** Per pair, averaged over layers. */
  similarity: Float64Array;
  alignment: Float64Array;
  pseudoValues: Float64Array;
  /** Per pair: the alignment of token frequencies, and its mean with that of character trigrams. */
  surface: Float64Array;
  spelling: Float64Array;
  /** Per probed layer: the pairs' alignment, and the other scores averaged over pairs. */
  layers: ({ alignment: Float64Array } & Record<"similarity" | "shuffled" | "mexa", number>)[];
}

/** Scores a group from the dot products between its texts. `identical` marks the pairs whose sides are the same. */
export async function scorePairs(
  baseline: Baseline,
  { states, facts }: Embedded,
  identical: readonly boolean[],
  averaged = baseline.layers.length,
): Promise<PairScores> {
  const size = states.length;
  const width = baseline.layers[0]!.last.length / size;
  const present = [...states.keys()].filter((row) => states[row]);
  const distinct = present.filter((row) => !identical[row]);
  const aligned = distinct.length >= MIN_PAIRS ? distinct : [];
  const contrasts = lengthContrasts(aligned.map((row) => facts[row]!.tokens));

  const zeroAt = (rows: number[]) => Float64Array.from(states, (_, row) => (rows.includes(row) ? 0 : Number.NaN));
  const scores: PairScores = {
    similarity: zeroAt(present),
    alignment: zeroAt(aligned),
    pseudoValues: zeroAt(aligned),
    surface: zeroAt(aligned),
    spelling: zeroAt(aligned),
    layers: [],
  };
  if (aligned.length > 0) {
    const alignItems = (itemsOf: (text: TextFacts) => number[]) => {
      const [base, own] = [baseline.facts, facts].map((side) => aligned.map((row) => itemsOf(side[row]!)));
      return alignLayer(frequencyProducts(base!, own!), contrasts).pseudoValues;
    };
    const ofTokens = alignItems(({ content }) => content);
    addAt(scores.surface, aligned, ofTokens, 1);
    for (const values of [ofTokens, alignItems(({ text }) => trigramsOf(text))])
      addAt(scores.spelling, aligned, values, 1 / 2);
  }
  const [scratch, unshared] = [new Float32Array(size * width), new Float32Array(size * width)];
  const across = (matrix: Float32Array, own: Float32Array) => {
    // onnxruntime cannot read shared memory.
    unshared.set(matrix);
    return dotProducts(unshared, own, width);
  };

  for (const [layer, base] of baseline.layers.entries()) {
    const share = layer < averaged ? 1 / averaged : 0;
    const cosines = async (matrix: Float32Array, lengths: Float32Array, view: number): Promise<Gram> => {
      const own = gather(states, { layer, view, width }, scratch);
      const values = toCosines(await across(matrix, own), lengths, rowLengths(own, width));
      return subGram({ size, values }, present);
    };
    const last = await cosines(base.last, base.lastLengths, VIEW.last);
    const weighted = await cosines(base.weighted, base.weightedLengths, VIEW.weighted);
    const similarity = Float64Array.from(present, (_, i) => last.values[i * last.size + i]!);
    addAt(scores.similarity, present, similarity, share);

    const alignment = zeroAt(aligned);
    if (aligned.length > 0) {
      const own = gather(states, { layer, view: VIEW.unitMean, width }, scratch);
      const among = (values: Float32Array) => subGram({ size, values }, aligned);
      const result = alignLayer(
        {
          across: among(await across(base.unitMean, own)),
          baseline: among(base.unitMeanProducts),
          translation: among(await dotProducts(own, own, width)),
        },
        contrasts,
      );
      addAt(scores.alignment, aligned, result.scores, share);
      addAt(scores.pseudoValues, aligned, result.pseudoValues, share);
      addAt(alignment, aligned, result.pseudoValues, 1);
    }
    scores.layers.push({
      alignment,
      similarity: mean(similarity),
      shuffled: offDiagonalMean(last),
      mexa: mexa(weighted),
    });
  }
  return scores;
}

function addAt(totals: Float64Array, rows: number[], values: Float64Array, share: number): void {
  for (const [index, row] of rows.entries()) totals[row]! += share * values[index]!;
}

function toCosines(products: Float32Array, rows: Float32Array, columns: Float32Array): Float64Array {
  const cosines = new Float64Array(products.length);
  for (let i = 0, at = 0; i < rows.length; i++) {
    for (let j = 0; j < columns.length; j++, at++) cosines[at] = products[at]! / (rows[i]! * columns[j]!);
  }
  return cosines;
}

function offDiagonalMean({ size, values }: Gram): number {
  let sum = 0;
  for (let i = 0; i < size; i++) for (let j = 0; j < size; j++) if (i !== j) sum += values[i * size + j]!;
  return sum / (size * (size - 1));
}

/** The share of pairs that are closer than any other in their row and their column. A tie fails. */
function mexa({ size, values }: Gram): number {
  if (size < 2) return Number.NaN;
  let hits = 0;
  for (let i = 0; i < size; i++) {
    const own = values[i * size + i]!;
    let j = 0;
    while (j < size && (j === i || (values[i * size + j]! < own && values[j * size + i]! < own))) j++;
    if (j === size) hits++;
  }
  return hits / size;
}
