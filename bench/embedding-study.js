// Chooses what a language is ranked by where only an embedding pair qualifies, against people's ratings in six
// WMT pairs. Each pair is ranked by the choice that does best on the other five.
// Usage: node bench/embedding-study.js <mt-metrics-eval folder> <wmt24-news-systems folder> [segments]

import { readHumanRatings } from "../dist/formats/translations/ratings.js";
import { Usage } from "../dist/jobs/usage.js";
import { describeMetric, loadMetric } from "../dist/metrics/registry.js";
import { mean } from "../dist/stats/descriptive.js";
import { checkAgainstPeople } from "../dist/translations/human/check.js";
import { panelOf, rankByPeople } from "../dist/translations/human/panel.js";
import { VALID } from "../dist/translations/input/grid.js";
import { readInput } from "../dist/translations/input/read.js";
import { ScoredInput } from "../dist/translations/input/scored-input.js";
import { rankByMetrics } from "../dist/translations/ranking/by-metrics.js";
import { chrfConsensus, completeness } from "../dist/translations/ranking/embedding-signals.js";
import { rankSolutions } from "../dist/translations/ranking/rank.js";
import { buildScoreboard, distances } from "../dist/translations/ranking/scoreboard.js";

const [wmt23, wmt24, limit = "40"] = process.argv.slice(2);
const PAIRS = [
  ...["en-de", "he-en"].map((id) => [id, wmt23]),
  ...["en-cs", "en-hi", "en-ja", "en-zh"].map((id) => [id, wmt24]),
];
const EXTRAS = ["labse-consensus", "chrf-consensus", "completeness"];
const GAPS = [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6];

/** Per cell: the mean LaBSE cosine to the segment's other unique translations. */
async function labseConsensus({ states, firstCopy, translations, solutions }) {
  const isUnique = (cell) => states[cell] === VALID && firstCopy[cell] === cell;
  const rivals = Array.from(states, (_, cell) => {
    const row = solutions.map((_, solution) => cell - (cell % solutions.length) + solution);
    return isUnique(cell) ? row.filter((other) => other !== cell && isUnique(other)) : [];
  });
  const pairs = rivals.flatMap((others, cell) =>
    others.map((other) => ({ source: translations[other], translation: translations[cell] })),
  );
  const { values } = await (await loadMetric(describeMetric("labse"))).score(pairs, {}, new Usage());
  let next = 0;
  const means = rivals.map(({ length }) => {
    next += length;
    return length > 0 ? mean(values.subarray(next - length, next)) : 1;
  });
  return Float64Array.from(firstCopy, (first, cell) => (states[cell] === VALID ? means[first] : Number.NaN));
}

async function prepare(id, folder) {
  const ratings = (await readHumanRatings(folder)).files.flat().filter(({ language }) => language === id);
  const [whole] = (await readInput(folder, [], { languages: [id] })).grids;
  const solutions = whole.solutions.filter((name) => ratings.some(({ solution }) => solution === name));
  const [grid] = (await readInput(folder, [], { languages: [id], solutions, limit: Number(limit) })).grids;
  await new ScoredInput({ grids: [grid] }, {}, new Usage()).complete(
    ["labse", "minilm"].map((id) => describeMetric(id)),
  );
  const signals = {
    ...Object.fromEntries(grid.scores),
    "labse-consensus": await labseConsensus(grid),
    "chrf-consensus": chrfConsensus(grid),
    completeness: completeness(grid),
  };
  console.error(`${id}: ${solutions.length} solutions, ${grid.segments.length} segments`);
  return {
    id,
    grid,
    signals,
    byPeople: rankByPeople(
      panelOf(
        ratings.filter(({ solution }) => solutions.includes(solution)),
        whole,
      ),
      () => true,
    ),
  };
}

function check({ grid, signals, byPeople }, recipe, gap = 0) {
  const board = buildScoreboard(
    grid,
    recipe.map((name) => signals[name]),
  );
  const ranking = rankSolutions(board, distances(board), { confirms: (_, size) => size >= gap, objectors: () => [] });
  return checkAgainstPeople(byPeople, new Map(), ranking).ranking;
}

const cases = [];
for (const [id, folder] of PAIRS) cases.push(await prepare(id, folder));

const subsets = Array.from({ length: 2 ** EXTRAS.length }, (_, bits) => EXTRAS.filter((_, i) => (bits >> i) & 1));
const recipes = [[], ["labse"], ["labse", "minilm"]]
  .flatMap((base) => subsets.map((subset) => [...base, ...subset]))
  .slice(1);
const results = recipes.map((recipe) => ({ recipe, spearmans: cases.map((one) => check(one, recipe).spearman) }));
const bestWithout = (left) => {
  const merit = ({ spearmans }) => mean(spearmans.filter((_, index) => index !== left));
  return results.reduce((best, result) => (merit(result) > merit(best) ? result : best)).recipe;
};
const rounded = (value) => Number(value.toFixed(2));
const row = (spearmans) => ({
  ...Object.fromEntries(cases.map(({ id }, index) => [id, rounded(spearmans[index])])),
  mean: rounded(mean(spearmans)),
});

const heldOut = cases.map((_, index) => bestWithout(index));
console.table({
  ...Object.fromEntries(results.map(({ recipe, spearmans }) => [recipe.join(" + "), row(spearmans)])),
  "chosen on the other five": row(cases.map((one, index) => check(one, heldOut[index]).spearman)),
});
console.table(Object.fromEntries(cases.map(({ id }, index) => [`without ${id}`, heldOut[index].join(" + ")])));
console.log(`Best on all six: ${bestWithout(-1).join(" + ")}`);

const reversals = (recipeOf, gap) => reversed(cases.map((one, index) => check(one, recipeOf(index), gap)));

function reversed(checks) {
  const total = (key) => checks.reduce((sum, found) => sum + found[key], 0);
  return `${total("reversed")} of ${total("claimed")}`;
}
console.log("Claimed differences that people reverse, by the smallest gap claimed:");
console.table(
  GAPS.map((gap) => ({
    gap,
    "the pair alone": reversals(() => ["labse", "minilm"], gap),
    "chosen on the other five": reversals((index) => heldOut[index], gap),
    "the mix in use": reversals(() => ["labse", "chrf-consensus", "completeness"], gap),
  })),
);

const metrics = ["labse", "minilm"].map((id) => describeMetric(id));
const shipped = cases.map(({ grid, byPeople }) => {
  const ranking = rankByMetrics(grid, { metrics, areEmbeddings: true, witnesses: new Map(), isShown: () => true });
  return checkAgainstPeople(byPeople, new Map(), ranking).ranking;
});
console.log(`As shipped, where each metric must confirm a difference: ${reversed(shipped)}`);
