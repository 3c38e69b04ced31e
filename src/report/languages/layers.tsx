import { capitalised } from "../../present/format.js";
import type { Labelled } from "../../present/labels.js";
import type { LanguageResult } from "../../record/languages.js";
import { mean } from "../../stats/descriptive.js";
import { type Curve, Curves } from "../charts/plot.js";
import { linearScale } from "../charts/scale.js";
import type { Section } from "../run-page.js";
import { byResource, resourceLegend, resourceLook } from "./resources.js";

type Languages = readonly Labelled<LanguageResult>[];

export function layersSection(languages: Languages, layers: readonly number[]): Section | false {
  const scores = (["alignment", "similarity"] as const).filter((score) =>
    languages.some((language) => language[score]),
  );
  return (
    layers.length > 1 &&
    scores.length > 0 && {
      title: "By layer",
      lead: "A thin line is a language, and a bold one the mean of a resource level.",
      body: (
        <div class="panels of-2">
          {scores.map((score) => (
            <LayerCurves {...{ languages, layers, score }} />
          ))}
        </div>
      ),
    }
  );
}

function LayerCurves({
  languages,
  layers,
  score,
}: {
  languages: Languages;
  layers: readonly number[];
  score: "alignment" | "similarity";
}) {
  const meanCurve = (members: Languages): Curve["points"] =>
    layers.flatMap((layer, index) => {
      const values = members.flatMap(({ perLayer }) => perLayer[index]?.[score] ?? []);
      return values.length > 0 ? [[layer, mean(values)] as const] : [];
    });
  const curves: Curve[] = [
    ...languages.map((language) => ({
      points: meanCurve([language]),
      look: resourceLook(language),
      label: language.label,
      isBold: false,
    })),
    ...byResource(languages).map(({ look, members }) => ({
      points: meanCurve(members),
      look,
      label: look.label,
      isBold: true,
    })),
  ];
  return (
    <Curves
      title={`${capitalised(score)} by layer`}
      legend={resourceLegend(languages)}
      x={linearScale(layers, { most: 8, leastStep: 1 })}
      xLabel="Layer"
      y={linearScale(
        curves.flatMap(({ points }) => points.map(([, value]) => value)),
        { most: 8 },
      )}
      yLabel={capitalised(score)}
      curves={curves}
    />
  );
}
