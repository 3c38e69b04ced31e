import type { Estimate } from "../stats/intervals.js";
import type { Rank } from "../stats/significance.js";

const NOT_MEASURED = "–";

export function decimal(value: number | null | undefined, digits = 3): string {
  if (value == null) return NOT_MEASURED;
  return value
    .toFixed(digits)
    .replace(/^-(?=[0.]*$)/, "")
    .replace("-", "−");
}

export const whole = (value: number | null | undefined) => value?.toLocaleString("en") ?? NOT_MEASURED;

export const percent = (share: number | null | undefined, digits = 0) =>
  share == null ? NOT_MEASURED : `${decimal(100 * share, digits)}%`;

export const times = (ratio: number | null | undefined) => (ratio == null ? NOT_MEASURED : `${decimal(ratio, 1)}×`);

export type NumberFormat = (value: number | null | undefined) => string;

export const hundredths: NumberFormat = (value) => decimal(value, 2);
export const finePercent: NumberFormat = (share) => percent(share, 1);

/** "0.230 to 0.254", or nothing where there is no interval. */
const span = (estimate: Estimate | null | undefined, format: NumberFormat = decimal) =>
  estimate?.low == null ? "" : `${format(estimate.low)} to ${format(estimate.high)}`;

/** "±0.012" for a symmetric interval, which saves room in a table. */
export function margin(estimate: Estimate | null | undefined, format: NumberFormat): string {
  if (estimate?.low == null || estimate.high === null) return "";
  const [below, above] = [estimate.value - estimate.low, estimate.high - estimate.value];
  return Math.abs(above - below) < 1e-9 ? `±${format(above)}` : span(estimate, format);
}

export function withSpan(estimate: Estimate | null, format: NumberFormat = decimal): string {
  return estimate === null ? "not measured" : `${format(estimate.value)} (${span(estimate, format) || "no interval"})`;
}

export function places(rank: Rank | null): string {
  if (rank === null) return NOT_MEASURED;
  return rank.best === rank.worst ? String(rank.best) : `${rank.best}–${rank.worst}`;
}

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** A hub model without its owner, and a file without its folders. */
export const lastPart = (name: string) => name.split(/[\\/]/).findLast(Boolean) ?? name;

/** Cuts the middle, because long names often differ only at their ends. */
export function shortened(text: string, most: number): string {
  const letters = [...text];
  if (letters.length <= most) return text;
  const tail = Math.floor(most / 3);
  return `${letters.slice(0, most - tail - 1).join("")}…${letters.slice(-tail).join("")}`;
}
