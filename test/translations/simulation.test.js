import assert from "node:assert/strict";
import { test } from "node:test";
import { clustersOf } from "../../dist/stats/clusters.js";
import { measureAgreement } from "../../dist/translations/gate/agreement.js";
import { panelOf, rankByPeople } from "../../dist/translations/human/panel.js";
import { ratingsNeeded } from "../../dist/translations/human/review-sheet.js";
import { rankByMetrics } from "../../dist/translations/ranking/by-metrics.js";
import { normals } from "../support/numbers.js";

const gridOf = (segments, solutions, documents = Array(segments).fill("")) => ({
  segments: Array(segments).fill(""),
  solutions: Array.from({ length: solutions }, (_, solution) => `s${solution}`),
  clusters: clustersOf(documents),
  states: new Uint8Array(segments * solutions),
  firstCopy: null,
});

function draw(length, next) {
  const values = new Float64Array(length);
  for (let i = 0; i < length; i++) values[i] = next(i);
  return values;
}

/** The second metric is skewed, as MetricX's errors are, and has no noise of its own to make it a safeguard. */
function findsDifference(grid, quality) {
  const scores = new Map([
    ["one", quality],
    ["two", quality.map((value) => -Math.exp(-value / 2))],
  ]);
  const metrics = [...scores.keys()].map((id) => ({ id, higherIsBetter: true }));
  return rankByMetrics({ ...grid, scores }, { metrics, witnesses: new Map(), isShown: () => true }).beats.length > 0;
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
    if (findsDifference(grid, quality)) mistaken++;
  }
  t.diagnostic(`a false difference in ${mistaken} of ${runs}`);
  assert.ok(mistaken <= 0.06 * runs);
});

for (const [count, unevenness] of [
  [10, 0],
  [10, 1],
  [30, 1],
  [100, 1.5],
]) {
  test(`two equal solutions differ in at most 7% of 2,000 runs on ${count} documents of unevenness ${unevenness}`, (t) => {
    const normal = normals(count);
    let mistaken = 0;
    for (let run = 0; run < 2000; run++) {
      const sizes = Array.from({ length: count }, () => Math.ceil((60 / count) * Math.exp(unevenness * normal())));
      const documents = sizes.flatMap((size, document) => Array(size).fill(document));
      const luck = draw(2 * count, normal);
      const quality = draw(
        2 * documents.length,
        (cell) => (luck[2 * documents[cell >> 1] + (cell % 2)] + normal()) / 2,
      );
      if (findsDifference(gridOf(documents.length, 2, documents.map(String)), quality)) mistaken++;
    }
    t.diagnostic(`a false difference in ${mistaken} of 2000`);
    assert.ok(mistaken <= 140);
  });
}

/** Rates five solutions on 25 segments, and then the leaders for as long as lingrank asks. Ratings deviate by 10 points. */
function twoRounds(levels, normal) {
  const table = { solutions: Object.keys(levels), segments: [], rows: [], documents: null, sources: null };
  const ratings = [];
  function rate(names, count, round) {
    for (let segment = 0; segment < count; segment++) {
      for (const solution of names)
        ratings.push({ solution, segment: `${round}/${segment}`, rater: "", rating: levels[solution] + 10 * normal() });
    }
    const panel = panelOf(ratings, table, round);
    const ranking = rankByPeople(panel, () => true);
    const leaders = ranking.solutions.flatMap(({ solution, rank }) => (rank.best === 1 ? solution : []));
    return { ranking, leaders, needed: ratingsNeeded(panel, ranking, leaders) };
  }
  const first = rate(table.solutions, 25, 1);
  return [first, first.needed?.segments ? rate(first.leaders, first.needed.segments, 2) : first];
}

test("a second round of ratings mostly settles a real lead, and seldom invents one", (t) => {
  const normal = normals(1);
  const simulate = (a) => Array.from({ length: 400 }, () => twoRounds({ a, b: 70, c: 70, d: 70, e: 70 }, normal));
  const real = simulate(75);
  const [early, settled] = [0, 1].map((round) => real.filter((rounds) => String(rounds[round].leaders) === "a").length);
  const invented = simulate(70).filter(([, { ranking }]) => ranking.beats.length > 0).length;
  t.diagnostic(`of 400: settled ${early}, then ${settled}; a false difference in ${invented}`);
  assert.ok(settled >= 0.7 * 400 && invented <= 0.07 * 400);
});
