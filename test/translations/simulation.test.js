import assert from "node:assert/strict";
import { test } from "node:test";
import { measureAgreement } from "../../dist/translations/gate/agreement.js";
import { rankSolutions } from "../../dist/translations/ranking/rank.js";
import { buildScoreboard } from "../../dist/translations/ranking/scoreboard.js";
import { normals } from "../support/numbers.js";

const gridOf = (segments, solutions) => ({
  segments: Array(segments).fill(""),
  solutions: Array(solutions).fill(""),
  states: new Uint8Array(segments * solutions),
  firstCopy: null,
});

function draw(length, next) {
  const values = new Float64Array(length);
  for (let i = 0; i < length; i++) values[i] = next(i);
  return values;
}

for (const segments of [100, 500]) {
  test(`the 90% interval covers the true agreement 87-93% of the time at ${segments} segments`, (t) => {
    const [runs, n, r] = [1000, 6, 0.65];
    // Moran (1948): the expected Spearman correlation of n pairs from a bivariate normal distribution.
    const truth = (6 / (Math.PI * (n + 1))) * (Math.asin(r) + (n - 2) * Math.asin(r / 2));
    const normal = normals(segments);
    const grid = gridOf(segments, n);
    let covered = 0;
    for (let run = 0; run < runs; run++) {
      const a = draw(segments * n, normal);
      const b = draw(segments * n, (i) => r * a[i] + Math.sqrt(1 - r * r) * normal());
      const { low, high } = measureAgreement(grid, [a, b]).estimate;
      if (low <= truth && truth <= high) covered++;
    }
    t.diagnostic(`covered ${covered} of ${runs}`);
    assert.ok(covered >= 0.87 * runs && covered <= 0.93 * runs);
  });
}

test("among 30 equal solutions a false difference appears in at most 6% of 2,000 runs", (t) => {
  const [runs, segments, solutions] = [2000, 50, 30];
  const normal = normals(1);
  const grid = gridOf(segments, solutions);
  let mistaken = 0;
  for (let run = 0; run < runs; run++) {
    const ease = draw(segments, normal);
    const quality = draw(segments * solutions, (cell) => ease[Math.floor(cell / solutions)] + normal());
    // The second metric is skewed, as MetricX's errors are.
    const { columns } = buildScoreboard(grid, [quality, quality.map((value) => -Math.exp(-value / 2))]);
    if (rankSolutions(columns).differences.length > 0) mistaken++;
  }
  t.diagnostic(`a false difference in ${mistaken} of ${runs}`);
  assert.ok(mistaken <= 0.06 * runs);
});
