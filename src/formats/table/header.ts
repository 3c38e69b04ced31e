import { badInput, LIMITS, overLimit, quoted } from "../input.js";
import { type Cell, foldName, isBlank, type RowBlock, type Rows, type Sheet } from "./sheet.js";

const SAMPLE_ROWS = 30;

type Grid = Omit<Sheet, "header">;

/** Finds the header below any title rows, drops empty rows, and refuses rows that do not fit the header. */
export async function* underHeader(
  grid: Grid,
  batches: AsyncIterable<Rows> | Rows[],
  expected: readonly string[],
): AsyncGenerator<RowBlock> {
  let sheet: Sheet | undefined;
  let padded = false;
  let sample: Rows = { rows: [], lines: [] };
  const start = (): RowBlock => {
    const index = headerIndex(sample.rows, expected);
    const header = sample.rows[index]!.map((cell) => String(cell).trim());
    header.length = header.findLastIndex(Boolean) + 1;
    if (header.length > LIMITS.columns) throw overLimit(grid.place, "the header", LIMITS.columns, "columns");
    sheet = { ...grid, header };
    // "a, b, c": where the header is padded, the padding is no part of the texts.
    padded = header.length > 1 && sample.rows[index]!.slice(1, header.length).every((cell) => /^ /.test(String(cell)));
    return fit(sheet, { rows: sample.rows.slice(index + 1), lines: sample.lines.slice(index + 1) }, padded);
  };
  for await (const batch of batches) {
    if (sheet) yield fit(sheet, batch, padded);
    else {
      const filled = keep(batch, (row) => !row.every(isBlank));
      sample = { rows: sample.rows.concat(filled.rows), lines: sample.lines.concat(filled.lines) };
      if (sample.rows.length >= SAMPLE_ROWS) yield start();
    }
  }
  if (!sheet && sample.rows.length > 0) yield start();
}

/** The row with the most expected names or, without any, the first that fills most of the table's width. */
function headerIndex(rows: Cell[][], expected: readonly string[]): number {
  const names = new Set(expected.map(foldName));
  const sample = rows.slice(0, SAMPLE_ROWS).map((row) => row.filter((cell) => !isBlank(cell)));
  const widest = Math.max(...sample.map((cells) => cells.length));
  const wide = sample.map((cells) => cells.length > widest / 2);
  const hits = sample.map(
    (cells) => new Set(cells.map((cell) => foldName(String(cell))).filter((name) => names.has(name))).size,
  );
  const most = Math.max(...hits);
  const best = hits.indexOf(most);
  // One expected name in a short row may be a title's label, as in "Source: ...".
  return most >= 2 || (most === 1 && sample[best]!.length === widest) ? best : wide.indexOf(true);
}

function keep({ rows, lines }: Rows, wanted: (row: Cell[], line: number) => boolean): Rows {
  const kept: Rows = { rows: [], lines: [] };
  for (let index = 0; index < rows.length; index++) {
    if (!wanted(rows[index]!, lines[index]!)) continue;
    kept.rows.push(rows[index]!);
    kept.lines.push(lines[index]!);
  }
  return kept;
}

function fit(sheet: Sheet, batch: Rows, padded: boolean): RowBlock {
  const { header } = sheet;
  // Files joined with `cat` repeat their header, byte-order mark and all (which trim removes).
  const repeatsHeader = (row: Cell[]) => header.every((name, index) => String(row[index]).trim() === name);
  const rows = keep(batch, (row, line) => {
    if (row.every(isBlank) || (header.length > 2 && repeatsHeader(row))) return false;
    if (row.length !== header.length) fitWidth(sheet, row, line);
    if (padded) for (const [index, cell] of row.entries()) row[index] = String(cell).trim();
    return true;
  });
  return { sheet, ...rows };
}

function fitWidth(sheet: Sheet, row: Cell[], line: number): void {
  const width = sheet.header.length;
  const extra = row.slice(width).find((cell) => !isBlank(cell));
  if (sheet.name !== null) {
    // A workbook's cells have addresses, so they cannot have slipped.
    if (extra !== undefined) throw badInput(sheet.at(line), `${quoted(extra)} is in a column without a header.`);
    while (row.length < width) row.push("");
  } else if (extra !== undefined || row.length < width) {
    const fix = extra === undefined ? "a line break" : "the separator";
    throw badInput(
      sheet.at(line),
      `this row has ${row.length} cells, but the header has ${width}. It starts with ${quoted(row[0]!)}. ` +
        `A cell that holds ${fix} must be in quotes.`,
    );
  }
}
