import { sum } from "./descriptive.js";
import { NEARLY_NORMAL } from "./intervals.js";
import { tTwoSided } from "./student.js";

/**
 * The two-sided p-value of a sum, against all ways to flip the signs of its terms. It is Barndorff-Nielsen's
 * saddlepoint approximation, since Holm's correction asks for values far smaller than sampling could give.
 * Large ones may be given as 1.
 */
export function signFlipP(terms: readonly number[]): number {
  let [signed, squares] = [0, 0];
  for (const term of terms) {
    signed += term;
    squares += term * term;
  }
  const total = Math.abs(signed) / Math.sqrt(squares);
  // Within one deviation, the p-value is over a fifth.
  if (!(total > 1)) return 1;
  const sizes: number[] = [];
  for (const term of terms) if (term !== 0) sizes.push((term * total) / signed);
  // The chance of the very signs that were seen, which a smooth curve would count only half.
  const atom = 0.5 ** sizes.length;
  if (sizes.every((size) => size > 0)) return 2 * atom;

  // The slope of the cumulant function is concave, so Newton's steps rise to the root and never pass it.
  let [tilt, curvature] = [total, 1];
  for (let step = 0, move = tilt; step < 100 && move > 1e-3 * tilt; step++) {
    let slope = 0;
    curvature = 0;
    for (const size of sizes) {
      const lean = 1 - 2 / (Math.exp(2 * tilt * size) + 1);
      slope += size * lean;
      curvature += size * size * (1 - lean * lean);
    }
    move = (total - slope) / curvature;
    tilt += move;
  }
  const cumulant = sum(sizes.map((size) => logCosh(tilt * size)));
  const root = Math.sqrt(2 * (tilt * total - cumulant));
  const deviate = root + Math.log((tilt * Math.sqrt(curvature)) / root) / root;
  // Where one term outweighs the rest, the correction can overshoot.
  const p = tTwoSided(Math.min(root, deviate), NEARLY_NORMAL) + atom;
  return p < 1 ? Math.max(p, 4 * atom) : 1;
}

const logCosh = (x: number) => Math.abs(x) + Math.log1p(Math.exp(-2 * Math.abs(x))) - Math.LN2;
