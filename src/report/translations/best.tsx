import { countColumn, LANGUAGE_COLUMN, textColumn } from "../../present/columns.js";
import { formatRank } from "../../present/format.js";
import type { Labelled } from "../../present/labels.js";
import {
  isCoarse,
  isLeader,
  QUALIFIED_COLUMN,
  STANDING_COLUMNS,
  shownRanking,
  unrankedWords,
} from "../../present/translations.js";
import type { GatedLanguage, Standing } from "../../record/translations.js";
import { DataTable, type HtmlColumn } from "../parts/table.js";
import type { Section } from "../run-page.js";

const FEWEST_SHOWN = 3;
const MOST_LEADERS = 4;
const EVIDENCE = {
  quality: "Quality metrics",
  embedding: "Embeddings only",
  metric: "A chosen metric",
  human: "People's ratings",
};

export const bestSection = (languages: readonly Labelled<GatedLanguage>[]): Section => ({
  title: "Best in each language",
  lead: "No other solution significantly beats a highlighted one. The numbers are the places that the evidence allows.",
  body: (
    <DataTable<Labelled<GatedLanguage>>
      rows={languages
        .toSorted((a, b) => a.label.localeCompare(b.label, "en"))
        .map((row) => ({ ...row, name: row.label }))}
      columns={[
        LANGUAGE_COLUMN,
        { title: "Best solutions", markup: (language) => <Leaders {...language} /> },
        countColumn("Solutions", ({ ranking, solutions }) => (ranking ?? solutions).length),
        textColumn("Evidence", ({ rankedBy }) => (rankedBy ? EVIDENCE[rankedBy.kind] : "Not enough")),
        QUALIFIED_COLUMN,
      ]}
    />
  ),
});

function Leaders(language: GatedLanguage) {
  const { ranking, explanation } = language;
  if (ranking === null)
    return (
      <div class="wrap">
        <span class="chip void">{unrankedWords(language)}</span> <small>{explanation}</small>
      </div>
    );
  const leaders = shownRanking(language).filter(isLeader);
  const runnersUp = isCoarse(language) ? [] : ranking.filter((ranked) => !isLeader(ranked));
  const shown = [...leaders, ...runnersUp].slice(0, Math.max(FEWEST_SHOWN, Math.min(MOST_LEADERS, leaders.length)));
  const further = leaders.slice(MOST_LEADERS).map(({ solution }) => solution);
  return (
    <div class="wrap">
      {shown.map(({ solution, rank }, place) => (
        <>
          <span class={place < leaders.length ? "chip leader" : "chip"}>
            <bdi>{solution}</bdi> <small>{formatRank(rank)}</small>
          </span>{" "}
        </>
      ))}
      {further.length > 0 && (
        <small title={further.join(", ")}>
          and {further.length} more
          {/* Lets the filter find every leader. */}
          <span hidden> {further.join(" ")}</span>
        </small>
      )}
    </div>
  );
}

const STRENGTH_METER: HtmlColumn<Standing> = {
  ...STANDING_COLUMNS.strength,
  markup: (row) => (
    <>
      <span class="meter" style={`--share:${row.strength.toFixed(3)}`} /> {STANDING_COLUMNS.strength.text(row)}
    </>
  ),
};

export const overallSection = (overall: readonly Standing[]): Section | false =>
  overall.length > 0 && {
    title: "Overall",
    lead: "Scores do not compare across languages, so this order comes from head-to-head results within each. Strength is the share of points that a solution would take against the whole field.",
    body: <DataTable rows={overall} columns={Object.values({ ...STANDING_COLUMNS, strength: STRENGTH_METER })} />,
  };
