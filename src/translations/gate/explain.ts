import { describeLanguage } from "../../catalog/describe.js";
import { counted, joined } from "../../present/format.js";
import type { RankedBy } from "../../record/translations.js";
import { clusteredMean, FEWEST_CLUSTERS } from "../../stats/clusters.js";
import { MIN_OBSERVATIONS } from "../../stats/samples.js";
import { distinctSolutions, type SolutionGrid } from "../input/grid.js";
import { type Admission, type Admissions, usableSegments } from "./admission.js";
import { FEWEST_TRANSLATIONS } from "./agreement.js";
import type { GatePair } from "./pairs.js";
import { clearance, FEWEST_SEGMENTS, type GateResult, LEAST_DISCRIMINATION } from "./verdict.js";

/** In WMT25 the best ten solutions of all 31 pairs have a spread below this, and only one whole field does. */
const NARROW_FIELD = 0.35;
const ASK_PEOPLE = "have speakers rate a sample (--human)";

const namesOf = ({ metrics }: GatePair) => joined(metrics.map(({ id }) => id));

/** What let the language through. */
function explainAdmission({ id }: SolutionGrid, { pair, by }: Admission): string {
  if (by === "this-run") return `${namesOf(pair)} agree well enough on this run's solutions`;
  if (by === "earlier-run") return `${namesOf(pair)} agreed well enough in this language in the earlier run`;
  const language = describeLanguage(id);
  return `Published results show that ${namesOf(pair)} agree well enough from English into ${(language.pair?.target ?? language).name}`;
}

export function explainRanking(
  grid: SolutionGrid,
  { kind, signals, segments }: RankedBy,
  admission: Admission | null,
): string {
  const on = `on ${counted(segments, "segment")}`;
  if (kind === "human") return `The solutions are ranked by people's ratings${segments > 0 ? ` ${on}` : ""}.`;
  const ground = explainAdmission(grid, admission!);
  const sentence = {
    quality: `${ground}, so they rank the solutions ${on}.`,
    embedding: `Only embeddings qualify, which follow people loosely, so this ranking by ${joined(signals)} ${on} shows large gaps only. ${ground}.`,
    metric: `${ground}, and the solutions are ranked by ${joined(signals)} ${on}, as asked.`,
  }[kind];
  return sentence + aboutDocuments(grid);
}

/** Follows a sentence about differences. Empty unless the documents limit what those mean. */
export function aboutDocuments({ documents, clusters }: SolutionGrid): string {
  if (documents === null) return "";
  const these = counted(clusters.count, "document");
  if (clusters.count < FEWEST_CLUSTERS)
    return ` With only ${these}, the result holds for ${clusters.count > 1 ? "these" : "this one"} alone.`;
  if (clusteredMean(new Float64Array(documents.length), clusters).degrees >= FEWEST_CLUSTERS / 2)
    return ` Differences are tested over ${these}.`;
  return ` The ${these} are very uneven in length, so only large differences can show; more documents would help.`;
}

/** Why a language has not qualified, and what would help. */
export function explainFailure(grid: SolutionGrid, gates: readonly GateResult[], admissions: Admissions): string {
  if (grid.solutions.length < 2) return "A comparison needs two or more solutions.";
  if (distinctSolutions(grid).length < 2) return "The solutions' translations are all the same.";
  if (grid.segments.length < MIN_OBSERVATIONS) {
    return `A comparison needs ${MIN_OBSERVATIONS} different segments, not ${grid.segments.length}; a few hundred are far better.`;
  }
  const broken = gates.find((gate) => admissions.looksBroken(grid, gate))?.pair;
  if (broken)
    return `${namesOf(broken)} show no real agreement, which points to broken scores; check them, or ${ASK_PEOPLE}.`;
  const { standings } = admissions;
  const against = gates.find(({ pair }) => standings(grid, pair)?.qualifies === false)?.pair;
  if (against) {
    const where = standings(grid, against)!.by === "published" ? "published results" : "the earlier run";
    return `In ${where}, ${namesOf(against)} agree too little in this language; ${ASK_PEOPLE}.`;
  }
  const measured = gates.filter(({ result }) => result.verdict !== "not-run");
  if (measured.length > 0 && measured.every(({ pair }) => pair.threshold === null)) {
    const { pair } = measured[0]!;
    return `${namesOf(pair)} have no minimum agreement yet, which a ranking needs; derive one with \`lingrank calibrate --pairs ${pair.name}\`.`;
  }
  if (grid.solutions.length < FEWEST_TRANSLATIONS) {
    const isIdle = ({ pair, result }: GateResult) => pair.name === "quality" && result.verdict === "not-run";
    if (gates.some((gate) => isIdle(gate) && admissions.couldAnswer(grid, gate.pair))) {
      return `Two solutions can be compared by the quality metrics (--pairs quality). Embeddings need three or more solutions; add some, even weak ones, or ${ASK_PEOPLE}.`;
    }
    return `These metrics are untried in this language, and trying them takes three or more solutions; add some, even weak ones, name a run that had them (--evidence), or ${ASK_PEOPLE}.`;
  }
  return explainOwnField(grid, gates);
}

/** Speaks of the pair that came closest. */
function explainOwnField(grid: SolutionGrid, gates: readonly GateResult[]): string {
  const hasEnough = ({ result }: GateResult) => Number(result.segments >= FEWEST_SEGMENTS);
  const [closest] = gates
    .filter(({ pair, result }) => result.verdict !== "not-run" && pair.threshold !== null)
    .sort((a, b) => hasEnough(b) - hasEnough(a) || clearance(b.result) - clearance(a.result));
  const usable = closest?.result.segments ?? usableSegments(grid);
  if (usable < FEWEST_SEGMENTS) {
    return `Checking the metrics needs ${FEWEST_SEGMENTS} segments with three or more different, scored translations, not ${usable}; add segments or solutions.`;
  }
  if (!closest) {
    const remedy = grid.translations
      ? "name the metrics with --pairs to have them computed"
      : "add its scores or its texts to the input";
    return `This language lacks the two metrics' scores; ${remedy}.`;
  }
  const { pair, result } = closest;
  const { segments, verdict } = result;
  const { minimum } = pair.threshold!;
  const [value, low] = [result.agreement!.value, result.agreement!.low!];
  const metrics = namesOf(pair);
  const figure = `${value.toFixed(3)} against a minimum of ${minimum}`;
  const remedy =
    (result.fieldSpread ?? 1) < NARROW_FIELD
      ? `the solutions are closely matched, which may be why, so add a few weaker ones (--show hides them) or ${ASK_PEOPLE}`
      : ASK_PEOPLE;
  if (verdict === "undiscriminating") {
    return `MetricX hardly separates good translations from bad here (${result.discrimination?.toFixed(2)}, under ${LEAST_DISCRIMINATION}); ${remedy}.`;
  }
  if (verdict === "disagrees") return `${metrics} agree too little (${figure}); ${remedy}.`;
  if (value <= minimum) return `${metrics} probably agree too little (${figure}); ${remedy}.`;
  const needed = segments * ((value - low) / (value - minimum)) ** 2;
  const enough = counted(Math.ceil(needed / 10) * 10, "usable segment");
  return `${metrics} may agree enough (${figure}), but it would take about ${enough} to be sure, not ${segments}; add segments, or ${ASK_PEOPLE}.`;
}
