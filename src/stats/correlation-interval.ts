import { pearson, spearman } from "./correlation.js";
import { type Estimate, NEARLY_NORMAL } from "./intervals.js";
import { tCritical } from "./student.js";

/** With Fisher's interval. Null for a constant side or under three points. */
export function pearsonEstimate(a: readonly number[], b: readonly number[], level: number): Estimate | null {
  return fisher(pearson(a, b), a.length, level, () => 1);
}

/** With Bonett and Wright's widening of Fisher's interval. */
export function spearmanEstimate(a: readonly number[], b: readonly number[], level: number): Estimate | null {
  return fisher(spearman(a, b), a.length, level, (value) => 1 + value ** 2 / 2);
}

function fisher(value: number | null, count: number, level: number, widen: (value: number) => number): Estimate | null {
  if (value === null || count < 3) return null;
  // A perfect correlation lies at infinity on Fisher's scale, where the interval would claim certainty.
  if (count === 3 || Math.abs(value) > 1 - 1e-12) return { value, low: null, high: null };
  const reach = tCritical(level, NEARLY_NORMAL) * Math.sqrt(widen(value) / (count - 3));
  return { value, low: Math.tanh(Math.atanh(value) - reach), high: Math.tanh(Math.atanh(value) + reach) };
}
