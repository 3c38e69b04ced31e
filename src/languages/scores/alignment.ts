import { mean, sum } from "../../stats/descriptive.js";
import { centred, type Gram } from "../../stats/gram.js";

const NEIGHBOURS = 4;
/** With fewer, a pair's neighbours would be all the other pairs. */
export const MIN_PAIRS = NEIGHBOURS + 2;
/** From this many pairs on, centring no longer narrows a plain interval. */
const JACKKNIFE_BELOW = 100;
/** Squared lengths below this are rounding: all the texts on that side are the same. */
const NO_LENGTH = 1e-9;

/** The dot products of one layer's text vectors: across the two sides, and within each. */
export interface AlignmentProducts {
  across: Gram;
  baseline: Gram;
  translation: Gram;
}

/** The translations that a baseline text is set against, and the weight of each cosine in its score. */
type Contrast = { text: number; weight: number }[];

/** For each pair: its own translation, less the others that are nearest to that in log token count. */
export function lengthContrasts(tokens: readonly number[]): Contrast[] {
  return tokens.map((own, index) => {
    const ratios = tokens.map((other) => Math.max(own, other) / Math.min(own, other));
    const others = [...tokens.keys()].filter((other) => other !== index).sort((a, b) => ratios[a]! - ratios[b]!);
    const furthest = ratios[others[NEIGHBOURS - 1]!]!;
    const nearer = others.filter((other) => ratios[other]! < furthest);
    // Equally near texts share the places that are left, so the order of the pairs never decides a tie.
    const tied = others.filter((other) => ratios[other] === furthest);
    return [
      { text: index, weight: 1 },
      ...nearer.map((text) => ({ text, weight: -1 / NEIGHBOURS })),
      ...tied.map((text) => ({ text, weight: (nearer.length / NEIGHBOURS - 1) / tied.length })),
    ];
  });
}

/**
 * One layer's alignment of each pair, and values with the same mean whose spread gives that mean's interval.
 * Centring ties the pairs of a small group together, so there those values come from a jackknife that redoes it.
 */
export function alignLayer(products: AlignmentProducts, contrasts: readonly Contrast[]) {
  const count = contrasts.length;
  const across = centred(products.across);
  const baseline = centred(products.baseline);
  const translation = centred(products.translation);
  const columnScales = new Float64Array(count);

  // Without pair `out`, every centred vector moves by `shift` times that pair's, so no product is computed again.
  const scoresWithout = (out: number, shift: number): Float64Array => {
    const corner = out * count + out;
    const inverseLength = (side: Float64Array, i: number) => {
      const squared = side[i * count + i]! + shift * (2 * side[out * count + i]! + shift * side[corner]!);
      return squared > NO_LENGTH ? 1 / Math.sqrt(squared) : 0;
    };
    for (let j = 0; j < count; j++) columnScales[j] = inverseLength(translation, j);
    const scores = new Float64Array(count);
    for (let i = 0; i < count; i++) {
      const moved = shift * (across[i * count + out]! + shift * across[corner]!);
      for (const { text: j, weight } of contrasts[i]!) {
        scores[i]! += weight * (across[i * count + j]! + shift * across[out * count + j]! + moved) * columnScales[j]!;
      }
      scores[i]! *= inverseLength(baseline, i);
    }
    return scores;
  };

  const scores = scoresWithout(0, 0);
  if (count >= JACKKNIFE_BELOW) return { scores, pseudoValues: scores };
  const totals = scores.map((_, out) => sum(scoresWithout(out, 1 / (count - 1)).fill(0, out, out + 1)));
  const offset = mean(scores) + mean(totals);
  return { scores, pseudoValues: totals.map((total) => offset - total) };
}
