import type { ComponentChildren } from "preact";
import type { Column } from "../../present/columns.js";

/** A column that only a page can draw. */
export interface HtmlColumn<Row> extends Pick<Column<Row>, "title" | "order"> {
  markup(row: Row): ComponentChildren;
}

const FEWEST_TO_FILTER = 8;
const MOST_AT_FULL_HEIGHT = 32;

interface TableProps<Row> {
  columns: readonly (Column<NoInfer<Row>> | HtmlColumn<NoInfer<Row>> | false)[];
  rows: readonly Row[];
}

/** browser/tables.ts makes it sort and filter. A column of numbers in which nothing was measured is left out. */
export function DataTable<Row>({ columns: offered, rows }: TableProps<Row>) {
  const columns = offered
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
                {columns.map((column) => (
                  <td data-order={column.order && (column.order(row) ?? "")}>{cellOf(column, row)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}

function cellOf<Row>(column: Column<Row> | HtmlColumn<Row>, row: Row): ComponentChildren {
  if ("markup" in column) return column.markup(row);
  const [text, detail] = [column.text(row), column.detail?.(row)];
  const main = column.order ? text : <bdi>{text}</bdi>;
  return detail ? [main, " ", <small dir="auto">{detail}</small>] : main;
}
