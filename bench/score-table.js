import { appendFileSync } from "node:fs";
import { normals } from "../test/support/numbers.js";
import { oneFile } from "../test/support/one-file.js";

const CODES = "de fr es it pt nl ru pl cs sv tr ar zh ja ko hi sw is ta xh".split(" ");
const SOURCES = "en da fi el he".split(" ");
const SOLUTIONS = 70;
const SEGMENTS = 1000;

/** A CSV of made-up scores by four metrics, which agree less from one language to the next. */
export function scoreTable(languages) {
  const path = oneFile("scores.csv", "language,segment,solution,labse,cohere,comet-kiwi,metricx\n");
  const normal = normals(1);
  for (let language = 0; language < languages; language++) {
    const round = Math.floor(language / CODES.length);
    const id = `${SOURCES[round] ?? `x${round}`}-${CODES[language % CODES.length]}`;
    const noise = 0.5 + language / languages;
    const lines = [];
    for (let segment = 0; segment < SEGMENTS; segment++) {
      for (let solution = 0; solution < SOLUTIONS; solution++) {
        const quality = (3 * solution) / SOLUTIONS - 1.5 + normal();
        const score = (centre, scale) => Math.max(0, centre + scale * (quality + noise * normal())).toFixed(5);
        const scores = [score(0.8, 0.03), score(0.7, 0.04), score(0.6, 0.06), score(7, -1.5)];
        lines.push(`${id},${segment},engine-${solution},${scores}\n`);
      }
    }
    appendFileSync(path, lines.join(""));
  }
  return { path, rows: languages * SOLUTIONS * SEGMENTS };
}
