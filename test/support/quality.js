import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { fixture } from "./paths.js";
import { scratch } from "./scratch.js";

/** Ordinary, empty, mixed-script and over-long inputs. */
export const PAIRS_FILE = fixture("quality/pairs.jsonl");
export const PAIRS = readFileSync(PAIRS_FILE, "utf8").trim().split("\n").map(JSON.parse);

export const expectedScores = (folder, file = "expected.json") => JSON.parse(readFileSync(`${folder}/${file}`, "utf8"));

/** The tiny MetricX has mT5's 250,112 rows, nearly all zero, so it is kept gzipped. */
export function tinyMetricX() {
  const files = readdirSync(fixture("quality/metricx")).map((name) => {
    const bytes = readFileSync(fixture(`quality/metricx/${name}`));
    return name.endsWith(".gz") ? [name.slice(0, -3), gunzipSync(bytes)] : [name, bytes];
  });
  return scratch(Object.fromEntries(files));
}

export function assertScores(actual, expected, limit) {
  assert.equal(actual.length, expected.length);
  const worst = Math.max(...expected.map((score, at) => Math.abs(actual[at] - score)));
  assert.ok(worst <= limit, `a score is off by ${worst}`);
  return worst;
}
