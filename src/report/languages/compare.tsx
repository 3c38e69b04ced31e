import { LANGUAGE_COLUMN } from "../../present/columns.js";
import {
  allChanges,
  failedChecks,
  hasOrder,
  orderColumns,
  type RunNamer,
  SCORE_NAMES,
  type ScoreChanges,
  type ScoreTable,
  scoreColumns,
  scoreFormat,
  scoreTables,
  scoreTitle,
  shortLabels,
  shownChanges,
} from "../../present/compare.js";
import { counted, finePercent, hundredths, percent, withSpan } from "../../present/format.js";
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

export function comparePage(record: CompareRecord): RunPage {
  const { runs, score, warnings, signature } = record;
  const short = shortLabels(record);
  const shown = shownChanges(record);
  return {
    title: `${counted(runs.length, "run")} by ${SCORE_NAMES[score]}`,
    question: "How do these models compare, language by language?",
    headline: compareHeadline(record),
    findings: compareFindings(record),
    limit: "A difference in a score says where to look, not how the models will do at your task.",
    cautions: warnings,
    sections: [
      {
        title: "Side by side",
        body: scoreTables(record).flatMap((table) => [
          runs.length <= RUN_LOOKS.length ? (
            <SideBySide {...{ runs, short, ...table }} />
          ) : (
            <h3>{scoreTitle(table.score)}</h3>
          ),
          <DataTable rows={table.languages} columns={[LANGUAGE_COLUMN, ...scoreColumns(record, table, short)]} />,
        ]),
      },
      shown.length > 0 && {
        title: "Gains and losses",
        lead: "Significance is Holm-corrected over the languages, so an interval can miss zero while the change stays unclear.",
        body: shown.map((change) => <Changes short={short} {...change} />),
      },
      hasOrder(record) && {
        title: "Agreement on the order",
        lead: "The common sublist is the largest share of the languages that two runs put in the same order.",
        body: <DataTable rows={record.pairs} columns={Object.values(orderColumns(short))} />,
      },
    ],
    facts: Object.fromEntries(runs.map(({ label, signature }) => [label, signature])),
    signature,
  };
}

function SideBySide({ runs, languages, score, short }: ScoreTable & { runs: CompareRecord["runs"]; short: RunNamer }) {
  const [number, tickLabel] = [scoreFormat(score), score === "accuracy" ? percent : undefined];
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
  return <RowChart title={scoreTitle(score)} {...{ legend, scale, rows }} rowHeight={16 + 5 * runs.length} />;
}

function Changes({ short, score, base, run, validated, languages }: ScoreChanges & { short: RunNamer }) {
  const [number, tickLabel] = [scoreFormat(score), score === "accuracy" ? percent : undefined];
  const scale = linearScale([0, ...languages.flatMap(({ difference }) => endsOf(difference))], { label: tickLabel });
  const rows = labelled(languages).map(({ label, difference, verdict }) => ({
    label,
    figure: `${difference.value > 0 ? "+" : ""}${number(difference.value)}`,
    detail: `${withSpan(difference, number)}, ${verdict}`,
    marks: <Interval estimate={difference} scale={scale} look={CHANGES[verdict]} />,
  }));
  const title = `${short(run)} minus ${short(base)}: ${SCORE_NAMES[score]}${validated ? "" : " (unvalidated)"}`;
  return (
    <RowChart {...{ title, scale, rows }} legend={Object.values(CHANGES)} guides={[{ value: 0, label: "no change" }]} />
  );
}

function compareHeadline(record: CompareRecord) {
  const { runs, changes, bitsPerByte } = record;
  const languages = bitsPerByte ?? record.languages;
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
  const moves = allChanges(record)
    .filter(({ validated }) => validated)
    .map(({ run, base, score, languages }) => {
      const english = score === record.score && changes.find((change) => change.run === run)!.english;
      const having = (verdict: string) => labelled(languages).filter((language) => language.verdict === verdict);
      const [losses, gains] = [having("loss"), having("gain").reverse()];
      const where = (some: typeof gains) => (some.length > 0 ? <Names of={some} /> : "no language");
      return (
        <>
          In {SCORE_NAMES[score]}, <Name>{short(run)}</Name> is significantly ahead of <Name>{short(base)}</Name> in{" "}
          {where(gains)}, and behind it in {where(losses)}.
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
          <bdi>{failedChecks(record, short)}</bdi>.
        </>
      )),
    ...moves,
    hasOrder(record) && correlations.length > 0 && (
      <>
        The runs' orders of the languages have a rank correlation of {range}, where 1 is the same order and 0 unrelated
        ones.
      </>
    ),
  ];
}
