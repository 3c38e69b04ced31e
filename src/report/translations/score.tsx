import { countColumn, numberColumn, textColumn } from "../../present/columns.js";
import { counted, lastPart } from "../../present/format.js";
import { metricTitle } from "../../present/translations.js";
import type { ScoredRow, ScoreRecord, UsedMetric } from "../../record/score.js";
import { groupBy, mean } from "../../stats/descriptive.js";
import { Names } from "../parts/names.js";
import { DataTable } from "../parts/table.js";
import type { RunPage } from "../run-page.js";

export const metricFacts = (metrics: readonly UsedMetric[]): RunPage["facts"] =>
  Object.fromEntries(
    metrics.map(({ id, model, higherIsBetter, imported }) => [
      `Metric ${id}`,
      `${model}; ${higherIsBetter ? "higher" : "lower"} is better${imported ? "; scores came with the input" : ""}`,
    ]),
  );

export function scorePage({ input, metrics, rows, warnings, signature }: ScoreRecord): RunPage {
  const distinct = (key: "language" | "solution") => counted(new Set(rows.map((row) => row[key])).size, key);
  return {
    title: `Scores for ${lastPart(input)}`,
    question: "What do the metrics make of these translations?",
    headline: (
      <>
        {counted(rows.length, "translation")} scored with <Names of={metrics.map(({ id }) => id)} />
      </>
    ),
    findings: [
      `They come from ${distinct("solution")} in ${distinct("language")}.`,
      <>
        These means are not a ranking. <code>lingrank translations</code> checks where the metrics agree, and ranks
        there.
      </>,
    ],
    limit: "A metric can be wrong for a whole language, and its scores do not compare across languages.",
    cautions: warnings,
    sections: [
      {
        title: "Mean scores",
        body: (
          <DataTable<ScoredRow[]>
            rows={[...groupBy(rows, ({ language, solution }) => JSON.stringify([language, solution])).values()]}
            columns={[
              textColumn("Language", ([row]) => row!.language),
              textColumn("Solution", ([row]) => row!.solution),
              countColumn("Segments", (group) => group.length),
              ...metrics.map((metric) =>
                numberColumn(metricTitle(metric), (group: ScoredRow[]) => meanScore(group, metric.id)),
              ),
            ]}
          />
        ),
      },
    ],
    facts: { Input: input, ...metricFacts(metrics) },
    signature,
  };
}

function meanScore(rows: readonly ScoredRow[], metric: string): number | null {
  const scores = rows.map((row) => row[metric]).filter((score) => typeof score === "number");
  return scores.length > 0 ? mean(scores) : null;
}
