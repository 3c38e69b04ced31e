import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import fc from "fast-check";
import { kendall, pearson, ranks, spearman } from "../../dist/stats/correlation.js";
import { median } from "../../dist/stats/descriptive.js";
import { tInterval, wilson } from "../../dist/stats/intervals.js";
import { shuffled } from "../../dist/stats/random.js";
import { holm, pairedTest, rankRanges, welchTest } from "../../dist/stats/significance.js";
import { tCritical, tTwoSided } from "../../dist/stats/student.js";
import { assertNear } from "../support/numbers.js";
import { fixture } from "../support/paths.js";

// From SciPy and statsmodels, by test/oracles/statistics_cases.py.
const expected = JSON.parse(readFileSync(fixture("statistics.json"), "utf8"));
const assertClose = (actual, wanted) => assertNear(actual, wanted, 1e-8 * Math.abs(wanted) + 1e-300);
const check = (...parts) => fc.assert(fc.property(...parts), { seed: 1 });
const pairs = fc.array(fc.tuple(fc.integer({ min: -9, max: 9 }), fc.integer({ min: -9, max: 9 })), {
  minLength: 2,
  size: "medium",
});
const sides = (rows) => [rows.map(([a]) => a), rows.map(([, b]) => b)];

test("correlations, intervals and tests match SciPy, ties included", () => {
  for (const { a, b, ...wanted } of expected.samples) {
    assert.deepEqual([...ranks(a)], wanted.ranks);
    assertClose(median(a), wanted.median);
    assertClose(pearson(a, b), wanted.pearson);
    assertClose(spearman(a, b), wanted.spearman);
    assertClose(kendall(a, b), wanted.kendall);
    assertClose(tInterval(a, 0.9).low, wanted.interval90[0]);
    assertClose(tInterval(a, 0.9).high, wanted.interval90[1]);
    assertClose(pairedTest(a, b).p, wanted.paired);
    assertClose(welchTest(a, b.slice(1)).p, wanted.welch);
  }
});

test("Student's t matches SciPy far into the tails", () => {
  for (const [t, degrees, p] of expected.tails) assertClose(tTwoSided(t, degrees), p);
  for (const [level, degrees, t] of expected.critical) assertClose(tCritical(level, degrees), t);
});

test("Wilson's interval and Holm's correction match statsmodels", () => {
  for (const [successes, trials, low, high] of expected.wilson) {
    assertNear(wilson(successes, trials, 0.95).low, low, 1e-6);
    assertNear(wilson(successes, trials, 0.95).high, high, 1e-6);
  }
  for (const [i, p] of holm(expected.holm[0]).entries()) assertClose(p, expected.holm[1][i]);
});

test("what cannot be measured is null, and no evidence", () => {
  for (const correlation of [pearson, spearman, kendall]) assert.equal(correlation([0.1, 0.1, 0.1], [1, 2, 3]), null);
  assert.deepEqual(tInterval([4], 0.95), { value: 4, low: null, high: null });
  assert.equal(pairedTest([1], [2]).p, 1);
  assert.equal(pairedTest([1, 2], [1, 2]).p, 1);
  assert.equal(pairedTest([Number.NaN, 1], [2, Number.NaN]).p, 1);
  assert.equal(welchTest([1], [2, 3]).p, 1);
  assert.equal(pairedTest([2, 3], [1, 2]).p, 0);
});

test("rank correlations are symmetric and ignore rising transformations", () => {
  check(pairs, (rows) => {
    const [a, b] = sides(rows);
    for (const correlation of [spearman, kendall]) assert.equal(correlation(a.map(Math.exp), b), correlation(b, a));
  });
});

test("a paired test skips positions with NaN", () => {
  check(pairs, (rows) => {
    const [a, b] = sides(rows);
    assert.deepEqual(pairedTest([Number.NaN, ...a, 5], [3, ...b, Number.NaN]), pairedTest(a, b));
  });
});

test("a rank range holds the place that the mean gives", () => {
  check(fc.array(fc.array(fc.nat(3), { minLength: 8, maxLength: 8 }), { minLength: 1 }), (noise) => {
    const columns = noise.map((column, i) => column.map((value) => value + i));
    const totals = columns.map((column) => column.reduce((a, b) => a + b));
    for (const [i, { best, worst }] of rankRanges(columns.length, (a, b) =>
      pairedTest(columns[a], columns[b]),
    ).entries()) {
      const place = 1 + totals.filter((total) => total > totals[i]).length;
      assert.ok(best <= place && place <= worst);
    }
  });
});

test("a shuffle is a permutation that its seed fixes, seed 0 included", () => {
  const items = Array.from({ length: 50 }, (_, i) => i);
  assert.deepEqual(shuffled(items, 0), shuffled(items, 0));
  assert.notDeepEqual(shuffled(items, 0), shuffled(items, 1));
  assert.deepEqual(
    shuffled(items, 0).sort((a, b) => a - b),
    items,
  );
});

// scipy.stats.rankdata gives each run of ties the mean of its places.
test("ranks share ties alike in short lists and long ones", async () => {
  const { ranks } = await import("../../dist/stats/correlation.js");
  for (const copies of [2, 50]) {
    const values = Array(copies).fill([0.5, -1, 7]).flat();
    const [low, middle, high] = [0, 1, 2].map((place) => place * copies + (copies + 1) / 2);
    assert.deepEqual([...ranks(values)], Array(copies).fill([middle, low, high]).flat());
  }
});
