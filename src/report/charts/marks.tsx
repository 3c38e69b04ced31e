import type { Box } from "../../stats/descriptive.js";
import type { Estimate } from "../../stats/intervals.js";
import type { Scale } from "./scale.js";

const SHAPES = {
  circle: "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
  diamond: "M0-5 5 0 0 5-5 0Z",
  triangle: "M0-4.8 4.8 3.8h-9.6Z",
  square: "M-3.6-3.6h7.2v7.2h-7.2Z",
  wedge: "M0 4.8 4.8-3.8h-9.6Z",
  tick: "M-1-5h2V5h-2Z",
  swatch: "M-6-6H6V6H-6Z",
};

/** Every colour comes with a shape of its own, for colour-blind readers and for print. */
export interface Look {
  /** Classes in assets/charts.css. */
  tone: string;
  shape: keyof typeof SHAPES;
}

export interface LegendEntry extends Look {
  label: string;
}

export const LOOKS = {
  blue: { tone: "blue", shape: "circle" },
  amber: { tone: "amber", shape: "diamond" },
  red: { tone: "red", shape: "triangle" },
  green: { tone: "green", shape: "square" },
  purple: { tone: "purple", shape: "wedge" },
  grey: { tone: "grey hollow", shape: "circle" },
  tick: { tone: "grey", shape: "tick" },
} as const satisfies Record<string, Look>;

export const Marker = ({ look, x, y }: { look: Look; x: number; y?: number }) => (
  <svg x={`${x}%`} y={y === undefined ? undefined : `${y}%`} class={`marker ${look.tone}`} role="presentation">
    <path d={SHAPES[look.shape]} />
  </svg>
);

/** A horizontal line between two places on the axis. */
export const Stroke = ({ from, to, kind }: { from: number; to: number; kind: string }) => (
  <line x1={`${from}%`} x2={`${to}%`} class={kind} />
);

export function Interval({ estimate, scale, look }: { estimate: Estimate | null; scale: Scale; look: Look }) {
  if (estimate === null) return null;
  const { value, low, high } = estimate;
  return (
    <>
      {low !== null && high !== null && <Stroke from={scale.at(low)} to={scale.at(high)} kind={`range ${look.tone}`} />}
      <Marker look={look} x={scale.at(value)} />
    </>
  );
}

export const BoxPlot = ({ box, at, tone }: { box: Box; at: Scale["at"]; tone: string }) => (
  <>
    <Stroke from={at(box.p5)} to={at(box.p95)} kind={`whisker ${tone}`} />
    <Stroke from={at(box.p25)} to={at(box.p75)} kind={`box ${tone}`} />
    <Marker look={{ tone: "ink", shape: "tick" }} x={at(box.p50)} />
  </>
);
