import { textColumn } from "../../present/columns.js";
import { capitalised, decimal, whole, withSpan } from "../../present/format.js";
import type { Labelled } from "../../present/labels.js";
import {
  FEW_LANGUAGES,
  groupColumns,
  hasAgreement,
  languageGroups,
  pairsThatRan,
  VERDICT_WORDS,
} from "../../present/translations.js";
import {
  type GatedLanguage,
  type LanguageGroup,
  OUTCOMES,
  type Outcome,
  type TranslationsRecord,
  type Verdict,
} from "../../record/translations.js";
import { Interval, type LegendEntry, LOOKS, Marker, Stroke } from "../charts/marks.js";
import { RowChart } from "../charts/row-chart.js";
import { endsOf, linearScale } from "../charts/scale.js";
import { DataTable } from "../parts/table.js";
import type { Section } from "../run-page.js";

type Languages = readonly Labelled<GatedLanguage>[];

const VERDICT_LOOKS = {
  agrees: LOOKS.blue,
  inconclusive: LOOKS.amber,
  disagrees: LOOKS.red,
  undiscriminating: LOOKS.purple,
  uncalibrated: LOOKS.grey,
  "not-run": LOOKS.grey,
};
const lookOf = (verdict: Verdict): LegendEntry => ({
  ...VERDICT_LOOKS[verdict],
  label: capitalised(VERDICT_WORDS[verdict]),
});

export function gateSection(languages: Languages, record: TranslationsRecord): Section | false {
  const pairs = pairsThatRan(record).filter((name) => languages.some(({ pairs }) => pairs[name]!.agreement));
  return (
    pairs.length > 0 && {
      title: "Where the metrics agree",
      lead: "Two independent metrics each order the translations of a sentence. A language qualifies when the whole interval of their agreement clears a minimum that was fixed beforehand. Agreement is lower among a few good solutions, so a language can also qualify on a wider field, published or run earlier.",
      body: pairs.map((name) => <Agreement {...{ languages, name, ...record.pairs[name]! }} />),
    }
  );
}

function Agreement({
  languages,
  name,
  metrics,
  minimum,
  provisional,
}: TranslationsRecord["pairs"][string] & { languages: Languages; name: string }) {
  const results = languages
    .map(({ label, pairs }) => ({ label, ...pairs[name]! }))
    .sort((a, b) => (b.agreement?.value ?? -2) - (a.agreement?.value ?? -2));
  const scale = linearScale([
    ...(minimum === null ? [0] : [minimum - 0.1, minimum + 0.1]),
    ...results.flatMap((result) => [endsOf(result.agreement), result.betterHalf?.value ?? []].flat()),
  ]);
  const rows = results.map(({ label, agreement, betterHalf, verdict, segments }) => ({
    label,
    figure: decimal(agreement?.value),
    detail: `${lookOf(verdict).label}, ${withSpan(agreement)} on ${whole(segments)} segments`,
    marks: [
      betterHalf && <Marker look={LOOKS.tick} x={scale.at(betterHalf.value)} />,
      <Interval estimate={agreement} scale={scale} look={lookOf(verdict)} />,
    ],
  }));
  const legend = [...new Set(results.flatMap(({ verdict, agreement }) => (agreement ? verdict : [])))].map(lookOf);
  if (results.some(({ betterHalf }) => betterHalf)) legend.push({ ...LOOKS.tick, label: "Among the better half" });
  const guides =
    minimum === null
      ? []
      : [{ value: minimum, label: `${provisional ? "provisional " : ""}minimum ${decimal(minimum)}` }];
  return <RowChart title={`${metrics.join(" and ")}, with 90% intervals`} {...{ legend, scale, rows, guides }} />;
}

const OUTCOME_LOOKS: Record<Outcome, LegendEntry> = {
  both: { tone: "deep", shape: "swatch", label: "Both kinds of metric agree enough" },
  one: { tone: "mid", shape: "swatch", label: "One kind agrees enough" },
  neither: { tone: "pale", shape: "swatch", label: "None does" },
};

export function groupsSection(record: TranslationsRecord): Section | false {
  const splits = languageGroups(record);
  const rows = splits.flatMap(([split, groups]) => groups.map((group) => ({ split, ...group })));
  return (
    record.languages.length > FEW_LANGUAGES &&
    hasAgreement(record) && {
      title: "By kind of language",
      lead: "In how many languages of each kind the metrics agree well enough on this run's solutions.",
      body: (
        <>
          <div class="panels of-3">
            {splits.map(([split, groups]) => (
              <Outcomes {...{ split, groups }} />
            ))}
          </div>
          <details class="more printed">
            <summary>Counts and agreement of each group</summary>
            <DataTable<(typeof rows)[number]>
              rows={rows}
              columns={[
                textColumn("Group", (row) => row.name),
                textColumn("Kind", (row) => row.split),
                ...groupColumns(record),
              ]}
            />
          </details>
        </>
      ),
    }
  );
}

function Outcomes({ split, groups }: { split: string; groups: readonly LanguageGroup[] }) {
  const scale = linearScale([0, ...groups.map(({ languages }) => languages)], { leastStep: 1 });
  const rows = groups.map((group) => {
    const { both, one, neither } = group.outcomes;
    const edges = [0, both, both + one, group.languages].map(scale.at);
    return {
      label: capitalised(group.name!),
      figure: `${both + one} of ${group.languages}`,
      detail: `${both} both, ${one} one, ${neither} neither`,
      marks: OUTCOMES.map((outcome, index) => (
        <Stroke from={edges[index]!} to={edges[index + 1]!} kind={`bar ${OUTCOME_LOOKS[outcome].tone}`} />
      )),
    };
  });
  const legend = OUTCOMES.filter((outcome) => groups.some(({ outcomes }) => outcomes[outcome] > 0)).map(
    (outcome) => OUTCOME_LOOKS[outcome],
  );
  return <RowChart title={split} {...{ legend, scale, rows }} isNarrow />;
}
