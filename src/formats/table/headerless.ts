import { badInput } from "../input.js";
import { findDialect, SEPARATOR_LINE, streamRecords } from "./delimited.js";
import { isBlank } from "./sheet.js";

interface FixedLayout {
  cells: number;
  /** Whose layout it is, for messages. */
  name: string;
}

/** The rows of a CSV or TSV file whose columns go by their place. Empty rows and empty cells at the end are skipped. */
export async function* headerlessRows(
  path: string,
  layout: FixedLayout,
): AsyncGenerator<[cells: string[], place: string]> {
  for await (const { rows, lines } of streamRecords(path, await findDialect(path))) {
    for (const [index, row] of rows.entries()) {
      if (row.every(isBlank) || (lines[index] === 1 && SEPARATOR_LINE.test(row.join(";")))) continue;
      const place = `${path}, line ${lines[index]}`;
      if (row.length < layout.cells || !row.slice(layout.cells).every(isBlank)) {
        throw badInput(place, `expected ${layout.cells} cells, as in ${layout.name}, not ${row.length}.`);
      }
      yield [row, place];
    }
  }
}
