export type Box = Record<"p5" | "p25" | "p50" | "p75" | "p95", number>;

/** Percentiles of one or more values, interpolated as NumPy does by default. */
export function boxOf(values: ArrayLike<number>): Box {
  const sorted = Float64Array.from(values).sort();
  const at = (share: number) => {
    const place = share * (sorted.length - 1);
    const below = sorted[Math.floor(place)]!;
    return below + (place % 1) * (sorted[Math.ceil(place)]! - below);
  };
  return { p5: at(0.05), p25: at(0.25), p50: at(0.5), p75: at(0.75), p95: at(0.95) };
}
