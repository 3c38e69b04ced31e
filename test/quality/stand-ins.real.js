// Kiwi's checkpoint and scores come from unbabel-comet, and MetricX's scores from transformers' MT5.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { qualityMetric } from "../../dist/metrics/quality/metric.js";
import { metered } from "../support/metered.js";
import { needs, PYTHON } from "../support/needs.js";
import { peerScript } from "../support/paths.js";
import { assertScores, expectedScores, PAIRS } from "../support/quality.js";
import { scratch } from "../support/scratch.js";
import { STAND_INS } from "../support/stand-ins.js";

const EXACT = { device: "cpu", precision: "float32" };

test("Kiwi on the real XLM-R base", needs("comet"), async (context) => {
  const folder = STAND_INS["comet-kiwi"]();
  const { values } = await metered(qualityMetric("comet-kiwi", folder)).score(PAIRS, EXACT);
  // Under an untrained head the scores lie within 0.01, so 0.0001 would let mistakes through.
  context.diagnostic(`worst error ${assertScores(values, expectedScores(folder), 0.000_01)}`);
});

test("MetricX on the real weights of Flan-T5 base", needs("python"), async (context) => {
  const folder = STAND_INS.metricx();
  // One over-long input is enough, at 1,535 tokens.
  const pairs = PAIRS.filter((_, at) => at < 12 || at === 13);
  const file = join(scratch({ "pairs.jsonl": pairs.map((pair) => JSON.stringify(pair)).join("\n") }), "pairs.jsonl");
  const { scores } = JSON.parse(
    execFileSync(PYTHON, [peerScript("quality_scores.py"), "metricx", folder, file], { stdio: "pipe" }),
  );
  const { values } = await metered(qualityMetric("metricx", folder)).score(pairs, EXACT);
  context.diagnostic(
    `worst error ${assertScores(values, scores, 0.0001)} in ${Math.min(...scores)} to ${Math.max(...scores)}`,
  );
});
