import { LingrankError } from "../../errors.js";
import { readLines, streamLines } from "../lines.js";
import type { Rows } from "./sheet.js";
import { type Dialect, RecordTokenizer } from "./tokenizer.js";

const SAMPLE_LINES = 100;

export async function findDialect(path: string): Promise<Dialect> {
  const sample = await readLines(path, SAMPLE_LINES);
  const candidates = /\.(tsv|tab|txt)$/i.test(path) ? ["\t", ",", ";", "|"] : [",", ";", "\t", "|"];
  const fits = candidates.map((delimiter) => fitOf(sample, delimiter));
  const best = fits.indexOf(Math.max(...fits));
  const delimiter = /^sep=(.)$/i.exec(sample[0] ?? "")?.[1] ?? candidates[best]!;
  const header = sample.find((line) => line.includes("\t"))?.split("\t") ?? [""];
  const headerIsQuoted = header.every((cell) => /^".*"$/.test(cell));
  return { delimiter, quoting: delimiter !== "\t" || headerIsQuoted || (await tabsAreQuoted(path, header.length)) };
}

/** The share of records that have the commonest width, with a slight preference for more columns. */
function fitOf(sample: readonly string[], delimiter: string): number {
  const tokenizer = new RecordTokenizer("", { delimiter, quoting: true });
  const counts = new Map<number, number>();
  let records = 0;
  for (const line of sample) {
    let width: number;
    try {
      width = tokenizer.push([line]).rows[0]?.length ?? 0;
    } catch (error) {
      if (!(error instanceof LingrankError)) throw error;
      // Broken quoting speaks against a delimiter, unless the file may have no quoting at all.
      if (delimiter !== "\t") return shareOfCommonest(counts, records + 1);
      width = line.split("\t").length;
    }
    if (width > 0 && line.trim()) records++;
    if (width > 1) counts.set(width, (counts.get(width) ?? 0) + 1);
  }
  return shareOfCommonest(counts, records);
}

const shareOfCommonest = (counts: Map<number, number>, records: number): number =>
  Math.max(0, ...Array.from(counts, ([width, count]) => count / records + width / 1e6));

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
