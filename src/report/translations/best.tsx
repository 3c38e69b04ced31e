import type { Standing } from "../../record/translations.js";
import type { GatedLanguage } from "../../record/translations-language.js";
import { decimal, places, whole } from "../format.js";
import { LANGUAGE_COLUMN, Table } from "../parts/table.js";
import type { Section } from "../story.js";
import { leadersOf } from "./findings.js";

const MOST_LEADERS = 4;
const EVIDENCE = {
  quality: "Quality metrics",
  embedding: "Embeddings only",
  metric: "A chosen metric",
  human: "People's ratings",
};

export const bestSection = (languages: readonly GatedLanguage[]): Section => ({
  title: "Best in each language",
  lead: "These solutions are beaten significantly by no other. Beside each are the places that the evidence allows it.",
  body: (
    <Table
      rows={languages}
      columns={(column) => [
        LANGUAGE_COLUMN,
        { title: "Best solutions", cell: (language) => <Leaders {...language} /> },
        column.number("Out of", ({ ranking, solutions }) => (ranking ?? solutions).length, whole),
        column.text("Evidence", ({ rankedBy }) => (rankedBy ? EVIDENCE[rankedBy.kind] : "Not enough")),
      ]}
    />
  ),
});

function Leaders(language: GatedLanguage) {
  const { ranking, explanation } = language;
  if (ranking === null)
    return (
      <div class="wrap">
        <span class="chip void">Cannot tell</span> <small>{explanation}</small>
      </div>
    );
  const leaders = leadersOf(language);
  const further = leaders.slice(MOST_LEADERS);
  return (
    <div class="wrap">
      {leaders.slice(0, MOST_LEADERS).map((leader) => (
        <>
          <span class="chip">
            <bdi>{leader}</bdi> <small>{places(ranking.find(({ solution }) => solution === leader)!.rank)}</small>
          </span>{" "}
        </>
      ))}
      {further.length > 0 && <small title={further.join(", ")}>and {further.length} more</small>}
      {/* Lets the filter find every leader. */}
      <span hidden> {further.join(" ")}</span>
    </div>
  );
}

export const overallSection = (languages: readonly GatedLanguage[], overall: readonly Standing[]): Section | false =>
  overall.length > 0 &&
  languages.filter(({ ranking }) => ranking).length > 1 && {
    title: "Overall",
    lead: "Scores do not compare across languages, so this order comes from head-to-head results within each. Strength is the share of points that a solution would take against the whole field.",
    body: (
      <Table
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
