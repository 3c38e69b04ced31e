import { createRequire } from "node:module";
import type { ParseStepResult } from "papaparse";
import { sum } from "../../stats/descriptive.js";
import { badInput, LIMITS, overLimit, quotedList } from "../input.js";
import { collectLines, streamLines } from "../text/lines.js";
import { GUARDED_HEADER, unguard } from "./csv-writer.js";
import { isBlank, type Rows } from "./sheet.js";

// csv-parse takes five times as long, which is seven seconds more on the gate's seven million rows.
// An import would first scan this CommonJS file for its exports.
const Papa: typeof import("papaparse") = createRequire(import.meta.url)("papaparse");

interface Dialect {
  delimiter: string;
  /** False for tab-separated text in which a quote is just a character. */
  quoting: boolean;
  /** Whether lingrank wrote the file, and put apostrophes before what looks like a formula. */
  guarded?: boolean;
}

const SAMPLE_LINES = 100;
/** A first line that tells Excel the separator. */
const SEPARATOR_LINE = /^sep=(.)$/i;

export async function findDialect(path: string, given?: string): Promise<Dialect> {
  const sample = await collectLines(streamLines(path, true), SAMPLE_LINES);
  const candidates = /\.(tsv|tab|txt)$/i.test(path) ? ["\t", ",", ";", "|"] : [",", ";", "\t", "|"];
  const fits = candidates.map((delimiter) =>
    Math.max(...[true, delimiter !== "\t"].map((quoting) => fitOf(sample, { delimiter, quoting }))),
  );
  const best = candidates.filter((_, index) => fits[index] === Math.max(...fits));
  const stated = given ?? SEPARATOR_LINE.exec(sample[0] ?? "")?.[1];
  // Texts hold commas, but seldom tabs.
  if (stated === undefined && best.length > 1 && Math.max(...fits) > 1 && !best.includes("\t")) {
    throw badInput(
      path,
      `${quotedList(best)} part every line into equally many cells. Name the separator with --delimiter, or in a first line such as sep=${best[1]}`,
    );
  }
  const delimiter = stated ?? best[0]!;
  const header = sample.find((line) => line.includes("\t"))?.split("\t") ?? [""];
  const headerIsQuoted = header.every((cell) => /^".*"$/.test(cell));
  const quoting = delimiter !== "\t" || headerIsQuoted || (await tabsAreQuoted(path, header.length));
  return { delimiter, quoting, guarded: GUARDED_HEADER.test(sample[0] ?? "") };
}

/** The share of records that have the commonest width, with a slight preference for more columns. */
function fitOf(sample: readonly string[], dialect: Dialect): number {
  const filled = sample.filter((line) => line.trim());
  const { rows, isBroken } = parseRecords(filled, dialect);
  // Broken quoting speaks against the dialect, and hides where the next record starts.
  const widths = [...rows.map(({ length }) => length), ...(isBroken ? [1] : [])];
  const share = (width: number) => widths.filter((other) => other === width).length / widths.length;
  return Math.max(0, ...widths.filter((width) => width > 1).map((width) => share(width) + width / 1e6));
}

type Quotes = "none" | "stray" | "open" | "doubled" | "needed" | "needless";

/** What a tab-separated cell's quotes say about who wrote them. */
function quotesOf(cell: string): Quotes {
  if (!cell.includes('"')) return "none";
  const inside = cell.slice(1).replaceAll('""', "");
  const close = inside.indexOf('"');
  if (!cell.startsWith('"') || (close >= 0 && close < inside.length - 1)) return "stray";
  if (close < 0) return "open";
  return cell.includes('""') ? "doubled" : /[,;]/.test(cell) ? "needed" : "needless";
}

/**
 * Spreadsheets and pandas quote the cells of a tab-separated file; translation tools write quotes as text. One stray
 * quote shows the latter. A quote that stays open is a spreadsheet's only if the lines do not stand as rows.
 */
async function tabsAreQuoted(path: string, width: number): Promise<boolean> {
  const seen = new Set<Quotes>();
  for await (const lines of streamLines(path, true)) {
    for (const line of lines) {
      if (seen.has("open")) return line.split("\t").length !== width;
      if (!line.includes('"')) continue;
      const cells = line.split("\t").map(quotesOf);
      const open = cells.indexOf("open");
      if (cells.slice(0, open < 0 ? undefined : open).includes("stray")) return false;
      if (open >= 0 && (cells.length !== width || open < width - 1)) return cells.length !== width;
      for (const quotes of cells) seen.add(quotes);
    }
  }
  return !seen.has("open") && (seen.has("doubled") || !seen.has("needless"));
}

/** The records of a CSV or TSV file, header included. */
export async function* streamRecords(path: string, dialect: Dialect): AsyncGenerator<Rows<string>> {
  let line = 1;
  /** The lines of a record whose quoted cell goes on. */
  let open: string[] = [];
  for await (const batch of streamLines(path, true)) {
    const texts = open.concat(batch);
    const { rows, isBroken } = parseRecords(texts, dialect);
    const first = line;
    const spansLines = rows.length < texts.length;
    const lines = rows.map((row) => {
      const start = line;
      line += spansLines ? row.join("").split("\n").length : 1;
      return start;
    });
    yield { rows: dialect.guarded ? rows.map((row) => row.map(unguard)) : rows, lines };
    const here = `${path}, line ${line}`;
    if (isBroken) {
      throw badInput(
        here,
        "text follows the closing quote of a cell. Put the whole cell in quotes and double the quotes inside it.",
      );
    }
    open = texts.slice(line - first);
    if (sum(open.map(({ length }) => length + 1)) > LIMITS.lineLength)
      throw overLimit(here, "the cell", LIMITS.lineLength, "characters");
  }
  if (open.length > 0) throw badInput(`${path}, line ${line}`, "a quote opens here and never closes.");
}

/** The whole records in `lines`, up to one whose quoting is broken. */
function parseRecords(lines: readonly string[], { delimiter, quoting }: Dialect) {
  let text = `${lines.join("\n")}\n`;
  // People write `a, "b"`. The pattern takes in whole quoted cells, so that spaces inside them stay.
  if (quoting && text.includes(' "')) {
    const quotedCell = new RegExp(`(?<=^|[\\n${delimiter.replace(/[\\\]^-]/, "\\$&")}]) *("[^"]*(?:""[^"]*)*"?)`, "g");
    text = text.replace(quotedCell, "$1");
  }
  // Rows that the parser collected itself would stay in memory until the next full garbage collection.
  const rows: string[][] = [];
  let broken = -1;
  function step({ data, errors }: ParseStepResult<string[]>): void {
    if (broken < 0 && errors.some(({ code }) => code === "InvalidQuotes")) broken = rows.length;
    rows.push(data);
  }
  Papa.parse(text, { delimiter, newline: "\n", fastMode: !quoting, step });
  // The last row is what follows the last line end: nothing, or the start of a record.
  return { rows: rows.splice(0).slice(0, broken), isBroken: broken >= 0 };
}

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
