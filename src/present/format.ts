// How numbers, lists and names are written, wherever people read them.
import type { Estimate } from "../stats/intervals.js";
import type { Rank } from "../stats/significance.js";

export const NOT_MEASURED = "–";

export type NumberFormat = (value: number | null | undefined) => string;

export function decimal(value: number | null | undefined, digits = 3): string {
  if (value == null) return NOT_MEASURED;
  return value
    .toFixed(digits)
    .replace(/^-(?=[0.]*$)/, "")
    .replace("-", "−");
}

export const percent = (share: number | null | undefined, digits = 0) =>
  share == null ? NOT_MEASURED : `${decimal(100 * share, digits)}%`;

export const whole: NumberFormat = (value) => value?.toString().replace(/\B(?=(\d{3})+$)/g, ",") ?? NOT_MEASURED;
export const times: NumberFormat = (ratio) => (ratio == null ? NOT_MEASURED : `${decimal(ratio, 1)}×`);
export const hundredths: NumberFormat = (value) => decimal(value, 2);
export const finePercent: NumberFormat = (share) => percent(share, 1);

/** For tables: "±0.012" where the interval is symmetric and its `ends` are not asked for, else "[0.230, 0.254]". */
export function formatInterval({ value, low, high }: Estimate, format: NumberFormat, ends = false): string {
  if (low === null || high === null) return "(no interval)";
  const isSymmetric = Math.abs(high + low - 2 * value) < 1e-9;
  return isSymmetric && !ends ? `±${format(high - value)}` : `[${format(low)}, ${format(high)}]`;
}

/** For sentences: "0.242 (0.230 to 0.254)". */
export function withSpan(estimate: Estimate | null, format: NumberFormat = decimal): string {
  if (estimate === null) return "not measured";
  const { value, low, high } = estimate;
  return `${format(value)} (${low === null ? "no interval" : `${format(low)} to ${format(high)}`})`;
}

export function formatRank(rank: Rank | null): string {
  if (rank === null) return NOT_MEASURED;
  return rank.best === rank.worst ? String(rank.best) : `${rank.best}–${rank.worst}`;
}

const BYTE_UNITS = ["B", "kB", "MB", "GB", "TB"];

export function formatBytes(bytes: number | null | undefined): string {
  if (bytes == null) return NOT_MEASURED;
  const power = Math.min(BYTE_UNITS.length - 1, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${BYTE_UNITS[power]}`;
}

export function formatDuration(seconds: number | null | undefined): string {
  if (seconds == null) return NOT_MEASURED;
  if (seconds < 100) return `${Math.ceil(seconds)} s`;
  if (seconds < 6000) return `${Math.round(seconds / 60)} min`;
  if (seconds < 2 * 86400) return `${(seconds / 3600).toFixed(1)} h`;
  return `${(seconds / 86400).toFixed(1)} days`;
}

/** "1 pair", "2,000 pairs". */
export const counted = (count: number, noun: string) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

/** "a, b, c", or the first `most` "and 5 more". */
export function listed(items: readonly string[], most = 12): string {
  return items.slice(0, most).join(", ") + (items.length > most ? ` and ${items.length - most} more` : "");
}

/** "a, b and c". */
export const joined = (items: readonly string[]): string => new Intl.ListFormat("en-GB").format(items);

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** A hub model without its owner, and a file without its folders. */
export const lastPart = (name: string) => name.split(/[\\/]/).findLast(Boolean) ?? name;

let scripts: Intl.DisplayNames | undefined;

/** "Cyrillic" for "Cyrl". */
export function scriptLabel(code: string): string {
  scripts ??= new Intl.DisplayNames("en", { type: "script" });
  return /^[a-z]{4}$/i.test(code) ? scripts.of(code)! : code;
}

export const RIGHT_TO_LEFT = /[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/gu;

/** Cuts the middle, because long names, such as a model's checkpoints, often differ only at their ends. */
export function shortened(text: string, most: number, widthOf = (some: string) => [...some].length): string {
  if (widthOf(text) <= most) return text;
  const letters = text.match(/\P{M}\p{M}{0,8}|\p{M}/gu)!;
  const ends = (kept: number) => `${letters.slice(0, kept).join("")}…${letters.slice(-kept).join("")}`;
  let kept = Math.floor(most / 2);
  while (kept > 1 && widthOf(ends(kept)) > most) kept--;
  return ends(kept);
}
