// How well each precision keeps float32's order among the translations of one source, on WMT24 submissions.
// ORDER_PAIRS chooses other language pairs.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { qualityMetric } from "../../dist/metrics/quality/metric.js";
import { spearman } from "../../dist/stats/correlation.js";
import { mean } from "../../dist/stats/descriptive.js";
import { metered } from "../support/metered.js";
import { dataPath, needs } from "../support/needs.js";
import { STAND_INS } from "../support/stand-ins.js";

const [SOURCES, TRANSLATIONS] = [12, 10];

/** The first short sources that have enough different translations. */
function groupsOf(pair) {
  const root = dataPath("wmt/wmt24-news-systems/txt");
  const lines = (path) => readFileSync(`${root}/${path}`, "utf8").split("\n").slice(1);
  const systems = readdirSync(`${root}/system-outputs/${pair}`).map((name) => lines(`system-outputs/${pair}/${name}`));
  return lines(`sources/${pair}.txt`)
    .map((source, line) => {
      const texts = new Set(systems.map((outputs) => outputs[line]).filter((text) => text && text.length < 200));
      return [...texts].slice(0, TRANSLATIONS).map((translation) => ({ source, translation }));
    })
    .filter((group) => group.length === TRANSLATIONS && group[0].source.length > 40 && group[0].source.length < 110)
    .slice(0, SOURCES);
}

for (const [family, standIn] of Object.entries(STAND_INS)) {
  test(family, needs("wmt/wmt24-news-systems", "python", "comet"), async (context) => {
    const groups = (process.env.ORDER_PAIRS ?? "en-de,en-es").split(",").flatMap(groupsOf);
    assert.ok(groups.length >= 24);
    const score = (precision) =>
      metered(qualityMetric(family, standIn())).score(groups.flat(), { device: "cpu", precision });
    const exact = await score("float32");

    function assertOrder({ values, signature }, least) {
      const group = (scores, at) => scores.subarray(at * TRANSLATIONS, (at + 1) * TRANSLATIONS);
      const order = mean(groups.map((_, at) => spearman(group(exact.values, at), group(values, at))));
      context.diagnostic(`${signature.precision}: ${order.toFixed(4)} over ${groups.length} sources`);
      assert.ok(order >= least, `${signature.precision} keeps only ${order}`);
    }

    const fast = await score("auto");
    assert.equal(fast.signature.precision, "int8");
    assertOrder(fast, 0.97);
    assertOrder(await fast.finer.score(groups.flat()), 0.99);
  });
}
