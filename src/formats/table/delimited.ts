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
  const width = sample.map((line) => line.split("\t").length).find((cells) => cells > 1) ?? 1;
  return { delimiter, quoting: delimiter !== "\t" || (await tabsAreQuoted(path, width)) };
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

/**
 * Spreadsheets and pandas quote the cells of a tab-separated file; translation tools write quotes as text. The first
 * cell that only one of the two would have written decides.
 */
async function tabsAreQuoted(path: string, width: number): Promise<boolean> {
  let openAtLineEnd = false;
  let needless = false;
  for await (const lines of streamLines(path)) {
    for (const line of lines) {
      if (openAtLineEnd) return line.split("\t").length !== width;
      if (!line.includes('"')) continue;
      const cells = line.split("\t");
      if (cells.length > 1 && cells.every((cell) => /^".*"$/s.test(cell))) return true;
      for (const [index, cell] of cells.entries()) {
        if (!cell.includes('"')) continue;
        const inside = cell.slice(1).replaceAll('""', "");
        const close = inside.indexOf('"');
        if (!cell.startsWith('"') || (close >= 0 && close < inside.length - 1)) return false;
        if (close < 0 && index < cells.length - 1) return cells.length !== width;
        if (close < 0 && cells.length < width) return true;
        if (close < 0) openAtLineEnd = true;
        else if (cell.includes('""')) return true;
        else needless ||= !/[,;]/.test(cell);
      }
    }
  }
  return !openAtLineEnd && !needless;
}

/** The records of a CSV or TSV file, header included. */
export async function* streamRecords(path: string, dialect: Dialect): AsyncGenerator<Rows<string>> {
  const tokenizer = new RecordTokenizer(path, dialect);
  for await (const lines of streamLines(path)) yield tokenizer.push(lines);
  tokenizer.end();
}
