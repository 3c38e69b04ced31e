import { LANGUAGE_COLUMN } from "../../present/columns.js";
import { orderColumns, type RunNamer, scoreColumns, scoreFormat, shownChanges } from "../../present/compare.js";
import {
  capitalised,
  counted,
  finePercent,
  hundredths,
  lastPart,
  type NumberFormat,
  percent,
  withSpan,
} from "../../present/format.js";
import { labelled } from "../../present/labels.js";
import type { CompareRecord } from "../../record/compare.js";
import { Interval, type LegendEntry, LOOKS } from "../charts/marks.js";
import { RowChart } from "../charts/row-chart.js";
import { endsOf, linearScale } from "../charts/scale.js";
import { Name, Names } from "../parts/names.js";
import { DataTable } from "../parts/table.js";
import type { RunPage } from "../run-page.js";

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

/** Drops the owners from the runs' labels, as long as that keeps them apart. */
function shortLabels({ runs }: CompareRecord): RunNamer {
  return new Set(runs.map(({ label }) => lastPart(label))).size === runs.length ? lastPart : (label) => label;
}

function compareHeadline(record: CompareRecord) {
  const { runs, languages, changes } = record;
  const short = shortLabels(record);
  const all = counted(languages.length, "language");
  if (languages.some(({ winners }) => winners)) {
    const wins = runs.map(
      ({ label }) => languages.filter(({ winners }) => winners?.length === 1 && winners[0] === label).length,
    );
    const most = Math.max(...wins);
    const leaders = runs.filter((_, index) => wins[index] === most).map(({ label }) => short(label));
    if (most === 0) return `No model is clearly best in any of ${all}`;
    return (
      <>
        <Names of={leaders} /> {leaders.length > 1 ? "are each" : "is"} clearly best in {most} of {all}
      </>
    );
  }
  const [change] = changes;
  if (changes.length === 1 && change?.validated && change.languages.length > 0) {
    const count = (verdict: string) => change.languages.filter((language) => language.verdict === verdict).length;
    const [run, base] = [<Name>{short(change.run)}</Name>, <bdi>{short(change.base)}</bdi>];
    if (count("gain") + count("loss") === 0)
      return (
        <>
          {run} shows no clear change from {base} in any language
        </>
      );
    return (
      <>
        {run} gains in {counted(count("gain"), "language")} and loses in {count("loss")}, compared with {base}
      </>
    );
  }
  return (
    <>
      <Names of={runs.map(({ label }) => short(label))} most={3} />, side by side in {all}
    </>
  );
}

function compareFindings(record: CompareRecord) {
  const { changes, pairs, maxDrop } = record;
  const short = shortLabels(record);
  const moves = changes
    .filter(({ validated }) => validated)
    .map(({ run, base, languages, english }) => {
      const having = (verdict: string) => labelled(languages).filter((language) => language.verdict === verdict);
      const [losses, gains] = [having("loss"), having("gain").reverse()];
      const where = (some: typeof gains) => (some.length > 0 ? <Names of={some} /> : "no language");
      return (
        <>
          <Name>{short(run)}</Name> is significantly ahead of <Name>{short(base)}</Name> in {where(gains)}, and behind
          it in {where(losses)}.
          {english &&
            ` Its accuracy in English went from ${finePercent(english.before.value)} to ${finePercent(english.after.value)} (${english.verdict}).`}
        </>
      );
    });
  const correlations = pairs.flatMap(({ spearman }) => spearman ?? []).sort((a, b) => a - b);
  const range = [...new Set([correlations[0], correlations.at(-1)].map(hundredths))].join(" to ");
  return [
    maxDrop &&
      (maxDrop.exceeded.length === 0 ? (
        <>
          <b>Passed:</b> no significant loss is larger than {maxDrop.allowed}.
        </>
      ) : (
        <>
          <b>Failed:</b> the loss is significant and larger than {maxDrop.allowed} in{" "}
          <Names of={[...new Set(maxDrop.exceeded.map(({ id }) => id))]} most={8} />.
        </>
      )),
    ...moves,
    correlations.length > 0 && (
      <>
        The runs' orders of the languages have a rank correlation of {range}, where 1 is the same order and 0 unrelated
        ones.
      </>
    ),
  ];
}
