import { counted } from "../../present/format.js";
import type { AccuracyRecord } from "../../record/accuracy.js";
import { mean } from "../../stats/descriptive.js";
import { finePercent, lastPart, percent, whole } from "../format.js";
import { labelled } from "../labels.js";
import { Names } from "../parts/names.js";
import { DataTable, LANGUAGE_COLUMN, RANK_COLUMN } from "../parts/table.js";
import type { RunPage } from "../run-page.js";
import { type LanguageRanking, RankingChart, rankingFindings, rankingHeadline } from "./ranking.js";
import { RANK_MEANING } from "./table.js";

export function accuracyPage({ model, task, settings, languages, warnings, signature }: AccuracyRecord): RunPage {
  const measured = labelled(languages).flatMap((language) =>
    language.accuracy ? { ...language, score: language.accuracy } : [],
  );
  const ranking: LanguageRanking = {
    model: lastPart(model.name),
    scoreName: "accuracy",
    format: finePercent,
    languages: measured,
  };
  const guessing = measured.filter(({ score, chance }) => score.low !== null && chance !== null && score.low <= chance);
  const chances = measured.flatMap(({ chance }) => chance ?? []);
  return {
    title: `${ranking.model} on ${lastPart(task.name)}`,
    question: "In which languages does this model answer correctly?",
    headline: rankingHeadline(ranking),
    findings: [
      ...rankingFindings(ranking),
      guessing.length > 0 && (
        <>
          In <Names of={guessing.toReversed()} />, it is not clearly better than guessing.
        </>
      ),
    ],
    limit: "Multiple-choice questions show whether the model can pick an answer, not how well it writes.",
    cautions: warnings,
    sections: [
      measured.length > 0 && {
        title: "Ranking",
        lead: `The share of questions answered correctly after ${counted(settings.shots, "example")}.`,
        body: (
          <RankingChart
            {...ranking}
            title="Accuracy, with 95% intervals"
            tickLabel={percent}
            guide={chances.length > 0 ? { value: mean(chances), label: "guessing" } : undefined}
          />
        ),
      },
      {
        title: "All scores",
        lead: RANK_MEANING,
        body: (
          <DataTable
            rows={languages}
            columns={(column) => [
              LANGUAGE_COLUMN,
              RANK_COLUMN,
              column.estimate("Accuracy", (row) => row.accuracy, finePercent),
              column.number("Guessing", (row) => row.chance, finePercent),
              column.number("Questions", (row) => row.questions, whole),
              column.number("With fewer examples", (row) => row.shortened, whole),
              column.number("Too long", (row) => row.tooLong, whole),
              column.text("Resources", (row) => row.resource),
            ]}
          />
        ),
      },
    ],
    facts: {
      Model: model.name,
      Task: `${task.name}, ${task.design}`,
      Precision: `${settings.precision} on ${settings.device}`,
    },
    signature,
  };
}
