// A column is declared once, and the terminal, the report and the CSV files each draw it their own way.

import type { LanguageFacts } from "../record/common.js";
import type { Estimate } from "../stats/intervals.js";
import type { Rank } from "../stats/significance.js";
import { decimal, formatInterval, formatRank, NOT_MEASURED, type NumberFormat, scriptLabel, whole } from "./format.js";

export type CsvRow = Record<string, string | number | boolean | null | undefined>;

export interface Column<Row> {
  title: string;
  text(row: Row): string;
  /** Follows the text, in smaller type where there is one. */
  detail?(row: Row): string;
  /** Makes the column numeric, and sorts it. */
  order?(row: Row): number | null | undefined;
  /** The unrounded cells for a CSV file, where the column goes by `key`. */
  cells(row: Row, key: string): CsvRow;
}

/** By the names that they have in CSV files. */
export type Columns<Row> = Record<string, Column<Row>>;

type Getter<Row, Value> = (row: Row) => Value | null | undefined;

export function textColumn<Row, Value extends string | boolean>(
  title: string,
  get: Getter<Row, Value>,
  words: (value: Value) => string = String,
): Column<Row> {
  function text(row: Row): string {
    const value = get(row);
    return value == null ? NOT_MEASURED : words(value);
  }
  return { title, text, cells: (row, key) => ({ [key]: get(row) }) };
}

export function numberColumn<Row>(
  title: string,
  get: Getter<Row, number>,
  format: NumberFormat = decimal,
): Column<Row> {
  return { title, text: (row) => format(get(row)), order: get, cells: (row, key) => ({ [key]: get(row) }) };
}

export const countColumn = <Row>(title: string, get: Getter<Row, number>) => numberColumn(title, get, whole);

/** With `ends`, for a value that is read against a limit, the interval is never shown as a margin. */
export function estimateColumn<Row>(
  title: string,
  get: Getter<Row, Estimate>,
  format: NumberFormat = decimal,
  { ends = false } = {},
): Column<Row> {
  return {
    ...numberColumn(title, (row: Row) => get(row)?.value, format),
    detail(row) {
      const estimate = get(row);
      return estimate ? formatInterval(estimate, format, ends) : "";
    },
    cells: (row, key) => ({ [key]: get(row)?.value, [`${key}Low`]: get(row)?.low, [`${key}High`]: get(row)?.high }),
  };
}

export const RANK_COLUMN: Column<{ rank: Rank | null }> = {
  title: "Rank",
  text: ({ rank }) => formatRank(rank),
  order: ({ rank }) => rank && (rank.best + rank.worst) / 2,
  cells: ({ rank }) => ({ rankBest: rank?.best, rankWorst: rank?.worst }),
};

export const RANK_MEANING = "3–7 means that the evidence allows any of those places";

type Named = Pick<LanguageFacts, "id" | "name">;

export const NAME_COLUMNS = {
  language: textColumn("Id", ({ id }) => id),
  name: textColumn("Language", ({ name }) => name),
} satisfies Columns<Named>;

/** The two in one, where there is small type. */
export const LANGUAGE_COLUMN: Column<Named> = {
  ...NAME_COLUMNS.name,
  detail: ({ id, name }) => (id === name ? "" : id),
};

export const FACT_COLUMNS = {
  resource: textColumn("Resources", ({ resource }) => resource),
  family: textColumn("Family", ({ family }) => family),
  script: textColumn("Script", ({ script }) => script, scriptLabel),
} satisfies Columns<Pick<LanguageFacts, "resource" | "family" | "script">>;
