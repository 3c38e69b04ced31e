import { counted } from "../../present/format.js";
import type { CompareRecord } from "../../record/compare.js";
import { Interval, type LegendEntry, LOOKS } from "../charts/marks.js";
import { RowChart } from "../charts/row-chart.js";
import { endsOf, linearScale } from "../charts/scale.js";
import {
  capitalised,
  decimal,
  finePercent,
  hundredths,
  type NumberFormat,
  percent,
  whole,
  withSpan,
} from "../format.js";
import { labelled } from "../labels.js";
import { Names } from "../parts/names.js";
import { DataTable, LANGUAGE_COLUMN } from "../parts/table.js";
import type { RunPage } from "../run-page.js";
import { compareFindings, compareHeadline, shortLabels } from "./compare-findings.js";

const RUN_LOOKS = [LOOKS.blue, LOOKS.amber, LOOKS.green, LOOKS.purple, LOOKS.red, LOOKS.grey];
const CHANGES = {
  gain: { ...LOOKS.blue, label: "Significant gain" },
  loss: { ...LOOKS.red, label: "Significant loss" },
  unclear: { ...LOOKS.grey, label: "Unclear" },
} satisfies Record<string, LegendEntry>;

interface View extends CompareRecord {
  short(label: string): string;
  number: NumberFormat;
  tickLabel?: (tick: number) => string;
}

export function comparePage(record: CompareRecord): RunPage {
  const { runs, score, changes, warnings, signature } = record;
  const short = shortLabels(record);
  const view: View =
    score === "accuracy"
      ? { ...record, short, number: finePercent, tickLabel: percent }
      : { ...record, short, number: decimal };
  const shown = changes.filter(({ validated, languages }) => (validated || record.maxDrop) && languages.length > 0);
  return {
    title: `${counted(runs.length, "run")} by ${score}`,
    question: "How do these models compare, language by language?",
    headline: compareHeadline(record),
    findings: compareFindings(record),
    limit: "A difference in a score says where to look, not how the models will do at your task.",
    cautions: warnings,
    sections: [
      {
        title: "Side by side",
        body: [runs.length <= RUN_LOOKS.length && <SideBySide {...view} />, <Scores {...view} />],
      },
      shown.length > 0 && {
        title: "Gains and losses",
        lead: "Significance is Holm-corrected over the languages, so an interval can miss zero while the change stays unclear.",
        body: shown.map((change) => <Changes view={view} {...change} />),
      },
      {
        title: "Agreement on the order",
        lead: "The common sublist is the largest share of the languages that two runs put in the same order.",
        body: <Agreement {...view} />,
      },
    ],
    facts: Object.fromEntries(runs.map(({ label, signature }) => [label, signature])),
    signature,
  };
}

function SideBySide({ runs, languages, score, short, number, tickLabel }: View) {
  const scale = linearScale([0, ...languages.flatMap(({ scores }) => scores.flatMap(endsOf))], { label: tickLabel });
  const rows = labelled(languages).map(({ label, scores }) => ({
    label,
    figure: "",
    detail: runs.map((run, index) => `\n${short(run.label)} ${withSpan(scores[index]!, number)}`).join(""),
    marks: scores.map((estimate, index) => (
      <g transform={`translate(0 ${(index - (runs.length - 1) / 2) * 5})`}>
        <Interval estimate={estimate} scale={scale} look={RUN_LOOKS[index]!} />
      </g>
    )),
  }));
  const legend = runs.map(({ label }, index) => ({ ...RUN_LOOKS[index]!, label: short(label) }));
  return (
    <RowChart
      title={`${capitalised(score)}, with 95% intervals`}
      {...{ legend, scale, rows }}
      rowHeight={16 + 5 * runs.length}
    />
  );
}

const Scores = ({ runs, languages, short, number }: View) => (
  <DataTable
    rows={languages}
    columns={(column) => [
      LANGUAGE_COLUMN,
      ...runs.map(({ label }, index) => column.estimate(short(label), (row) => row.scores[index], number)),
      languages.some(({ winners }) => winners) && {
        title: "Best",
        cell: ({ winners }) =>
          winners && (winners.length === runs.length ? "cannot tell" : <Names of={winners.map(short)} joiner="or" />),
      },
    ]}
  />
);

function Changes({ view, base, run, validated, languages }: CompareRecord["changes"][number] & { view: View }) {
  const { short, number, tickLabel } = view;
  const scale = linearScale([0, ...languages.flatMap(({ difference }) => endsOf(difference))], { label: tickLabel });
  const rows = labelled(languages).map(({ label, difference, verdict }) => ({
    label,
    figure: `${difference.value > 0 ? "+" : ""}${number(difference.value)}`,
    detail: `${withSpan(difference, number)}, ${verdict}`,
    marks: <Interval estimate={difference} scale={scale} look={CHANGES[verdict]} />,
  }));
  const title = `${short(run)} minus ${short(base)}${validated ? "" : " (unvalidated)"}`;
  return (
    <RowChart {...{ title, scale, rows }} legend={Object.values(CHANGES)} guides={[{ value: 0, label: "no change" }]} />
  );
}

const Agreement = ({ pairs, short }: View) => (
  <DataTable
    rows={pairs}
    columns={(column) => [
      column.text("Run", ({ a }) => short(a)),
      column.text("Other run", ({ b }) => short(b)),
      column.number("Languages", (pair) => pair.languages, whole),
      column.number("Common sublist", (pair) => pair.commonSublist, hundredths),
      column.number("By chance", (pair) => pair.randomSublist, hundredths),
      column.number("Spearman", (pair) => pair.spearman, hundredths),
      column.number("Kendall", (pair) => pair.kendall, hundredths),
    ]}
  />
);
