import { LANGUAGE_COLUMN } from "../../present/columns.js";
import { counted, finePercent, lastPart, percent } from "../../present/format.js";
import { labelled } from "../../present/labels.js";
import { ABOVE_CHANCE_COLUMN, ACCURACY_COLUMNS, isAboveChance, SCORE_MEANINGS } from "../../present/languages.js";
import type { AccuracyRecord } from "../../record/accuracy.js";
import { mean } from "../../stats/descriptive.js";
import { Names } from "../parts/names.js";
import { DataTable } from "../parts/table.js";
import type { RunPage } from "../run-page.js";
import { type LanguageRanking, RankingChart, rankingFindings, rankingHeadline } from "./ranking.js";
import { RANK_LEAD } from "./sections.js";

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
  const guessing = measured.filter((language) => isAboveChance(language) === false);
  const chances = measured.flatMap(({ chance }) => chance ?? []);
  const { rank, accuracy, chance, questions, shortened, tooLong, resource } = ACCURACY_COLUMNS;
  const scores = [rank, accuracy, chance, ABOVE_CHANCE_COLUMN];
  const columns = [LANGUAGE_COLUMN, ...scores, questions, shortened, tooLong, resource];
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
        lead: `Accuracy is ${SCORE_MEANINGS.accuracy}, after ${counted(settings.shots, "example")}.`,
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
        lead: RANK_LEAD,
        body: <DataTable rows={languages} columns={columns} />,
      },
    ],
    facts: {
      Model: model.name,
      Task: `${task.name}, ${task.design}`,
      Precision: settings.device === "server" ? "the server's own" : `${settings.precision} on ${settings.device}`,
    },
    signature,
  };
}
