import { decimal } from "../../present/format.js";
import type { Labelled } from "../../present/labels.js";
import type { LanguageResult } from "../../record/languages.js";
import { Scatter } from "../charts/plot.js";
import { figureScale, linearScale } from "../charts/scale.js";
import { resourceLegend, resourceLook } from "./resources.js";

type Language = Labelled<LanguageResult>;

interface Axis {
  label: string;
  of(language: Language): number | null | undefined;
}

/** The languages that have both figures. Nothing is drawn for fewer than two. */
export function LanguageScatter({ languages, x, y }: { languages: readonly Language[]; x: Axis; y: Axis }) {
  const shown = languages.filter((language) => x.of(language) != null && y.of(language) != null);
  if (shown.length < 2) return null;
  const points = shown.map((language) => ({
    x: x.of(language)!,
    y: y.of(language)!,
    look: resourceLook(language),
    label: language.label,
    detail: `${decimal(y.of(language))} against ${Number(x.of(language)!.toPrecision(4))}`,
  }));
  const xScale = figureScale(points.map((point) => point.x));
  return (
    <Scatter
      title={`${y.label} against ${x.label}`}
      legend={resourceLegend(shown)}
      x={xScale}
      xLabel={xScale.isLogarithmic ? `${x.label}, log scale` : x.label}
      y={linearScale(
        points.map((point) => point.y),
        { most: 8 },
      )}
      yLabel={y.label}
      points={points}
    />
  );
}
