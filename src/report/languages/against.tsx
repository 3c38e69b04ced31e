import { matchLanguage } from "../../catalog/find.js";
import { capitalised, lastPart } from "../../present/format.js";
import type { Labelled } from "../../present/labels.js";
import { CORRELATION_COLUMNS, isParallel, shownCorrelations } from "../../present/languages.js";
import type { AccuracyRecord } from "../../record/accuracy.js";
import { type Against, type LanguageResult, type LanguagesRecord, RANKING_SCORES } from "../../record/languages.js";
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
          {isParallel({ corpus }) &&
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

const Correlations = (against: Against) => (
  <>
    <h3>Correlation with {lastPart(against.name)}</h3>
    <DataTable rows={shownCorrelations(against)} columns={CORRELATION_COLUMNS} />
    {against.unmatched.length > 0 && (
      <p class="lead">
        There was no figure for <Names of={against.unmatched} most={12} />.
      </p>
    )}
  </>
);
