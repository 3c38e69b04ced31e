import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { clusteredDifference, clusteredEstimate, clusteredTest, clustersOf } from "../../dist/stats/clusters.js";
import { signFlipP } from "../../dist/stats/sign-flip.js";
import { assertClose } from "../support/close.js";
import { normals } from "../support/numbers.js";
import { fixture } from "../support/paths.js";

// By test/oracles/clusters.py.
const { means, flips } = JSON.parse(readFileSync(fixture("gate/clusters.json"), "utf8"));

test("the interval over documents equals NumPy's jackknife with SciPy's t", () => {
  for (const { documents, values, expected } of means) {
    assertClose(clusteredEstimate(Float64Array.from(values), clustersOf(documents.map(String))), expected, 1e-9);
  }
});

test("the sign-flip p-value is within a factor of two of SciPy's exact one", () => {
  for (const { terms, p } of flips) {
    for (const sign of [1, -1]) {
      const found = signFlipP(terms.map((term) => sign * term));
      assert.ok(found > p / 2 && found < p * 2, `${found} for ${p}`);
    }
  }
});

test("failing one long document does not save a solution from being beaten, and the interval says the same", () => {
  const normal = normals(1);
  const documents = Array.from({ length: 100 }, (_, segment) => `d${Math.max(0, segment - 39)}`);
  const leads = Float64Array.from(documents, (name) => (name === "d0" ? 5 : 0.3) + 0.3 * normal());
  const [clusters, zeros] = [clustersOf(documents), new Float64Array(100)];
  assert.ok(clusteredEstimate(leads, clusters).low < 0, "the jackknife alone is blind here");
  assert.ok(clusteredTest(leads, clusters, zeros).p < 1e-4);
  assert.ok(clusteredDifference(leads, clusters, zeros).low > 0);
});
