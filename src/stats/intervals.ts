import { mean, variance } from "./descriptive.js";
import { tCritical } from "./student.js";

/** The ends are null where there are too few observations for an interval. */
export type Estimate = { value: number; low: number | null; high: number | null };

/** A t interval around `value`, for a standard error from anywhere (a jackknife, say). */
export function errorInterval(value: number, standardError: number, degrees: number, level: number): Estimate {
  if (degrees < 1) return { value, low: null, high: null };
  const reach = tCritical(level, degrees) * standardError;
  return { value, low: value - reach, high: value + reach };
}

/** The mean of one or more values with its t interval. `level` is a share, such as 0.95. */
export function tInterval(values: ArrayLike<number>, level: number): Estimate {
  return errorInterval(mean(values), Math.sqrt(variance(values) / values.length), values.length - 1, level);
}

/** With this many degrees of freedom, t's critical values are the normal distribution's to six digits. */
export const NEARLY_NORMAL = 1e7;

/** A share of one or more trials with Wilson's score interval. */
export function wilson(successes: number, trials: number, level: number): Estimate {
  const z = tCritical(level, NEARLY_NORMAL);
  const value = successes / trials;
  const centre = (successes + (z * z) / 2) / (trials + z * z);
  const reach = (z * Math.sqrt(successes * (1 - value) + (z * z) / 4)) / (trials + z * z);
  return { value, low: successes === 0 ? 0 : centre - reach, high: successes === trials ? 1 : centre + reach };
}
