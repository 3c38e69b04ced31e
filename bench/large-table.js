// Times `lingrank translations` on 100 languages x 70 solutions x 1,000 segments of imported scores.
// Usage: node bench/large-table.js [languages] [solutions] [segments]
import { execFileSync } from "node:child_process";
import { appendFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { normals } from "../test/support/numbers.js";
import { CLI } from "../test/support/paths.js";
import { scratch } from "../test/support/scratch.js";

const [languages = 100, solutions = 70, segments = 1000] = process.argv.slice(2).map(Number);
const CODES = "de fr es it pt nl ru pl cs sv tr ar zh ja ko hi sw is ta xh".split(" ");
const SOURCES = "en da fi el he".split(" ");
const folder = scratch();
const input = join(folder, "scores.csv");
const normal = normals(1);

writeFileSync(input, "language,segment,solution,labse,cohere,comet-kiwi,metricx\n");
for (let language = 0; language < languages; language++) {
  const round = Math.floor(language / CODES.length);
  const id = `${SOURCES[round] ?? `x${round}`}-${CODES[language % CODES.length]}`;
  const noise = 0.5 + language / languages;
  const lines = [];
  for (let segment = 0; segment < segments; segment++) {
    for (let solution = 0; solution < solutions; solution++) {
      const quality = (3 * solution) / solutions - 1.5 + normal();
      const score = (centre, scale) => Math.max(0, centre + scale * (quality + noise * normal())).toFixed(5);
      const scores = [score(0.8, 0.03), score(0.7, 0.04), score(0.6, 0.06), score(7, -1.5)];
      lines.push(`${id},${segment},engine-${solution},${scores}\n`);
    }
  }
  appendFileSync(input, lines.join(""));
}

// The command reports its own peak memory as it exits.
const peak = join(folder, "peak");
const probe = join(folder, "probe.cjs");
writeFileSync(
  probe,
  `process.on("exit", () => require("fs").writeFileSync(${JSON.stringify(peak)}, String(process.resourceUsage().maxRSS)));`,
);
const started = performance.now();
const output = execFileSync(process.execPath, ["--require", probe, CLI, "translations", input, "--json"], {
  maxBuffer: 2 ** 30,
});
const seconds = (performance.now() - started) / 1000;
const { summary, timing } = JSON.parse(output);
console.log({
  rows: languages * solutions * segments,
  inputMB: Math.round(statSync(input).size / 1e6),
  seconds: Number(seconds.toFixed(1)),
  readingSeconds: Number(timing.loadSeconds.toFixed(1)),
  peakMiB: Math.round(Number(readFileSync(peak, "utf8")) / 1024),
  outcomes: summary.outcomes,
});
