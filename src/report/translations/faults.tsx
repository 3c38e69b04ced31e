import type { Labelled } from "../../present/labels.js";
import { FAULT_COLUMNS, FAULTS_TITLE, faultCount, faultySolutions } from "../../present/translations.js";
import type { GatedLanguage, SolutionFaults } from "../../record/translations.js";
import { Names } from "../parts/names.js";
import { DataTable, type HtmlColumn } from "../parts/table.js";
import type { Section } from "../run-page.js";

export function faultsSection(languages: readonly Labelled<GatedLanguage>[]): Section | false {
  const rows = faultySolutions(languages);
  const places = languages
    .flatMap(({ label, solutions }) =>
      solutions.map((faults) => ({ label, solution: faults.solution, count: faultCount(faults) })),
    )
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count - a.count);
  const where: HtmlColumn<SolutionFaults> = {
    title: "Most in",
    markup: (row) => <Names of={places.filter(({ solution }) => solution === row.solution)} most={3} />,
  };
  return (
    rows.length > 0 && {
      title: FAULTS_TITLE,
      lead: "An empty or untranslated output counts as worse than any translation of its segment. A saved run lists the segments in faults.csv.",
      body: <DataTable rows={rows} columns={[...Object.values(FAULT_COLUMNS), languages.length > 1 && where]} />,
    }
  );
}

export function LanguageFaults({ language }: { language: GatedLanguage }) {
  const rows = faultySolutions([language]);
  return (
    rows.length > 0 && (
      <>
        <h3>{FAULTS_TITLE}</h3>
        <DataTable rows={rows} columns={Object.values(FAULT_COLUMNS)} />
      </>
    )
  );
}
