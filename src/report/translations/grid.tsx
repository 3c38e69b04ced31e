import { formatRank, shortened } from "../../present/format.js";
import type { Labelled } from "../../present/labels.js";
import type { GatedLanguage, Standing } from "../../record/translations.js";
import type { Rank } from "../../stats/significance.js";
import { Figure } from "../charts/figure.js";
import type { LegendEntry } from "../charts/marks.js";
import { roomFor } from "../charts/scale.js";
import type { Section } from "../run-page.js";

type Language = Labelled<GatedLanguage>;

const [RIGHT, ROW] = [60, 19];
const LONGEST_LABEL = 24;
const WIDTH = 1080;
const LEGEND: LegendEntry[] = [
  { tone: "deep", shape: "swatch", label: "Unbeaten" },
  { tone: "mid", shape: "swatch", label: "Top third" },
  { tone: "light", shape: "swatch", label: "Middle third" },
  { tone: "faint", shape: "swatch", label: "Bottom third" },
];

/** By the middle of the rank range, which claims no finer order than the evidence has. */
function toneOf({ best, worst }: Rank, solutions: number): string {
  return LEGEND[best === 1 ? 0 : 1 + Math.floor((3 * ((best + worst) / 2 - 0.5)) / solutions)]!.tone;
}

export function gridSection(languages: readonly Language[], overall: readonly Standing[]): Section | false {
  const ranked = languages.flatMap(({ ranking }) => ranking ?? []);
  const solutions = [...new Set([...overall, ...ranked].map(({ solution }) => solution))];
  if (languages.length < 2 || solutions.length === 0) return false;
  const room = (labels: string[]) => roomFor(labels.map((label) => shortened(label, LONGEST_LABEL)));
  const left = room(languages.map(({ label }) => label));
  const cell = Math.max(14, Math.min(56, Math.floor((WIDTH - left - RIGHT) / solutions.length)));
  // The heads are turned by 60 degrees.
  const top = Math.ceil(0.8 * room(solutions));
  const width = Math.max(cell * solutions.length, 100);
  const size = { width: left + width + RIGHT, height: top + languages.length * ROW };
  return {
    title: "Solutions by language",
    lead: "Solutions run from the strongest overall to the weakest. A cell is empty where one was not entered.",
    body: (
      <Figure title="Place of each solution" legend={LEGEND}>
        <div class="sideways">
          <svg
            {...size}
            viewBox={`0 0 ${size.width} ${size.height}`}
            role="img"
            aria-label="Place of each solution in each language"
          >
            {solutions.map((solution, index) => (
              <text class="small" transform={`translate(${left + (index + 0.5) * cell - 2} ${top - 6}) rotate(-60)`}>
                <title>{solution}</title>
                {shortened(solution, LONGEST_LABEL)}
              </text>
            ))}
            {languages.map((language, index) => (
              <g transform={`translate(${left} ${top + index * ROW})`}>
                <text class="end" x={-10} y={ROW / 2}>
                  {shortened(language.label, LONGEST_LABEL)}
                </text>
                {language.ranking ? (
                  <Places {...{ language, solutions, cell }} />
                ) : (
                  <Unmeasurable width={width} explanation={language.explanation} />
                )}
              </g>
            ))}
          </svg>
        </div>
      </Figure>
    ),
  };
}

const Places = ({
  language: { label, ranking },
  solutions,
  cell,
}: {
  language: Language;
  solutions: string[];
  cell: number;
}) =>
  ranking!.map(({ solution, rank }) => (
    <rect
      class={`cell ${toneOf(rank, ranking!.length)}`}
      x={solutions.indexOf(solution) * cell}
      width={cell - 1}
      height={ROW - 1}
    >
      <title>{`${label}, ${solution}: ${formatRank(rank)} of ${ranking!.length}`}</title>
    </rect>
  ));

function Unmeasurable({ width, explanation }: { width: number; explanation: string }) {
  const [words, height] = [80, ROW - 3];
  const stripes = Math.max(0, Math.floor((width - words - height) / 7));
  return (
    <g>
      <title>{explanation}</title>
      <text class="note" y={ROW / 2}>
        Cannot tell
      </text>
      <path
        class="hatch"
        d={`M${words} ${height + 1}${`l${height}-${height}m-${height - 7} ${height}`.repeat(stripes)}`}
      />
    </g>
  );
}
