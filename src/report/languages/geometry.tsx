import { decimal, shortened } from "../../present/format.js";
import type { Labelled } from "../../present/labels.js";
import { SCORE_MEANINGS } from "../../present/languages.js";
import type { Geometry, LanguageResult, LanguagesRecord } from "../../record/languages.js";
import type { Box } from "../../stats/descriptive.js";
import { Figure } from "../charts/figure.js";
import type { Section } from "../run-page.js";
import { resourceLegend, resourceLook } from "./resources.js";
import { LanguageScatter } from "./scatter.js";

type Language = Labelled<LanguageResult>;

const SIDE = 120;
const TOP = 20;

export function geometrySection(
  all: readonly Language[],
  { geometryLayer, components }: LanguagesRecord["settings"],
): Section | false {
  const languages = all.filter(({ geometry }) => geometry !== null);
  const reach = languages.reduce((most, { geometry }) => Math.max(most, reachOf(geometry!)), Number.MIN_VALUE);
  const legend = resourceLegend(languages).map((entry) => ({ ...entry, shape: "swatch" as const }));
  return (
    languages.length > 0 && {
      title: "Geometry",
      lead: `How a language's texts spread out at layer ${geometryLayer}. Double variance, taken over the first ${components} principal components, is ${SCORE_MEANINGS.doubleVariance}.`,
      body: (
        <>
          <LanguageScatter
            languages={languages}
            x={{ label: "similarity", of: ({ similarity }) => similarity?.value }}
            y={{ label: "Double variance", of: ({ doubleVariance }) => doubleVariance }}
          />
          <Figure
            title="The first two principal components, on one scale"
            legend={legend}
            unfold={`Show all ${languages.length}`}
          >
            <div class="clouds">
              {languages.map((language) => (
                <Cloud language={language} reach={reach} />
              ))}
            </div>
          </Figure>
        </>
      ),
    }
  );
}

const reachOf = ({ points, boxes }: Geometry) =>
  Math.max(...[...points.flat(), ...boxes.flatMap(({ p5, p95 }) => [p5, p95])].map(Math.abs));

/** A language's texts, with a box plot of each component along its axis. */
function Cloud({ language, reach }: { language: Language; reach: number }) {
  const { points, boxes } = language.geometry!;
  const { tone } = resourceLook(language);
  const at = (value: number) => Number((SIDE / 2 + (value / reach) * (SIDE / 2 - 3)).toFixed(1));
  const boxPlot = (box: Box, transform: string) => (
    <g transform={transform}>
      <line class={`whisker ${tone}`} x1={at(box.p5)} x2={at(box.p95)} />
      <line class={`box slim ${tone}`} x1={at(box.p25)} x2={at(box.p75)} />
      <line class="whisker ink" x1={at(box.p50)} x2={at(box.p50)} y1={-3} y2={3} />
    </g>
  );
  return (
    <svg width={SIDE + 12} height={TOP + SIDE + 12} role="img">
      <title>{`${language.label}: double variance ${decimal(language.doubleVariance, 2)}`}</title>
      <text y={9}>{shortened(language.label, 19)}</text>
      <rect class="band" y={TOP} width={SIDE} height={SIDE} rx={3} />
      <path class={`dots ${tone}`} d={points.map(([x, y]) => `M${at(x)} ${(TOP + at(-y)).toFixed(1)}h0`).join("")} />
      {boxPlot(boxes[0], `translate(0 ${TOP + SIDE + 6})`)}
      {boxPlot(boxes[1], `translate(${SIDE + 6} ${TOP + SIDE}) rotate(-90)`)}
    </svg>
  );
}
