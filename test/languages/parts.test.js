import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { EigenvalueDecomposition, Matrix } from "ml-matrix";
import { cutGroups } from "../../dist/languages/input.js";
import { doubleVariance, measureGeometry } from "../../dist/languages/scores/geometry.js";
import { chooseLayers } from "../../dist/languages/scores/handler.js";
import { pearsonEstimate, spearmanEstimate } from "../../dist/stats/correlation.js";
import { topEigenpairs } from "../../dist/stats/eigen.js";
import { commonSublistRatio, randomSublistRatio } from "../../dist/stats/sublist.js";
import { assertClose } from "../support/close.js";
import { normals } from "../support/numbers.js";

test("default layers are the paper's, scaled for models outside 25 to 40 blocks", () => {
  for (const blocks of [25, 32, 40]) assert.deepEqual(chooseLayers(blocks), [5, 10, 15, 20, 25]);
  assert.deepEqual(chooseLayers(24), [4, 8, 11, 15, 19]);
  assert.deepEqual(chooseLayers(80), [13, 25, 38, 50, 63]);
  assert.deepEqual(chooseLayers(2), [1, 2]);
  assert.deepEqual(chooseLayers(12, [10, 2, 10]), [2, 10]);
  assert.throws(() => chooseLayers(12, [13]), /no layer 13.*1 to 12/);
});

const lines = (count, prefix) => Array.from({ length: count }, (_, line) => `${prefix}${line}`);
const pairs = (count) => ({ baseline: lines(count, "e"), translation: lines(count, "t") });
const sizes = ({ groups }) => groups.map((group) => group.positions.length);

test("a remainder under 50 joins the last group", () => {
  const expected = { 0: [], 1: [1], 149: [149], 150: [100, 50], 249: [100, 149], 300: [100, 100, 100] };
  for (const [count, cut] of Object.entries(expected)) assert.deepEqual(sizes(cutGroups(pairs(Number(count)))), cut);
});

test("a limit takes a prefix of one shuffled order", () => {
  const whole = cutGroups(pairs(500)).groups;
  assert.deepEqual(cutGroups(pairs(500), 200).groups, whole.slice(0, 2));
  assert.notDeepEqual(whole[0].baseline, lines(100, "e"));
  assert.deepEqual(
    whole[0].translation,
    whole[0].baseline.map((text) => text.replace("e", "t")),
  );
});

test("a few gaps keep the shared groups, and many gaps get full groups of their own", () => {
  const withGaps = (every) => ({ ...pairs(400), translation: lines(400, "t").map((t, i) => (i % every ? t : " ")) });
  const few = cutGroups(withGaps(50));
  assert.deepEqual(few.groups[2].baseline, cutGroups(pairs(400)).groups[2].baseline);
  assert.equal(few.dropped, 8);
  const many = cutGroups(withGaps(2));
  assert.deepEqual(sizes(many), [100, 100]);
  assert.ok(many.groups.every((group) => group.translation.every(Boolean)));
});

test("the common sublist equals a search of every subset", () => {
  const items = [..."abcdefghi"];
  const order = fc.shuffledSubarray(items, { minLength: items.length });
  fc.assert(
    fc.property(order, order, (a, b) => {
      let longest = 0;
      for (let subset = 0; subset < 2 ** items.length; subset++) {
        const [x, y] = [a, b].map((list) => list.filter((item) => (subset >> items.indexOf(item)) & 1).join(""));
        if (x === y) longest = Math.max(longest, x.length);
      }
      assert.equal(commonSublistRatio(a, b), longest / items.length);
    }),
  );
});

test("random orders share a sublist of the known mean length", () => {
  // Over all 120 orders of five items the longest rising subsequences add up to 335, as enumerating them in Python shows.
  assertClose(randomSublistRatio(5), 335 / 120 / 5, 0.02);
  assertClose(randomSublistRatio(94), 0.17, 0.005);
});

test("Lanczos finds what ml-matrix's full decomposition does, for flat and for low-rank spectra", async () => {
  for (const rank of [200, 4]) {
    const vectors = Matrix.from1DArray(120, rank, Array.from({ length: 120 * rank }, normals(rank)));
    const products = vectors.mmul(vectors.transpose());
    const expected = new EigenvalueDecomposition(products).realEigenvalues.sort((a, b) => b - a).slice(0, 10);
    const found = await topEigenpairs(
      async (vector) => Float64Array.from(products.mmul(Matrix.columnVector(vector)).to1DArray()),
      120,
      10,
    );
    assertClose(
      found.map(({ value }) => value),
      expected,
      1e-6 * expected[0],
    );
  }
});

test("double variance is 0 for an even spread, K - 1 for a line, and absent for a point", async () => {
  const geometry = (rows) => measureGeometry([Int16Array.from(rows.flat(), (value) => value * 32767)], 3, 3);
  const axes = [
    [1, 0, 0],
    [-1, 0, 0],
    [0, 1, 0],
    [0, -1, 0],
    [0, 0, 1],
    [0, 0, -1],
  ];
  assertClose(doubleVariance(await geometry(axes)), 0, 1e-6);
  assertClose(doubleVariance(await geometry([axes[0], axes[1], axes[0], axes[1]])), 2, 1e-6);
  assert.equal(await geometry(Array(5).fill(axes[0])), null);
  assert.equal(await geometry(axes.slice(0, 3)), null);
});

test("correlation intervals equal SciPy's pearsonr and Bonett and Wright's formula in NumPy", () => {
  const [a, b] = [
    [1, 2, 3, 4, 5, 6, 7, 8],
    [2, 1, 4, 3, 9, 5, 30, 8],
  ];
  assertClose(pearsonEstimate(a, b, 0.95), { value: 0.607548, low: -0.169835, high: 0.918843 }, 1e-6);
  assertClose(spearmanEstimate(a, b, 0.95), { value: 0.833333, low: 0.179599, high: 0.976513 }, 1e-6);
  assert.deepEqual(spearmanEstimate(a, a, 0.95), { value: 1, low: null, high: null });
  assert.equal(pearsonEstimate([1, 2], [2, 1], 0.95), null);
});
