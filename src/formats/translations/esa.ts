import { isoCode, shortCode } from "../../catalog/codes.js";
import { badInput, quoted } from "../input.js";
import { headerlessRows } from "../table/delimited.js";
import { parseScore } from "../table/numbers.js";
import { readLines } from "../text/lines.js";
import type { HumanRating } from "./types.js";

const LAYOUT = { cells: 12, name: "WMT24's ESA files" };
const SAMPLE_LINES = 20;

/** WMT24's Error Span Annotation files have no header; their fourth column is the kind of item. */
export async function isEsaFile(path: string): Promise<boolean> {
  const sample = /\.(csv|tsv)$/i.test(path) ? await readLines(path, SAMPLE_LINES) : [];
  const first = sample.findIndex((line) => /^([^,;\t]*[,;\t]){3}[ "]*(TGT|BAD)\b/i.test(line));
  // Under a header that names its ratings, the same rows are an ordinary table.
  return first >= 0 && !sample.slice(0, first).some((line) => /[,;\t].*(score|rating)/i.test(line));
}

const short = (code: string) => shortCode(isoCode(code) ?? code);

/** As the organisers do: no attention checks, tutorials or padding, and only an annotator's latest rating of an item. */
export async function readEsa(paths: readonly string[]): Promise<HumanRating[]> {
  const latest = new Map<string, { time: number; rating: HumanRating }>();
  for (const path of paths) {
    for await (const [cells, place] of headerlessRows(path, LAYOUT)) {
      const { time, counts, rating } = readItem(cells, place);
      const key = [rating.rater, rating.language, rating.solution, rating.segment].join("\n");
      if (counts && time >= (latest.get(key)?.time ?? time)) latest.set(key, { time, rating });
    }
  }
  return Array.from(latest.values(), ({ rating }) => rating);
}

function readItem(cells: readonly string[], place: string) {
  const cell = (column: number, meaning: string, form = /./) => {
    const text = cells[column - 1]!.trim();
    if (form.test(text)) return text;
    throw badInput(place, `cell ${column} should be ${meaning}, as in ${LAYOUT.name}, not ${quoted(text)}.`);
  };
  const number = (column: number, meaning: string) => parseScore(cell(column, meaning, /^\d+([.,]\d+)?$/))!;
  const solution = cell(2, "a system");
  const isReal = cell(4, "TGT or BAD", /^(TGT|BAD)$/i).toUpperCase() === "TGT";
  return {
    time: number(12, "a time in seconds"),
    counts: isReal && !solution.includes("tutorial") && !/#incomplete|#dup/.test(cells[7]!),
    rating: {
      rater: cell(1, "an annotator"),
      language: [5, 6].map((column) => short(cell(column, "a language code", /^[a-z]{2,3}$/i))).join("-"),
      segment: cell(3, "a segment's number", /^\d+$/),
      solution,
      rating: number(7, "a score"),
    },
  };
}
