import { disputes, type Phrase, peoplesFindings } from "../../present/findings.js";
import { formatRank, hundredths, whole, withSpan } from "../../present/format.js";
import type { Labelled } from "../../present/labels.js";
import {
  comparisonColumns,
  differenceTitle,
  FEW_LANGUAGES,
  GATE_COLUMNS,
  gateRows,
  HUMAN_COLUMNS,
  humanRows,
  isCoarse,
  leadersOf,
  pairTitle,
  shownRanking,
  solutionColumns,
  solutionRows,
  unrankedWords,
  worstSegments,
} from "../../present/translations.js";
import type { GatedLanguage, HumanCheck, TranslationsRecord } from "../../record/translations.js";
import { Interval, LOOKS, Stroke } from "../charts/marks.js";
import { RowChart } from "../charts/row-chart.js";
import { endsOf, linearScale } from "../charts/scale.js";
import { Names, Said } from "../parts/names.js";
import { DataTable } from "../parts/table.js";
import type { Section } from "../run-page.js";
import { Quotes, Segment } from "./disagreements.js";
import { LanguageFaults } from "./faults.js";

type Language = Labelled<GatedLanguage>;

const LEGEND = [
  { ...LOOKS.blue, label: "Unbeaten" },
  { ...LOOKS.grey, label: "Beaten by another" },
];

export const eachLanguageSection = (languages: readonly Language[], record: TranslationsRecord): Section => ({
  title: "Each language",
  body: languages
    .toSorted((a, b) => a.label.localeCompare(b.label, "en"))
    .map((language) => (
      <details class="language" open={languages.length <= FEW_LANGUAGES}>
        <summary>
          <span>
            <bdi>{language.label}</bdi> {language.id !== language.label && <small dir="auto">{language.id}</small>}
          </span>
          <small>
            {language.ranking ? <Names of={leadersOf(language)} most={3} joiner="or" /> : unrankedWords(language)}
          </small>
        </summary>
        <Details {...{ language, record }} />
      </details>
    )),
});

function Details({ language, record }: { language: Language; record: TranslationsRecord }) {
  const columns = solutionColumns(record, language);
  const gates = gateRows([language]).filter(({ agreement }) => agreement !== null);
  const { comparisons, explanation, unlistedBy, ranking, human, disagreements } = language;
  return (
    <>
      <p class="lead">
        {explanation}{" "}
        {unlistedBy.length > 0 && (
          <>
            The makers of <Names of={unlistedBy} /> do not list this language.
          </>
        )}
      </p>
      {ranking && (isCoarse(language) ? <RankRanges {...language} /> : <Scores {...language} />)}
      {columns.length > 0 && <DataTable rows={solutionRows(language)} columns={columns} />}
      {disputes([language], record).map((phrase) => (
        <p class="lead">
          <Said phrase={phrase} />
        </p>
      ))}
      {comparisons[0] && (
        <>
          <h3>{differenceTitle(comparisons[0])}</h3>
          <DataTable rows={comparisons} columns={comparisonColumns(record, language)} />
        </>
      )}
      {worstSegments(language).map(({ title, segments }) => (
        <>
          <h3>{title}</h3>
          {segments.map((found) => (
            <Quotes {...found} code={language.code} />
          ))}
        </>
      ))}
      {gates.length > 0 && (
        <>
          <h3>The metrics' agreement on this run's solutions</h3>
          <DataTable
            rows={gates.map((row) => ({ ...row, pair: pairTitle(record, row.pair) }))}
            columns={Object.values(GATE_COLUMNS)}
          />
        </>
      )}
      {human && <People {...human} findings={peoplesFindings(language)} />}
      <LanguageFaults language={language} />
      {disagreements.length > 0 && <h3>Where the metrics disagree most</h3>}
      {disagreements.map((found) => (
        <Segment {...{ language, found }} />
      ))}
    </>
  );
}

function Scores({ label, ranking, rankedBy }: Language) {
  const scale = linearScale(ranking!.flatMap(({ score }) => endsOf(score)));
  const rows = ranking!.map(({ solution, rank, score }) => ({
    label: solution,
    figure: formatRank(rank),
    detail: withSpan(score, hundredths),
    marks: <Interval estimate={score} scale={scale} look={LEGEND[rank.best === 1 ? 0 : 1]!} />,
  }));
  const unit = rankedBy?.kind === "human" ? "mean rating" : "standard deviations from the average";
  return <RowChart title={`${label}: ${unit}, and rank`} legend={LEGEND} {...{ scale, rows }} />;
}

function RankRanges(language: Language) {
  const { label, ranking } = language;
  const scale = linearScale([0.5, ranking!.length + 0.5], { leastStep: 1 });
  const rows = shownRanking(language).map(({ solution, rank }) => ({
    label: solution,
    figure: formatRank(rank),
    detail: `rank ${formatRank(rank)}`,
    marks: (
      <Stroke
        from={scale.at(rank.best - 0.4)}
        to={scale.at(rank.worst + 0.4)}
        kind={`bar ${rank.best === 1 ? "deep" : "pale"}`}
      />
    ),
  }));
  return <RowChart title={`${label}: the places that the evidence allows`} {...{ scale, rows }} />;
}

function People({ findings, ...check }: HumanCheck & { findings: Phrase[] }) {
  const { ranking, solutions, segments } = check;
  return (
    <>
      <h3>Against people's ratings</h3>
      <p class="lead">
        People rated {whole(solutions)} solutions{segments > 0 && ` on ${whole(segments)} segments`}.{" "}
        {ranking &&
          `They reverse ${whole(ranking.reversed)} of the ${whole(ranking.claimed)} differences that the metrics find.`}{" "}
        {findings.map((phrase) => (
          <Said phrase={phrase} />
        ))}
      </p>
      <DataTable rows={humanRows(check)} columns={HUMAN_COLUMNS} />
    </>
  );
}
