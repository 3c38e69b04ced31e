import type { ComponentChildren } from "preact";
import { shortened } from "../../present/format.js";
import { Figure } from "./figure.js";
import type { LegendEntry } from "./marks.js";
import { roomFor, type Scale } from "./scale.js";

interface ChartRow {
  label: string;
  /** Printed at the row's right end. */
  figure: string;
  /** Shown when the pointer rests on the row. */
  detail: string;
  /** Drawn around y = 0. */
  marks: ComponentChildren;
}

/** A labelled line across all rows. With `to`, the band from it to that end of the axis is shaded. */
export interface Guide {
  value: number;
  label: string;
  to?: "start" | "end";
}

interface RowChartProps {
  title: string;
  legend?: readonly LegendEntry[];
  scale: Scale;
  rows: readonly ChartRow[];
  guides?: readonly Guide[];
  rowHeight?: number;
  /** True for a chart that itself stands beside others. */
  isNarrow?: boolean;
}

const MOST_IN_ONE_COLUMN = 24;
const MOST_IN_A_PANEL = 45;

/** One row per item. Many rows are cut into panels on one scale, which stand side by side where there is room. */
export function RowChart({ title, legend, scale, rows, guides = [], rowHeight, isNarrow }: RowChartProps) {
  const columns = isNarrow || rows.length <= MOST_IN_ONE_COLUMN ? 1 : rows.length <= 2 * MOST_IN_A_PANEL ? 2 : 3;
  const perPanel = Math.min(MOST_IN_A_PANEL, Math.ceil(rows.length / columns));
  const longest = columns === 3 ? 19 : 26;
  const layout = {
    longest,
    left: roomFor(rows.map(({ label }) => shortened(label, longest))),
    right: roomFor(rows.map(({ figure }) => figure)),
    rowHeight: rowHeight ?? (perPanel > 30 ? 19 : 22),
  };
  const panels = Array.from({ length: Math.ceil(rows.length / perPanel) }, (_, index) => (
    <Panel {...{ title, scale, guides, ...layout }} rows={rows.slice(index * perPanel, (index + 1) * perPanel)} />
  ));
  return (
    <Figure title={title} legend={legend} unfold={`Show all ${rows.length}`}>
      <div class={`panels of-${columns}`}>{panels}</div>
    </Figure>
  );
}

type PanelProps = Omit<Required<RowChartProps>, "legend" | "isNarrow"> & {
  longest: number;
  left: number;
  right: number;
};

function Panel({ title, scale, rows, guides, rowHeight, longest, left, right }: PanelProps) {
  const top = guides.length > 0 ? 38 : 22;
  const height = top + rows.length * rowHeight;
  return (
    <svg class="chart" height={height} style={`padding:0 ${right}px 0 ${left}px`} role="img" aria-label={title}>
      {scale.ticks.map(({ at, label }) => (
        <>
          <line class="grid" x1={`${at}%`} x2={`${at}%`} y1={top - 2} y2={height} />
          <text class="tick middle" x={`${at}%`} y={top - 11}>
            {label}
          </text>
        </>
      ))}
      {guides.map((guide) => (
        <GuideLine {...guide} at={scale.at(guide.value)} top={top - 2} bottom={height} />
      ))}
      {rows.map(({ label, figure, detail, marks }, index) => (
        <g class="row" transform={`translate(0 ${top + (index + 0.5) * rowHeight})`}>
          <title>{`${label}: ${detail}`}</title>
          <line class="track" x2="100%" />
          <text class="end" x={-10}>
            {shortened(label, longest)}
          </text>
          {marks}
          <text class="tick end" x="100%" dx={right}>
            {figure}
          </text>
        </g>
      ))}
    </svg>
  );
}

function GuideLine({ label, to, at, top, bottom }: Guide & { at: number; top: number; bottom: number }) {
  const [from, width] = to === "start" ? [0, at] : [at, 100 - at];
  return (
    <>
      {to && <rect class="band" x={`${from}%`} width={`${width}%`} y={top} height={bottom - top} />}
      <line class="guide" x1={`${at}%`} x2={`${at}%`} y1={top} y2={bottom} />
      <text class={`note ${to === undefined ? "middle" : to === "start" ? "end" : ""}`} x={`${at}%`} y={9}>
        {label}
      </text>
    </>
  );
}
