import { counted, joined } from "../../present/format.js";
import type { RankedBy } from "../../record/translations.js";
import type { SolutionGrid } from "../input/grid.js";
import { FEWEST_TRANSLATIONS } from "./agreement.js";
import { clearance, FEWEST_SEGMENTS, type GateResult, LEAST_DISCRIMINATION } from "./verdict.js";

/** In WMT25 the best ten solutions of all 31 pairs have a spread below this, and only one whole field does. */
const NARROW_FIELD = 0.35;

export function explainRanking({ kind, pair, signals, segments }: RankedBy): string {
  const on = `on ${counted(segments, "segment")}`;
  switch (kind) {
    case "quality":
      return `The ${pair} pair agrees, so the solutions are ranked by ${joined(signals)} ${on}.`;
    case "embedding":
      return `Only embeddings qualify (the ${pair} pair), which follow people loosely, so this ranking by ${joined(signals)} ${on} shows large gaps only.`;
    case "metric":
      return `The ${pair} pair agrees, and the solutions are ranked by ${joined(signals)} ${on}, as asked.`;
    case "human":
      return `No pair of metrics qualifies, so the solutions are ranked by people's ratings${segments > 0 ? ` ${on}` : ""}.`;
  }
}

/** Why the pair that came closest did not let the language through, and what would help. */
export function explainFailure(grid: SolutionGrid, gates: readonly GateResult[]): string {
  if (grid.solutions.length < FEWEST_TRANSLATIONS) {
    return `Agreement needs three or more solutions, not ${grid.solutions.length}; add more, even weak ones, or have speakers rate a sample (--human).`;
  }
  const hasEnough = ({ result }: GateResult) => Number(result.segments >= FEWEST_SEGMENTS);
  const [closest] = gates
    .filter(({ result }) => result.verdict !== "not-run")
    .sort((a, b) => hasEnough(b) - hasEnough(a) || clearance(b.result) - clearance(a.result));
  if (!closest) {
    const remedy = grid.translations
      ? "name a pair with --pairs to have it computed"
      : "add its scores or its texts to the input";
    return `No pair of metrics has scores for this language; ${remedy}.`;
  }
  const { pair, result } = closest;
  const { agreement, minimum, segments, verdict } = result;
  if (agreement?.low == null || !hasEnough(closest)) {
    return `Agreement needs ${FEWEST_SEGMENTS} segments with three or more different, scored translations, not ${segments}; add segments or solutions.`;
  }

  const metrics = joined(pair.metrics.map(({ id }) => id));
  const figure = `${agreement.value.toFixed(3)} against a minimum of ${minimum}`;
  const remedy =
    (result.fieldSpread ?? 1) < NARROW_FIELD
      ? "the solutions are closely matched, which may be why, so add a few weaker ones (--show keeps them out of the ranking) or have speakers rate a sample (--human)"
      : "have speakers rate a sample (--human)";
  if (verdict === "undiscriminating") {
    return `MetricX hardly separates good translations from bad here (${result.discrimination?.toFixed(2)}, under ${LEAST_DISCRIMINATION}); ${remedy}.`;
  }
  if (verdict === "disagrees") return `${metrics} agree too little (${figure}); ${remedy}.`;
  if (agreement.value <= minimum) return `${metrics} probably agree too little (${figure}); ${remedy}.`;
  const needed = segments * ((agreement.value - agreement.low) / (agreement.value - minimum)) ** 2;
  const enough = counted(Math.ceil(needed / 10) * 10, "usable segment");
  return `${metrics} may agree enough (${figure}), but it would take about ${enough} to be sure, not ${segments}; add segments, or have speakers rate a sample (--human).`;
}
