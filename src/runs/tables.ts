import { csvPieces } from "../formats/table/csv-writer.js";
import { type Columns, type CsvRow, estimateColumn, FACT_COLUMNS, NAME_COLUMNS } from "../present/columns.js";
import { allChanges, changeColumns, orderColumns, type ScoreTable, scoreColumns } from "../present/compare.js";
import { ACCURACY_COLUMNS, LANGUAGE_COLUMNS } from "../present/languages.js";
import {
  FAULT_COLUMNS,
  GATE_COLUMNS,
  gateRows,
  RANKING_COLUMNS,
  REFERENCE_COLUMNS,
  STANDING_COLUMNS,
  shownLanguages,
  shownRanking,
  solutionRows,
} from "../present/translations.js";
import type { RecordOf, RunKind, RunRecord } from "../record/run.js";
import { FAULT_KINDS, type HeadToHead, type SolutionResult } from "../record/translations.js";
import type { Estimate } from "../stats/intervals.js";

/** The keys of a table's first row are its columns. */
type Tables<Run> = Record<`${string}.csv`, (record: Run) => readonly CsvRow[]>;

function cellsIn<Row>(columns: Columns<NoInfer<Row>>, row: Row): CsvRow {
  return Object.assign({}, ...Object.entries(columns).map(([key, column]) => column.cells(row, key)));
}

function perMetric<Row>(
  { metrics }: RecordOf<"translations">,
  get: (row: Row) => Record<string, Estimate>,
): Columns<Row> {
  return Object.fromEntries(metrics.map(({ id }) => [id, estimateColumn(id, (row: Row) => get(row)[id])]));
}

function byRun(record: RecordOf<"compare">, table: ScoreTable): CsvRow[] {
  const columns = scoreColumns(record, table, String);
  return table.languages.flatMap((row) =>
    record.runs.map(({ label }, index) => ({
      ...cellsIn(NAME_COLUMNS, row),
      run: label,
      ...columns[index]!.cells(row, table.score),
      unbeaten: row.winners?.includes(label),
    })),
  );
}

const TABLES: { [Kind in RunKind]: Tables<RecordOf<Kind>> } = {
  languages: {
    "languages.csv": ({ model, languages }) =>
      languages.map((language) => ({ ...cellsIn(LANGUAGE_COLUMNS, language), model: model.name })),
    "layers.csv": ({ model, languages }) =>
      languages.flatMap(({ id, perLayer }) => perLayer.map((layer) => ({ language: id, ...layer, model: model.name }))),
    "pairs.csv": ({ model, languages }) =>
      languages.flatMap(({ id: language, perPair: { ids, alignment, similarity, bits, bytes } }) =>
        ids.flatMap((id, at) => {
          const bitsPerByte = bits[at] != null && bytes[at] ? bits[at] / bytes[at] : null;
          return id === null
            ? []
            : { language, id, alignment: alignment[at], similarity: similarity[at], bitsPerByte, model: model.name };
        }),
      ),
  },
  accuracy: {
    "accuracy.csv": ({ model, languages }) =>
      languages.map((language) => ({ ...cellsIn(ACCURACY_COLUMNS, language), model: model.name })),
  },
  compare: {
    "by-language.csv": (record) => byRun(record, record),
    "bits-per-byte.csv": (record) => byRun(record, { score: "bitsPerByte", languages: record.bitsPerByte ?? [] }),
    "order-agreement.csv": ({ pairs }) =>
      pairs.map((pair) => ({ ...cellsIn(orderColumns(String), pair), differences: pair.differences.join("; ") })),
    "changes.csv": (record) =>
      allChanges(record).flatMap(({ score, languages, ...runs }) =>
        languages.map((row) => ({
          ...cellsIn(NAME_COLUMNS, row),
          ...runs,
          ...cellsIn(changeColumns(score), row),
          score,
        })),
      ),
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
        qualifiedBy: row.qualifiedBy,
        documents: row.documents,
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
    "solutions.csv": (record) =>
      shownLanguages(record).flatMap((language) =>
        solutionRows(language).map((row) => ({
          language: language.id,
          ...cellsIn(FAULT_COLUMNS, row),
          ...cellsIn(
            perMetric(record, ({ means }: SolutionResult) => means),
            row,
          ),
          beats: row.beats.join("; "),
          disputed: row.disputed.map(({ solution, by }) => `${solution} (${by})`).join("; "),
        })),
      ),
    "differences.csv": (record) =>
      record.languages.flatMap(({ id, comparisons }) =>
        comparisons.map((row) => {
          const { solution, rival, won, lost, undecided } = row;
          return {
            language: id,
            solution,
            rival,
            won,
            lost,
            undecided,
            ...cellsIn(
              perMetric(record, ({ differences }: HeadToHead) => differences),
              row,
            ),
          };
        }),
      ),
    "faults.csv": ({ languages }) =>
      languages.flatMap(({ id, faults }) =>
        faults.map(({ solution, segment, kind, source, translation }) => ({
          ...{ language: id, solution, segment, fault: FAULT_COLUMNS[kind].title.toLowerCase(), source, translation },
          // A column for each kind, which sums to its count.
          ...Object.fromEntries(FAULT_KINDS.map((other) => [other, Number(other === kind)])),
        })),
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
