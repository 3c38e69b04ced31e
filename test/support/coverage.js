import { scorePairs } from "../../dist/languages/scores/group.js";
import { prepareBaseline } from "../../dist/languages/scores/states.js";
import { mean } from "../../dist/stats/descriptive.js";
import { estimate } from "../../dist/stats/samples.js";
import { withoutSpelling } from "../../dist/stats/spelling-fit.js";

/** How often alignment's interval, and a plain t interval, hold the mean over all trials. `draw` gives the two sides. */
export async function coverage(trials, shape, draw) {
  const estimates = { jackknife: [], plain: [] };
  for (let trial = 0; trial < trials; trial++) {
    const [baseline, translation] = draw(trial);
    const scores = await scorePairs(await prepareBaseline(baseline, shape), translation, []);
    const { pseudoValues, explained } = withoutSpelling(scores.pseudoValues, scores.spelling);
    estimates.jackknife.push(estimate(pseudoValues));
    estimates.plain.push(estimate(scores.alignment.map((score, row) => score - explained[row])));
  }
  const truth = mean(estimates.plain.map(({ value }) => value));
  const share = (found) => found.filter(({ low, high }) => low <= truth && truth <= high).length / trials;
  return { jackknife: share(estimates.jackknife), plain: share(estimates.plain), truth };
}
