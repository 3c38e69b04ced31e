import { csvPieces } from "../../dist/formats/table/csv-writer.js";

/** What lingrank writes for rows given as lists. */
export const formatCsv = (header, rows) =>
  [
    ...csvPieces(
      rows.map((row) => Object.fromEntries(header.map((title, at) => [title, row[at]]))),
      header,
    ),
  ].join("");
