import type { ComponentChildren } from "preact";
import type { Estimate } from "../../stats/intervals.js";
import type { Rank } from "../../stats/significance.js";
import { decimal, margin, type NumberFormat, places } from "../format.js";

export interface HtmlColumn<Row> {
  title: string;
  cell(row: Row): ComponentChildren;
  /** Makes the column numeric, and sorts it. Other columns sort by their text. */
  order?(row: Row): number | null | undefined;
}

const FEWEST_TO_FILTER = 8;
const MOST_AT_FULL_HEIGHT = 32;

export const columnMakers = <Row,>() => ({
  text: (title: string, text: (row: Row) => string | null): HtmlColumn<Row> => ({
    title,
    cell: (row) => <bdi>{text(row) ?? "–"}</bdi>,
  }),
  number: (
    title: string,
    order: NonNullable<HtmlColumn<Row>["order"]>,
    format: NumberFormat = decimal,
  ): HtmlColumn<Row> => ({
    title,
    order,
    cell: (row) => format(order(row)),
  }),
  estimate: (
    title: string,
    of: (row: Row) => Estimate | null | undefined,
    format: NumberFormat = decimal,
  ): HtmlColumn<Row> => ({
    title,
    order: (row) => of(row)?.value,
    cell: (row) => (
      <>
        {format(of(row)?.value)} <small>{margin(of(row), format)}</small>
      </>
    ),
  }),
});

export const RANK_COLUMN: HtmlColumn<{ rank: Rank | null }> = {
  title: "Rank",
  order: ({ rank }) => rank && (rank.best + rank.worst) / 2,
  cell: ({ rank }) => places(rank),
};

export const LANGUAGE_COLUMN: HtmlColumn<{ id: string; name: string }> = {
  title: "Language",
  cell: ({ id, name }) => (
    <>
      <bdi>{name}</bdi> {id !== name && <small dir="auto">{id}</small>}
    </>
  ),
};

interface TableProps<Row> {
  columns(column: ReturnType<typeof columnMakers<Row>>): readonly (HtmlColumn<NoInfer<Row>> | false)[];
  rows: readonly Row[];
}

/** browser/tables.ts makes it sort and filter. A column of numbers in which nothing was measured is left out. */
export function DataTable<Row>({ columns: offered, rows }: TableProps<Row>) {
  const columns = offered(columnMakers())
    .filter((column) => column !== false)
    .filter(({ order }) => !order || rows.some((row) => order(row) != null));
  return (
    <div class="table">
      {rows.length >= FEWEST_TO_FILTER && (
        <label class="filter" hidden>
          <input type="search" placeholder="Filter" aria-label="Filter the rows" /> <output />
        </label>
      )}
      <div class={rows.length > MOST_AT_FULL_HEIGHT ? "scroll long" : "scroll"}>
        <table>
          <thead>
            <tr>
              {columns.map(({ title, order }) => (
                <th scope="col" class={order && "number"}>
                  <button type="button">{title}</button>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr>
                {columns.map(({ cell, order }) => (
                  <td data-order={order && (order(row) ?? "")}>{cell(row)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}
