import type { Estimate } from "../stats/intervals.js";
import type { Rank } from "../stats/significance.js";

export const NOT_MEASURED = "-";

/** Users' text on one line, without anything that a terminal would obey: escape codes and direction overrides. */
export function plain(text: string): string {
  return text.replace(/[\t\n\r\u2028\u2029]/g, " ").replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "");
}

export function plainLines(text: string): string {
  return text.split("\n").map(plain).join("\n");
}

export function formatNumber(value: number | null | undefined, digits = 3): string {
  return value == null ? NOT_MEASURED : value.toFixed(digits).replace(/^-(?=[0.]*$)/, "");
}

/** "0.242 ±0.013", for a symmetric interval. */
export function formatMargin(estimate: Estimate | null, digits = 3): string {
  if (estimate === null) return NOT_MEASURED;
  const { value, low, high } = estimate;
  const margin = low === null || high === null ? "?".padEnd(digits + 2) : formatNumber((high - low) / 2, digits);
  return `${formatNumber(value, digits)} ±${margin}`;
}

/** "0.87 [0.82, 0.91]". */
export function formatInterval(estimate: Estimate | null, digits = 3): string {
  if (estimate === null) return NOT_MEASURED;
  const [value, low, high] = [estimate.value, estimate.low, estimate.high].map((end) => formatNumber(end, digits));
  return estimate.low === null ? `${value} (no interval)` : `${value} [${low}, ${high}]`;
}

export function formatRank(rank: Rank | null): string {
  if (rank === null) return NOT_MEASURED;
  return rank.best === rank.worst ? String(rank.best) : `${rank.best}-${rank.worst}`;
}
