import type { GatedLanguage, SolutionFaults } from "../../record/translations-language.js";
import { whole } from "../format.js";
import { groupBy } from "../group.js";
import type { Labelled } from "../labels.js";
import { Names } from "../parts/names.js";
import { columnMakers, DataTable, type HtmlColumn } from "../parts/table.js";
import type { Section } from "../run-page.js";

const FAULTS = {
  empty: "Empty",
  copied: "Untranslated",
  missing: "Missing",
  lostPlaceholders: "Lost placeholders",
  wrongScript: "Wrong script",
};
const KINDS = Object.keys(FAULTS) as (keyof typeof FAULTS)[];

export const failedOutputs = ({ empty, copied }: SolutionFaults) => (empty ?? 0) + (copied ?? 0);
const allFaults = (faults: SolutionFaults) => KINDS.reduce((sum, kind) => sum + (faults[kind] ?? 0), 0);

/** One solution's faults, in one language or several. */
interface Row {
  solution: string;
  found: (SolutionFaults & { label: string })[];
}

const column = columnMakers<Row>();
const COLUMNS: HtmlColumn<Row>[] = [
  column.text("Solution", (row) => row.solution),
  ...KINDS.map((kind) =>
    column.number(
      FAULTS[kind],
      ({ found }) => {
        const counts = found.flatMap((faults) => faults[kind] ?? []);
        return counts.length > 0 ? counts.reduce((a, b) => a + b) : null;
      },
      whole,
    ),
  ),
];

/** The solutions with any fault, those with the most first. */
function faultyRows(languages: readonly Labelled<GatedLanguage>[]): Row[] {
  const all = languages
    .flatMap(({ label, solutions }) => solutions.map((faults) => ({ ...faults, label })))
    .filter((faults) => allFaults(faults) > 0)
    .sort((a, b) => allFaults(b) - allFaults(a));
  const total = ({ found }: Row) => found.reduce((sum, faults) => sum + allFaults(faults), 0);
  return groupBy(all, ({ solution }) => solution)
    .map((found) => ({ solution: found[0]!.solution, found }))
    .sort((a, b) => total(b) - total(a));
}

export function faultsSection(languages: readonly Labelled<GatedLanguage>[]): Section | false {
  const rows = faultyRows(languages);
  const where: HtmlColumn<Row> = { title: "Most in", cell: ({ found }) => <Names of={found} most={3} /> };
  return (
    rows.length > 0 && {
      title: "Failed outputs",
      lead: "Counts of segments. An empty or untranslated output takes the worst score of its segment in the ranking.",
      body: <DataTable rows={rows} columns={() => [...COLUMNS, languages.length > 1 && where]} />,
    }
  );
}

export function LanguageFaults({ language }: { language: Labelled<GatedLanguage> }) {
  const rows = faultyRows([language]);
  return (
    rows.length > 0 && (
      <>
        <h3>Failed outputs</h3>
        <DataTable rows={rows} columns={() => COLUMNS} />
      </>
    )
  );
}
