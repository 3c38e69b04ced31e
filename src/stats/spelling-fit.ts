import { mean } from "./descriptive.js";

/** The slope of random weights. It counts for about six ordinary pairs, and settles a fit whose pairs all share alike. */
const PRIOR = { slope: 0.65, weight: 0.1 };
/** The first shared name draws two texts' states together more than the next does. */
const POWER = 0.85;

/**
 * Regresses `scores` on shared `spelling`. The intercept is the score of a pair that shares nothing, and the mean of
 * `pseudoValues`, whose spread comes from a jackknife that redoes the fit. NaN marks a pair that was left out.
 */
export function withoutSpelling(scores: Float64Array, spelling: Float64Array) {
  const shared = spelling.map((value) => Math.sign(value) * Math.abs(value) ** POWER);
  const rows = [...scores.keys()].filter((row) => !Number.isNaN(scores[row]));
  const count = rows.length;
  const [x, y] = [mean(rows.map((row) => shared[row]!)), mean(rows.map((row) => scores[row]!))];
  let [squares, products] = [PRIOR.weight, PRIOR.weight * PRIOR.slope];
  for (const row of rows) {
    squares += (shared[row]! - x) ** 2;
    products += (shared[row]! - x) * (scores[row]! - y);
  }
  const slope = products / squares;
  const intercepts = scores.map((score, row) => {
    const [dx, dy, pull] = [shared[row]! - x, score - y, count / (count - 1)];
    return y - dy / (count - 1) - ((products - pull * dx * dy) / (squares - pull * dx * dx)) * (x - dx / (count - 1));
  });
  const [intercept, centre] = [y - slope * x, mean(rows.map((row) => intercepts[row]!))];
  return {
    intercept,
    explained: shared.map((value) => slope * value),
    pseudoValues: intercepts.map((value) => intercept + (count - 1) * (centre - value)),
  };
}
