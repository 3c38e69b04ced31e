import { isoCode, shortCode } from "../../catalog/codes.js";
import { badInput } from "../input.js";
import { readLines } from "../lines.js";
import { streamRecords } from "../table/delimited.js";
import { parseScore } from "../table/numbers.js";
import type { HumanRating } from "./table.js";

const COLUMNS = 12;

/** WMT24's Error Span Annotation files have no header; their fourth column is the kind of item. */
export async function isEsaFile(path: string): Promise<boolean> {
  const [first = ""] = /\.csv$/i.test(path) ? await readLines(path, 1) : [];
  return /^([^,]*,){3}"?(TGT|BAD)"?,/.test(first);
}

const short = (code: string) => shortCode(isoCode(code) ?? code);

/** As the organisers do: no attention checks, tutorials or padding, and only an annotator's latest rating of an item. */
export async function readEsa(paths: readonly string[]): Promise<HumanRating[]> {
  const latest = new Map<string, { time: number; rating: HumanRating }>();
  for (const path of paths) {
    for await (const { rows, lines } of streamRecords(path, { delimiter: ",", quoting: true })) {
      for (const [index, row] of rows.entries()) {
        if (row.join("").trim() === "") continue;
        const [annotator, solution = "", segment = "", kind, from = "", to = "", score = "", document = ""] = row;
        const rating = parseScore(score);
        if (row.length !== COLUMNS || rating === null || Number.isNaN(rating)) {
          throw badInput(
            `${path}, line ${lines[index]}`,
            `expected ${COLUMNS} cells with a score in the seventh, as in WMT24's ESA files.`,
          );
        }
        if (kind !== "TGT" || solution.includes("tutorial") || /#incomplete|#dup/.test(document)) continue;
        const language = `${short(from)}-${short(to)}`;
        const key = [annotator, language, solution, segment].join("\n");
        const time = Number(row.at(-1));
        if (!(time < (latest.get(key)?.time ?? 0)))
          latest.set(key, { time, rating: { language, segment, solution, rating } });
      }
    }
  }
  return Array.from(latest.values(), ({ rating }) => rating);
}
