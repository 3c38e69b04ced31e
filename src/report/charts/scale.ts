import { decimal } from "../../present/format.js";
import type { Estimate } from "../../stats/intervals.js";

export interface Scale {
  /** Where a value lies on the axis, from 0 to 100. Charts are laid out in percent, so they fit any width. */
  at(value: number): number;
  ticks: { at: number; label: string }[];
}

const rounded = (position: number) => Math.round(position * 100) / 100;

export const endsOf = (estimate: Estimate | null | undefined): number[] =>
  estimate ? [estimate.low ?? estimate.value, estimate.high ?? estimate.value] : [];

const extent = (values: readonly number[]): [number, number] =>
  values.length === 0 ? [0, 1] : [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];

interface LinearOptions {
  label?: (tick: number) => string;
  /** At most this many ticks, give or take one. The default fits a row chart on a phone. */
  most?: number;
  /** The smallest distance between ticks, such as 1 for counts. */
  leastStep?: number;
}

/** Covers the values with a little room to spare, and puts ticks on round numbers. */
export function linearScale(
  values: readonly number[],
  { label, most: mostTicks = 5, leastStep = 0 }: LinearOptions = {},
): Scale {
  const [least, most] = extent(values);
  const room = (most - least) * 0.04 || Math.abs(most) * 0.1 || 1;
  const [low, high] = [least === 0 ? 0 : least - room, most + room];
  const rough = Math.max((high - low) / mostTicks, leastStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].find((factor) => factor * power >= rough)! * power;
  const digits = Math.min(20, Math.max(0, -Math.floor(Math.log10(step) + 1e-9)));
  const at = (value: number) => rounded((100 * (value - low)) / (high - low));
  const first = Math.ceil(low / step);
  const ticks = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
  return { at, ticks: ticks.map((tick) => ({ at: at(tick), label: label?.(tick) ?? decimal(tick, digits) })) };
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 2 });

/** For a user's own figures: logarithmic where they span a hundredfold or more, with any zeros set apart. */
export function figureScale(values: readonly number[]): Scale & { isLogarithmic: boolean } {
  const [least, most] = extent(values.filter((value) => value !== 0));
  if (least <= 0 || most / least < 100) {
    return {
      ...linearScale(values, { most: 7, label: most >= 10_000 ? compact.format : undefined }),
      isLogarithmic: false,
    };
  }
  const [low, high] = [Math.floor(Math.log10(least)), Math.log10(most)];
  const start = values.includes(0) ? 16 : 2;
  const at = (value: number) =>
    value === 0 ? 3 : rounded(start + ((97 - start) * (Math.log10(value) - low)) / (high - low));
  const stride = Math.ceil((high - low) / 5);
  const powers = Array.from({ length: Math.floor((high - low) / stride) + 1 }, (_, i) => 10 ** (low + i * stride));
  const ticks = [...(values.includes(0) ? [0] : []), ...powers];
  return { at, ticks: ticks.map((tick) => ({ at: at(tick), label: compact.format(tick) })), isLogarithmic: true };
}

/** Roughly the pixels that the widest of these labels takes, with a gap. The reader's font is not known here. */
export function roomFor(labels: readonly string[]): number {
  const widthOf = (label: string) =>
    6.3 * label.length +
    2.4 * (label.match(/[\p{Lu}\dmw→]/gu)?.length ?? 0) +
    6.2 * (label.match(/[\u2e80-\ud7af]/g)?.length ?? 0);
  return Math.ceil(labels.reduce((most, label) => Math.max(most, widthOf(label)), 0)) + 12;
}
