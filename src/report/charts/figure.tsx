import type { ComponentChildren } from "preact";
import { type LegendEntry, Marker } from "./marks.js";

interface FigureProps {
  title: string;
  legend?: readonly LegendEntry[];
  /** Labels the button that unfolds a tall figure. Without it, the figure is never folded. */
  unfold?: string;
  children: ComponentChildren;
}

/** browser/save-chart.ts saves the SVG inside it, and the elements of class `words`, as one picture. */
export const Figure = ({ title, legend = [], unfold, children }: FigureProps) => (
  <figure>
    <figcaption>
      <strong class="words">{title}</strong>
      <span class="legend">
        {legend.map((entry) => (
          <span>
            <svg width="14" height="14" aria-hidden="true">
              <Marker look={entry} x={50} y={50} />
            </svg>
            <span class="words">{entry.label}</span>
          </span>
        ))}
      </span>
      <button type="button" class="save" hidden>
        Save SVG
      </button>
    </figcaption>
    <div class="frame">{children}</div>
    {unfold && (
      <button type="button" class="unfold">
        {unfold}
      </button>
    )}
  </figure>
);
