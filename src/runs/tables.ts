import { csvPieces } from "../formats/table/csv-writer.js";
import { type Columns, type CsvRow, FACT_COLUMNS, NAME_COLUMNS } from "../present/columns.js";
import { changeColumns, changedLanguages, orderColumns, scoreColumns } from "../present/compare.js";
import { ACCURACY_COLUMNS, LANGUAGE_COLUMNS } from "../present/languages.js";
import {
  FAULT_COLUMNS,
  GATE_COLUMNS,
  gateRows,
  RANKING_COLUMNS,
  REFERENCE_COLUMNS,
  STANDING_COLUMNS,
  shownRanking,
} from "../present/translations.js";
import type { RecordOf, RunKind, RunRecord } from "../record/run.js";

/** The keys of a table's first row are its columns. */
type Tables<Run> = Record<`${string}.csv`, (record: Run) => readonly CsvRow[]>;

function cellsIn<Row>(columns: Columns<NoInfer<Row>>, row: Row): CsvRow {
  return Object.assign({}, ...Object.entries(columns).map(([key, column]) => column.cells(row, key)));
}

const TABLES: { [Kind in RunKind]: Tables<RecordOf<Kind>> } = {
  languages: {
    "languages.csv": ({ languages }) => languages.map((language) => cellsIn(LANGUAGE_COLUMNS, language)),
    "layers.csv": ({ languages }) =>
      languages.flatMap(({ id, perLayer }) => perLayer.map((layer) => ({ language: id, ...layer }))),
  },
  accuracy: { "accuracy.csv": ({ languages }) => languages.map((language) => cellsIn(ACCURACY_COLUMNS, language)) },
  compare: {
    "by-language.csv": (record) =>
      record.languages.flatMap((row) =>
        record.runs.map(({ label }, index) => ({
          ...cellsIn(NAME_COLUMNS, row),
          run: label,
          ...scoreColumns(record, String)[index]!.cells(row, record.score),
          unbeaten: row.winners?.includes(label),
        })),
      ),
    "order-agreement.csv": ({ pairs }) =>
      pairs.map((pair) => ({ ...cellsIn(orderColumns(String), pair), differences: pair.differences.join("; ") })),
    "changes.csv": (record) =>
      record.changes.flatMap((change) => {
        const { base, run, validated } = change;
        return changedLanguages(change).map((row) => ({
          ...cellsIn(NAME_COLUMNS, row),
          ...{ base, run, validated },
          ...cellsIn(changeColumns(record), row),
        }));
      }),
  },
  score: { "scores.csv": ({ rows }) => rows },
  translations: {
    "gate.csv": ({ languages }) =>
      gateRows(languages).map((row) => ({
        ...cellsIn(NAME_COLUMNS, row),
        outcome: row.outcome,
        ...cellsIn(GATE_COLUMNS, row),
        ...cellsIn(FACT_COLUMNS, row),
        explanation: row.explanation,
      })),
    "rankings.csv": ({ languages }) =>
      languages.flatMap((language) =>
        shownRanking(language).map((row) => ({
          language: language.id,
          ...cellsIn(RANKING_COLUMNS, row),
          rankedBy: language.rankedBy?.kind,
        })),
      ),
    "overall.csv": ({ overall }) => overall.map((standing) => cellsIn(STANDING_COLUMNS, standing)),
    "faults.csv": ({ languages }) =>
      languages.flatMap(({ id, solutions }) =>
        solutions.map((row) => ({ language: id, ...cellsIn(FAULT_COLUMNS, row) })),
      ),
  },
  thresholds: {
    "reference-languages.csv": ({ pairs }) =>
      Object.entries(pairs).flatMap(([pair, { languages, minimum, provisional }]) =>
        languages.map((row) => ({ pair, ...cellsIn(REFERENCE_COLUMNS, row), minimum, provisional })),
      ),
  },
};

export const tableNames = (kind: RunKind): string[] => Object.keys(TABLES[kind]);

/** The record's CSV files by name, each in pieces. A table without rows is left out. */
export function tablesOf(record: RunRecord): [string, Iterable<string>][] {
  return Object.entries(TABLES[record.kind] as Tables<RunRecord>).flatMap(([name, rowsOf]) => {
    const rows = rowsOf(record);
    return rows.length > 0 ? [[name, csvPieces(rows)]] : [];
  });
}
