import assert from "node:assert/strict";
import { join } from "node:path";
import { rankTranslations } from "../../dist/index.js";
import { startNode } from "./child.js";
import { formatCsv } from "./csv.js";
import { normals } from "./numbers.js";
import { CLI } from "./paths.js";
import { scratch } from "./scratch.js";

/** One made-up row per segment and solution. Each metric sees a translation's true quality through `noise`. */
export function madeUpRows({
  language = "de",
  levels = { a: 2, b: 1, c: 0, d: -1, e: -2 },
  segments = 60,
  noise = 0.3,
  metrics = ["comet-kiwi", "metricx"],
  seed = 1,
} = {}) {
  const normal = normals(seed);
  return Array.from({ length: segments }, (_, segment) => {
    const ease = normal();
    return Object.entries(levels).map(([solution, level]) => {
      const quality = ease + level + 0.5 * normal();
      const seen = () => quality + noise * normal();
      const scores = metrics.map((id) => [id, id === "metricx" ? Math.max(0, 8 - 1.5 * seen()) : 0.6 + 0.04 * seen()]);
      const texts = { source: `Sentence ${segment}`, translation: `Satz ${segment} ${solution}` };
      return { language, segment, solution, ...texts, ...Object.fromEntries(scores) };
    });
  }).flat();
}

export function tableFile(rows) {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const cells = rows.map((row) => columns.map((column) => row[column]));
  return join(scratch({ "table.csv": formatCsv(columns, cells) }), "table.csv");
}

export const order = ({ ranking }) => ranking.map(({ solution }) => solution).join("");

export const withoutTexts = ({ source, translation, ...row }) => row;
export const run = (rows, options) => rankTranslations(tableFile(rows), options);
export const first = async (rows, options) => (await run(rows, options)).languages[0];

/** "a>b a>c": who beats whom. */
export const wins = ({ solutions }) =>
  solutions.flatMap(({ solution, beats }) => beats.toSorted().map((rival) => `${solution}>${rival}`)).join(" ");

/** What the command prints. */
export async function lingrank(...args) {
  const { status, stdout, stderr } = await startNode([CLI, ...args]).ended;
  assert.equal(status, 0, stderr);
  return { stdout, stderr };
}
