import { LANGUAGE_COLUMN } from "../../present/columns.js";
import { orderColumns, type RunNamer, scoreColumns, scoreFormat, shownChanges } from "../../present/compare.js";
import { capitalised, counted, type NumberFormat, percent, withSpan } from "../../present/format.js";
import type { CompareRecord } from "../../record/compare.js";
import { Interval, type LegendEntry, LOOKS } from "../charts/marks.js";
import { RowChart } from "../charts/row-chart.js";
import { endsOf, linearScale } from "../charts/scale.js";
import { labelled } from "../labels.js";
import { DataTable } from "../parts/table.js";
import type { RunPage } from "../run-page.js";
import { compareFindings, compareHeadline, shortLabels } from "./compare-findings.js";

const RUN_LOOKS = [LOOKS.blue, LOOKS.amber, LOOKS.green, LOOKS.purple, LOOKS.red, LOOKS.grey];
const CHANGES = {
  gain: { ...LOOKS.blue, label: "Significant gain" },
  loss: { ...LOOKS.red, label: "Significant loss" },
  unclear: { ...LOOKS.grey, label: "Unclear" },
} satisfies Record<string, LegendEntry>;

interface View extends CompareRecord {
  short: RunNamer;
  number: NumberFormat;
  tickLabel?: (tick: number) => string;
}

export function comparePage(record: CompareRecord): RunPage {
  const { runs, score, warnings, signature } = record;
  const short = shortLabels(record);
  const view = { ...record, short, number: scoreFormat(record), tickLabel: score === "accuracy" ? percent : undefined };
  const shown = shownChanges(record);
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
        body: [
          runs.length <= RUN_LOOKS.length && <SideBySide {...view} />,
          <DataTable rows={record.languages} columns={[LANGUAGE_COLUMN, ...scoreColumns(record, short)]} />,
        ],
      },
      shown.length > 0 && {
        title: "Gains and losses",
        lead: "Significance is Holm-corrected over the languages, so an interval can miss zero while the change stays unclear.",
        body: shown.map((change) => <Changes view={view} {...change} />),
      },
      {
        title: "Agreement on the order",
        lead: "The common sublist is the largest share of the languages that two runs put in the same order.",
        body: <DataTable rows={record.pairs} columns={Object.values(orderColumns(short))} />,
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
