// COMET's and Kiwi's checkpoints and scores come from unbabel-comet 2.2.7 (test/oracles/comet_kiwi.py). MetricX's come from
// transformers' MT5ForConditionalGeneration (test/oracles/metricx_model.py, bench/peers/quality_scores.py).

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { qualityMetric } from "../../dist/metrics/quality/metric.js";
import { metered } from "../support/metered.js";
import { fixture } from "../support/paths.js";
import { assertScores, expectedScores, PAIRS, tinyMetricX } from "../support/quality.js";
import { DEVICE } from "../support/tiny-models.js";

/** As shares of the range of the expected scores, except for float32. */
const LIMITS = { cpu: { mixed: 0.001, int8: 0.05 }, cuda: { float16: 0.02, bfloat16: 0.1 } }[DEVICE];

for (const [name, family, folder, truncated, file] of [
  ["Kiwi on XLM-R", "comet-kiwi", fixture("quality/kiwi"), 3],
  ["Kiwi on XLM-R XL", "comet-kiwi", fixture("quality/kiwi-xl"), 3],
  ["MetricX in shards", "metricx", tinyMetricX(), 2],
  ["COMET with sparsemax", "comet", fixture("quality/comet"), 3],
  ["COMET with standardised layers", "comet", fixture("quality/comet-norm"), 3],
  ["MetricX with a reference", "metricx-ref", tinyMetricX(), 2, "with-reference.json"],
]) {
  describe(name, () => {
    const expected = expectedScores(folder, file);
    // These share their graphs' rounding with the cases above them.
    const isVariant = /standardised|with a reference/.test(name);
    const score = (precision) => metered(qualityMetric(family, folder)).score(PAIRS, { device: DEVICE, precision });

    test("float32, to 0.0001", async (context) => {
      const scores = await score("float32");
      context.diagnostic(`worst error ${assertScores(scores.values, expected, 0.0001)}`);
      assert.equal(scores.truncated, truncated);
      assert.equal(scores.finer, undefined);
    });

    for (const [precision, share] of isVariant ? [] : Object.entries(LIMITS)) {
      test(precision, async (context) => {
        const limit = share * (Math.max(...expected) - Math.min(...expected));
        context.diagnostic(`worst error ${assertScores((await score(precision)).values, expected, limit)} of ${limit}`);
      });
    }
  });
}
