import { mean } from "../stats/descriptive.js";
import { centred, type Gram } from "../stats/gram.js";

const NEIGHBOURS = 4;
/** A pair, its neighbours, and one more for the jackknife to leave out. */
export const MIN_PAIRS = NEIGHBOURS + 2;
/** Squared lengths below this are rounding: all the texts on that side are the same. */
const NO_LENGTH = 1e-9;

/** The dot products of one layer's text vectors: across the two sides, and within each. */
export interface AlignmentProducts {
  across: Gram;
  baseline: Gram;
  translation: Gram;
}

/** One text's nearest others, in tiers of those that are equally near. */
type Tiers = number[][];

/** For each text, the others that are nearest in log token count, with one to spare for the jackknife. */
export function lengthNeighbours(tokens: readonly number[]): Tiers[] {
  return tokens.map((own, index) => {
    const ratios = tokens.map((other) => Math.max(own, other) / Math.min(own, other));
    const others = [...tokens.keys()].filter((other) => other !== index).sort((a, b) => ratios[a]! - ratios[b]!);
    const nearest = new Set(others.slice(0, NEIGHBOURS + 1).map((other) => ratios[other]));
    return Array.from(nearest, (ratio) => others.filter((other) => ratios[other] === ratio));
  });
}

/**
 * One layer's alignment of each pair, and the jackknife's pseudo-values, moved so that the two have the same mean.
 * Centring and neighbours tie the pairs of a group together, so only the pseudo-values spread as the mean does.
 */
export function alignLayer(products: AlignmentProducts, neighbours: readonly Tiers[]) {
  const count = neighbours.length;
  const across = centred(products.across);
  const baseline = centred(products.baseline);
  const translation = centred(products.translation);
  const rowScales = new Float64Array(count);
  const columnScales = new Float64Array(count);

  // Without pair `out`, every centred vector moves by `shift` times that pair's, so no product is computed again.
  const scorePairs = (out: number, shift: number, scores: Float64Array): Float64Array => {
    const corner = out * count + out;
    for (let i = 0; i < count; i++) {
      const [own, shared] = [i * count + i, out * count + i];
      rowScales[i] = inverseLength(baseline[own]! + shift * (2 * baseline[shared]! + shift * baseline[corner]!));
      columnScales[i] = inverseLength(
        translation[own]! + shift * (2 * translation[shared]! + shift * translation[corner]!),
      );
    }
    const leftOut = shift === 0 ? -1 : out;
    for (let i = 0; i < count; i++) {
      const moved = shift * (across[i * count + out]! + shift * across[corner]!);
      let score = (across[i * count + i]! + shift * across[out * count + i]! + moved) * columnScales[i]!;
      let places = NEIGHBOURS;
      for (const tier of neighbours[i]!) {
        let sum = 0;
        let members = 0;
        for (const j of tier) {
          if (j === leftOut) continue;
          sum += (across[i * count + j]! + shift * across[out * count + j]! + moved) * columnScales[j]!;
          members++;
        }
        // A tier shares the places that are left, so the order of the pairs never decides a tie.
        const taken = Math.min(places, members);
        if (taken > 0) score -= (sum / members) * (taken / NEIGHBOURS);
        places -= taken;
      }
      scores[i] = i === leftOut ? 0 : score * rowScales[i]!;
    }
    return scores;
  };

  const scores = scorePairs(0, 0, new Float64Array(count));
  const scratch = new Float64Array(count);
  const totalsWithout = scores.map((_, out) => count * mean(scorePairs(out, 1 / (count - 1), scratch)));
  const offset = mean(scores) + mean(totalsWithout);
  return { scores, pseudoValues: totalsWithout.map((total) => offset - total) };
}

function inverseLength(squared: number): number {
  return squared > NO_LENGTH ? 1 / Math.sqrt(squared) : 0;
}
