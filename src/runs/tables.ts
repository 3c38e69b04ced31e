import { csvPieces } from "../formats/table/csv-writer.js";
import type { CsvRow } from "../present/columns.js";
import type { RecordOf, RunKind, RunRecord } from "../record/run.js";
import type { Estimate } from "../stats/intervals.js";
import type { Rank } from "../stats/significance.js";

/** The keys of a table's first row are its columns. */
type Row = Record<string, CsvRow[string]>;
type Tables<Run> = Record<`${string}.csv`, (record: Run) => readonly Row[]>;

const interval = (name: string, estimate: Estimate | null): Row => ({
  [name]: estimate?.value,
  [`${name}Low`]: estimate?.low,
  [`${name}High`]: estimate?.high,
});
const places = (rank: Rank | null): Row => ({ rankBest: rank?.best, rankWorst: rank?.worst });

function pick<Key extends string>(from: Record<NoInfer<Key>, CsvRow[string]>, ...keys: Key[]): Row {
  return Object.fromEntries(keys.map((key) => [key, from[key]]));
}

const TABLES: { [Kind in RunKind]: Tables<RecordOf<Kind>> } = {
  languages: {
    "languages.csv": ({ languages }) =>
      languages.map((language) => ({
        language: language.id,
        name: language.name,
        ...places(language.rank),
        ...interval("alignment", language.alignment),
        ...interval("similarity", language.similarity),
        ...pick(language, "shuffled", "mexa", "tokenRatio", "doubleVariance", "baseline", "pairs", "dropped"),
        ...pick(language, "identical", "truncated", "resource", "family", "script"),
      })),
    "layers.csv": ({ languages }) =>
      languages.flatMap(({ id, perLayer }) => perLayer.map((layer) => ({ language: id, ...layer }))),
  },
  accuracy: {
    "accuracy.csv": ({ languages }) =>
      languages.map((language) => ({
        language: language.id,
        name: language.name,
        ...places(language.rank),
        ...interval("accuracy", language.accuracy),
        ...pick(language, "chance", "questions", "correct", "shortened", "tooLong", "resource", "family", "script"),
      })),
  },
  compare: {
    "by-language.csv": ({ languages, runs, score }) =>
      languages.flatMap(({ id, name, scores, winners }) =>
        runs.map(({ label }, index) => ({
          language: id,
          name,
          run: label,
          ...interval(score, scores[index] ?? null),
          unbeaten: winners?.includes(label),
        })),
      ),
    "order-agreement.csv": ({ pairs }) => pairs.map((pair) => ({ ...pair, differences: pair.differences.join("; ") })),
    "changes.csv": ({ changes }) =>
      changes.flatMap(({ languages, english, ...runs }) =>
        languages.concat(english ?? []).map(({ id, name, difference, p, paired, verdict }) => ({
          language: id,
          name,
          ...runs,
          ...interval("difference", difference),
          ...{ p, paired, verdict },
        })),
      ),
  },
  score: { "scores.csv": ({ rows }) => rows },
  translations: {
    "gate.csv": ({ languages }) =>
      languages.flatMap((language) =>
        Object.entries(language.pairs).map(([pair, result]) => ({
          language: language.id,
          ...pick(language, "name", "outcome"),
          pair,
          verdict: result.verdict,
          ...interval("agreement", result.agreement),
          ...pick(result, "minimum", "segments", "skipped", "discrimination"),
          betterHalf: result.betterHalf?.value,
          ...pick(language, "resource", "family", "script", "explanation"),
        })),
      ),
    "rankings.csv": ({ languages }) =>
      languages.flatMap(({ id, ranking, rankedBy }) =>
        (ranking ?? []).map(({ solution, rank, score }) => ({
          language: id,
          solution,
          ...places(rank),
          ...interval("score", score),
          rankedBy: rankedBy?.kind,
        })),
      ),
    "overall.csv": ({ overall }) => overall,
    "faults.csv": ({ languages }) =>
      languages.flatMap(({ id, solutions }) => solutions.map((faults) => ({ language: id, ...faults }))),
  },
  thresholds: {
    "reference-languages.csv": ({ pairs }) =>
      Object.entries(pairs).flatMap(([pair, { languages, minimum, provisional }]) =>
        languages.map(({ id, name, agreement, segments }) => ({
          pair,
          language: id,
          name,
          ...interval("agreement", agreement),
          segments,
          minimum,
          provisional,
        })),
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
