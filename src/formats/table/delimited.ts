import { LingrankError } from "../../errors.js";
import { readLines, streamLines } from "../text/lines.js";
import type { Rows } from "./sheet.js";
import { type Dialect, RecordTokenizer } from "./tokenizer.js";

const SAMPLE_LINES = 100;
/** A first line that tells Excel the separator. */
export const SEPARATOR_LINE = /^sep=(.)$/i;

export async function findDialect(path: string): Promise<Dialect> {
  const sample = await readLines(path, SAMPLE_LINES);
  const candidates = /\.(tsv|tab|txt)$/i.test(path) ? ["\t", ",", ";", "|"] : [",", ";", "\t", "|"];
  const fits = candidates.map((delimiter) =>
    Math.max(...[true, delimiter !== "\t"].map((quoting) => fitOf(sample, { delimiter, quoting }))),
  );
  const best = fits.indexOf(Math.max(...fits));
  const delimiter = SEPARATOR_LINE.exec(sample[0] ?? "")?.[1] ?? candidates[best]!;
  const header = sample.find((line) => line.includes("\t"))?.split("\t") ?? [""];
  const headerIsQuoted = header.every((cell) => /^".*"$/.test(cell));
  return { delimiter, quoting: delimiter !== "\t" || headerIsQuoted || (await tabsAreQuoted(path, header.length)) };
}

/** The share of records that have the commonest width, with a slight preference for more columns. */
function fitOf(sample: readonly string[], dialect: Dialect): number {
  const tokenizer = new RecordTokenizer("", dialect);
  const widths: number[] = [];
  try {
    for (const line of sample.filter((text) => text.trim())) {
      for (const row of tokenizer.push([line]).rows) widths.push(row.length);
    }
  } catch (error) {
    // Broken quoting speaks against the dialect, and hides where the next record starts.
    if (!(error instanceof LingrankError)) throw error;
    widths.push(1);
  }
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
  for await (const lines of streamLines(path)) {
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
  const tokenizer = new RecordTokenizer(path, dialect);
  for await (const lines of streamLines(path)) yield tokenizer.push(lines);
  tokenizer.end();
}
