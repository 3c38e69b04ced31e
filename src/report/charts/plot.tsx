import type { ComponentChildren } from "preact";
import { shortened } from "../../present/format.js";
import { Figure } from "./figure.js";
import { type LegendEntry, type Look, Marker } from "./marks.js";
import type { Scale } from "./scale.js";

interface PlotProps {
  title: string;
  legend: readonly LegendEntry[];
  x: Scale;
  xLabel: string;
  y: Scale;
  yLabel: string;
}

const HEIGHT = 280;

const Plot = ({ title, legend, x, xLabel, y, yLabel, children }: PlotProps & { children: ComponentChildren }) => (
  <Figure title={title} legend={legend}>
    <svg class="chart plot" height={HEIGHT} role="img" aria-label={title}>
      <text class="note" x={-44} y={-16}>{`↑ ${yLabel}`}</text>
      {y.ticks.map(({ at, label }) => (
        <>
          <line class="grid" x2="100%" y1={`${100 - at}%`} y2={`${100 - at}%`} />
          <text class="tick end" x={-8} y={`${100 - at}%`}>
            {label}
          </text>
        </>
      ))}
      <line class="axis" x2="100%" y1="100%" y2="100%" />
      {x.ticks.map(({ at, label }) => (
        <>
          <line class="axis" x1={`${at}%`} x2={`${at}%`} y1={HEIGHT} y2={HEIGHT + 4} />
          <text class="tick middle" x={`${at}%`} y={HEIGHT + 15}>
            {label}
          </text>
        </>
      ))}
      <text class="note end" x="100%" y={HEIGHT + 34}>{`${shortened(xLabel, 44)} →`}</text>
      {children}
    </svg>
  </Figure>
);

interface Point {
  x: number;
  y: number;
  look: Look;
  label: string;
  detail: string;
}

export function Scatter({ points, ...frame }: PlotProps & { points: readonly Point[] }) {
  const placed = points.map((point) => ({ ...point, x: frame.x.at(point.x), y: 100 - frame.y.at(point.y) }));
  return (
    <Plot {...frame}>
      {placed.map(({ x, y, look, label, detail }) => (
        <g>
          <title>{`${label}: ${detail}`}</title>
          <Marker look={look} x={x} y={y} />
        </g>
      ))}
      {freeLabels(placed).map(({ x, y, text, side }) => (
        <text class={side < 0 ? "tick end" : "tick"} x={`${x}%`} y={`${y}%`} dx={8 * side}>
          {text}
        </text>
      ))}
    </Plot>
  );
}

/** In percent of the narrowest plot, a phone's. */
const LETTER = 2.1;
const LINE = 4.2;

/** Labels the points that have room beside them, where no other point or label lies. */
function freeLabels(points: readonly Point[]) {
  const taken = points.map(({ x, y }) => ({ from: x - 1, to: x + 1, y }));
  return points.flatMap(({ x, y, label }) => {
    const text = shortened(label, 16);
    for (const side of [1, -1]) {
      const [near, far] = [x + 2 * side, x + (3 + text.length * LETTER) * side];
      const [from, to] = [Math.min(near, far), Math.max(near, far)];
      const collides = taken.some((other) => Math.abs(other.y - y) < LINE && other.from < to && other.to > from);
      if (from < 0 || to > 102 || collides) continue;
      taken.push({ from, to, y });
      return { x, y, text, side };
    }
    return [];
  });
}

export interface Curve {
  points: readonly (readonly [number, number])[];
  look: Look;
  label: string;
  /** A bold curve has markers. */
  isBold: boolean;
}

export const Curves = ({ curves, ...frame }: PlotProps & { curves: readonly Curve[] }) => (
  <Plot {...frame}>
    {curves.map(({ points, look, label, isBold }) => {
      const placed = points.map(([x, y]) => [frame.x.at(x), Number((100 - frame.y.at(y)).toFixed(2))] as const);
      return (
        <g>
          <title>{label}</title>
          <svg viewBox="0 0 100 100" preserveAspectRatio="none" role="presentation">
            <polyline class={`curve ${look.tone}${isBold ? " bold" : ""}`} points={placed.join(" ")} />
          </svg>
          {isBold && placed.map(([x, y]) => <Marker look={look} x={x} y={y} />)}
        </g>
      );
    })}
  </Plot>
);
