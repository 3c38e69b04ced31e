import { matchLanguage } from "../../catalog/find.js";
import type { AccuracyRecord } from "../../record/accuracy.js";
import { type Against, type LanguageResult, type LanguagesRecord, RANKING_SCORES } from "../../record/languages.js";
import { capitalised, hundredths, lastPart, whole } from "../format.js";
import type { Labelled } from "../labels.js";
import { Names } from "../parts/names.js";
import { DataTable } from "../parts/table.js";
import type { Section } from "../run-page.js";
import { LanguageScatter } from "./scatter.js";

type Languages = readonly Labelled<LanguageResult>[];

/** A per-language figure from outside the run, by the ids of the run's languages. */
interface Outside {
  label: string;
  values: ReadonlyMap<string, number>;
}

export function againstSection(
  languages: Languages,
  { against, corpus }: LanguagesRecord,
  accuracies: readonly AccuracyRecord[],
): Section | false {
  const figures = accuracies.map((run) => accuracyFigure(languages, run));
  if (against)
    figures.unshift({
      label: lastPart(against.name),
      values: new Map(against.points.map(({ id, value }) => [id, value])),
    });
  const usable = figures.filter(({ values }) => values.size > 1);
  return (
    usable.length > 0 && {
      title: "Against other figures",
      lead: "If a score measures what the model knows, it should rise with training data and with accuracy.",
      body: (
        <>
          {corpus.design !== "monolingual" &&
            usable.map(({ label, values }) => (
              <div class="panels of-2">
                {RANKING_SCORES.map((score) => (
                  <LanguageScatter
                    languages={languages}
                    x={{ label, of: ({ id }) => values.get(id) }}
                    y={{ label: capitalised(score), of: (language) => language[score]?.value }}
                  />
                ))}
              </div>
            ))}
          {against && <Correlations {...against} />}
        </>
      ),
    }
  );
}

function accuracyFigure(languages: Languages, run: AccuracyRecord): Outside {
  const measured = new Map(run.languages.flatMap(({ id, accuracy }) => (accuracy ? [[id, accuracy.value]] : [])));
  const matches = languages.flatMap(({ id }) => {
    const match = matchLanguage(id, [...measured.keys()]);
    return match === null ? [] : [[id, measured.get(match)!] as const];
  });
  return { label: `accuracy on ${lastPart(run.task.name)}`, values: new Map(matches) };
}

const SCORE_NAMES: Record<string, string> = {
  mexa: "MEXA",
  tokenRatio: "Token cost",
  doubleVariance: "Double variance",
};

const Correlations = ({ name, correlations, unmatched }: Against) => (
  <>
    <DataTable
      rows={correlations.filter(({ languages }) => languages > 0)}
      columns={(column) => [
        column.text(`Correlation with ${lastPart(name)}`, ({ score }) => SCORE_NAMES[score] ?? capitalised(score)),
        column.number("Languages", (row) => row.languages, whole),
        column.estimate("Spearman", (row) => row.spearman, hundredths),
        column.estimate("Pearson", (row) => row.pearson, hundredths),
      ]}
    />
    {unmatched.length > 0 && (
      <p class="lead">
        There was no figure for <Names of={unmatched} most={12} />.
      </p>
    )}
  </>
);
