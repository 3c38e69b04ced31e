import type { Standing } from "../../record/translations.js";
import type { GatedLanguage } from "../../record/translations-language.js";
import { decimal, places, whole } from "../format.js";
import type { Labelled } from "../labels.js";
import { DataTable, LANGUAGE_COLUMN } from "../parts/table.js";
import type { Section } from "../run-page.js";
import { leadersOf } from "./findings.js";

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
    <DataTable
      rows={languages
        .toSorted((a, b) => a.label.localeCompare(b.label, "en"))
        .map((row) => ({ ...row, name: row.label }))}
      columns={(column) => [
        LANGUAGE_COLUMN,
        { title: "Best solutions", cell: (language) => <Leaders {...language} /> },
        column.number("Solutions", ({ ranking, solutions }) => (ranking ?? solutions).length, whole),
        column.text("Evidence", ({ rankedBy }) => (rankedBy ? EVIDENCE[rankedBy.kind] : "Not enough")),
      ]}
    />
  ),
});

function Leaders(language: GatedLanguage) {
  const { ranking, rankedBy, explanation } = language;
  if (ranking === null)
    return (
      <div class="wrap">
        <span class="chip void">Cannot tell</span> <small>{explanation}</small>
      </div>
    );
  const leaders = leadersOf(language).map((leader) => ranking.find(({ solution }) => solution === leader)!);
  const runnersUp = rankedBy?.kind === "embedding" ? [] : ranking.filter(({ rank }) => rank.best > 1);
  const shown = [...leaders, ...runnersUp].slice(0, Math.max(FEWEST_SHOWN, Math.min(MOST_LEADERS, leaders.length)));
  const further = leaders.slice(MOST_LEADERS).map(({ solution }) => solution);
  return (
    <div class="wrap">
      {shown.map(({ solution, rank }) => (
        <>
          <span class={rank.best === 1 ? "chip leader" : "chip"}>
            <bdi>{solution}</bdi> <small>{places(rank)}</small>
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

export const overallSection = (languages: readonly GatedLanguage[], overall: readonly Standing[]): Section | false =>
  overall.length > 0 &&
  languages.filter(({ ranking }) => ranking).length > 1 && {
    title: "Overall",
    lead: "Scores do not compare across languages, so this order comes from head-to-head results within each. Strength is the share of points that a solution would take against the whole field.",
    body: (
      <DataTable
        rows={overall}
        columns={(column) => [
          column.text("Solution", (row) => row.solution),
          {
            title: "Strength",
            order: (row) => row.strength,
            cell: ({ strength }) => (
              <>
                <span class="meter" style={`--share:${strength.toFixed(3)}`} /> {decimal(strength, 2)}
              </>
            ),
          },
          column.number("Wins", (row) => row.wins, whole),
          column.number("Ties", (row) => row.ties, whole),
          column.number("Losses", (row) => row.losses, whole),
          column.number("Languages", (row) => row.languages, whole),
          column.number("Unbeaten in", (row) => row.unbeatenIn, whole),
        ]}
      />
    ),
  };
