import { describeLanguage } from "../../catalog/describe.js";
import type { MetricSpec } from "../../metrics/registry.js";
import type { ResourceLevel } from "../../record/common.js";
import type { UsedMetric } from "../../record/score.js";
import { type GatedLanguage, PEOPLE, type RankedBy } from "../../record/translations.js";
import { groupBy } from "../../stats/descriptive.js";
import { MIN_OBSERVATIONS } from "../../stats/samples.js";
import { type Admission, type Admissions, isUnlistedIn } from "../gate/admission.js";
import { aboutDocuments, explainFailure, explainRanking } from "../gate/explain.js";
import { sourceLanguageOf } from "../gate/standings.js";
import { type GateResult, outcomeOf } from "../gate/verdict.js";
import { checkAgainstPeople } from "../human/check.js";
import { type Panel, rankByPeople } from "../human/panel.js";
import { ratingsNeeded, reviewSheet } from "../human/review-sheet.js";
import { hasScores, oriented, type SolutionGrid } from "../input/grid.js";
import { type MetricRanking, rankByMetrics } from "../ranking/by-metrics.js";
import { beforePeople, type Ranking } from "../ranking/rank.js";
import { buildScoreboard, distances, solutionMeans } from "../ranking/scoreboard.js";
import { headToHeads, meansOf } from "./comparisons.js";
import { findFaults } from "./faults.js";

interface LanguageEvidence {
  grid: SolutionGrid;
  gates: readonly GateResult[];
  admission: Admission | null;
  admissions: Admissions;
  /** Those that have scores in this language. */
  metrics: readonly UsedMetric[];
  /** Ids among them, and perhaps `PEOPLE`. */
  witnesses: readonly string[];
  panel: Panel | undefined;
  rankWith: MetricSpec | undefined;
  isShown(solution: string): boolean;
  reviewSize: number | undefined;
  resource: ResourceLevel | undefined;
}

/** What the metrics find. `by` is null where that is no ranking, because the language has not qualified. */
type Judged = MetricRanking & { by: RankedBy | null; areEmbeddings: boolean };
type Ranked = Ranking & { by: RankedBy };

/** All that is said about one language. */
export function languageResult(evidence: LanguageEvidence): GatedLanguage {
  const { grid, gates, admission, metrics, panel, isShown } = evidence;
  const { name, code, script, family, resource } = describeLanguage(grid.id);
  const judged = judge(evidence);
  const qualified = judged?.by ? { ...judged, by: judged.by } : null;
  const byPeople = panel ? rankByPeople(panel, isShown) : null;
  const peopleRank = panel && byPeople && peopleDecide(panel, byPeople, qualified, admission);
  const ranked: Ranked | null = peopleRank
    ? { ...byPeople, by: { kind: "human", pair: null, signals: [], segments: panel.board.segments } }
    : qualified;
  const relation = ranked ?? judged;
  const [beats, disputed] = [
    groupBy(relation?.beats ?? [], ({ better }) => better),
    groupBy(relation?.disputed ?? [], ({ better }) => better),
  ];
  const judges = gates.flatMap(({ pair }) => pair.metrics.map(({ id }) => id)).filter((id) => hasScores(grid, id));
  const faults = findFaults(grid, script, [...new Set(judges)], isShown);

  return {
    id: grid.id,
    name,
    code,
    script,
    family,
    resource: evidence.resource ?? resource,
    sourceLanguage: sourceLanguageOf(grid),
    segments: grid.segments.length,
    documents: grid.documents && grid.clusters.count,
    outcome: outcomeOf(gates),
    qualifiedBy: admission?.by ?? null,
    pairs: Object.fromEntries(gates.map(({ pair, result }) => [pair.name, result])),
    ranking: ranked?.solutions ?? null,
    rankedBy: ranked?.by ?? null,
    explanation: explain(evidence, ranked, judged),
    unlistedBy: metrics.filter(({ model }) => isUnlistedIn(grid, model)).map(({ id }) => id),
    solutions: faults.counts.map((counts) => ({
      ...counts,
      means: meansOf(grid, metrics, counts.solution),
      beats: (beats.get(counts.solution) ?? []).map(({ worse }) => worse),
      disputed: (disputed.get(counts.solution) ?? []).map(({ worse, by }) => ({ solution: worse, by })),
    })),
    comparisons: judged && !judged.areEmbeddings && !peopleRank ? headToHeads(grid, judged, metrics) : [],
    faults: faults.listed,
    disagreements: gates.flatMap(({ disagreements }) => disagreements),
    ...askPeople(evidence, qualified, byPeople, ranked),
  };
}

function judge({ grid, admission, rankWith, metrics, witnesses, panel, isShown }: LanguageEvidence): Judged | null {
  if (!admission) return null;
  const { pair, by } = admission;
  const chosen = by ? rankWith : undefined;
  if (chosen && !hasScores(grid, chosen.id)) return null;
  const judges = chosen ? [chosen] : pair.metrics;
  const heard = metrics.filter(({ id }) => witnesses.includes(id) && !judges.some((own) => own.id === id));
  const boards = new Map(heard.map((metric) => [metric.id, buildScoreboard(grid, [oriented(grid, metric)])]));
  if (panel && witnesses.includes(PEOPLE)) boards.set(PEOPLE, panel.board);
  const areEmbeddings = (chosen ?? pair).kind === "embedding";
  const ranking = rankByMetrics(grid, { metrics: judges, areEmbeddings, witnesses: boards, isShown });
  // A borrowed standing does not make a winner of the only solution that has scores.
  if (ranking.solutions.length === 0 || ranking.board.entries.size < 2) return null;
  const { signals, board } = ranking;
  return {
    ...ranking,
    areEmbeddings,
    by: by && { kind: chosen ? "metric" : pair.kind, pair: pair.name, signals, segments: board.segments },
  };
}

/**
 * People outrank embeddings, and are only a witness against quality metrics. But where those found nothing, or rest on
 * another field and leave the lead open, people rank if they tell as much apart.
 */
function peopleDecide(
  { board }: Panel,
  byPeople: Ranking,
  qualified: Judged | null,
  admission: Admission | null,
): boolean {
  if (byPeople.solutions.length < 2) return false;
  // Ratings of whole solutions show no difference, so they are a last resort.
  if (board.segments === 0) return qualified === null;
  if (board.segments < MIN_OBSERVATIONS) return false;
  if (qualified === null || qualified.areEmbeddings) return true;
  const claims = beforePeople(qualified);
  const isOpen = new Set(claims.map(({ worse }) => worse)).size < qualified.solutions.length - 1;
  return claims.length === 0 || (admission?.by !== "this-run" && isOpen && byPeople.beats.length >= claims.length);
}

function explain(
  { grid, gates, admission, admissions, rankWith }: LanguageEvidence,
  ranked: Ranked | null,
  judged: Judged | null,
): string {
  if (ranked) return explainRanking(grid, ranked.by, admission);
  if (admission?.by)
    return `The language qualifies, but has no ${rankWith?.id ?? "usable"} scores for the solutions to be ranked.`;
  const confirmed = judged?.beats.length
    ? ` The differences that both metrics confirm are given, but are no ranking.${aboutDocuments(grid)}`
    : "";
  return explainFailure(grid, gates, admissions) + confirmed;
}

/** What people have found, and a sheet for the solutions that are still in question. */
function askPeople(
  evidence: LanguageEvidence,
  qualified: Judged | null,
  byPeople: Ranking | null,
  ranked: Ranked | null,
): Pick<GatedLanguage, "human" | "review"> {
  const { grid, metrics, panel, isShown, reviewSize } = evidence;
  function meansBy(some: readonly UsedMetric[]): Map<string, number> {
    const signals = some.map((metric) => oriented(grid, metric));
    const means = solutionMeans(distances(buildScoreboard(grid, signals)));
    return new Map([...means].filter(([name]) => isShown(name)));
  }
  const leaders = ranked?.solutions.filter(({ rank }) => rank.best === 1).map(({ solution }) => solution);
  // Metrics that cannot rank can still say whom to ask about first.
  const everybody = () => [
    ...new Set([
      ...(ranked?.solutions.map(({ solution }) => solution) ?? meansBy(metrics).keys()),
      ...grid.solutions.filter(isShown),
    ]),
  ];

  if (!panel || !byPeople) {
    const isOpen = !leaders || leaders.length > 1;
    if (grid.translations === null || !(isOpen || reviewSize)) return { human: null, review: null };
    const candidates = leaders && isOpen && !qualified?.areEmbeddings ? leaders : everybody();
    return { human: null, review: reviewSheet(grid, candidates, undefined, reviewSize) };
  }
  const order = byPeople.solutions.map(({ solution }) => solution);
  const field = leaders ?? everybody();
  const isBeaten = (name: string) =>
    byPeople.beats.some(({ better, worse }) => worse === name && field.includes(better));
  const contenders = [...new Set([...order, ...field])].filter((name) => field.includes(name) && !isBeaten(name));
  const needed = ratingsNeeded(panel, byPeople, contenders);
  const human = {
    solutions: order.length,
    segments: panel.board.segments,
    raters: panel.raters,
    ...checkAgainstPeople(byPeople, new Map(metrics.map((metric) => [metric.id, meansBy([metric])])), qualified),
    contenders,
    needed,
    contradictions: panel.contradictions.filter(({ solution, rival }) => isShown(solution) && isShown(rival)),
  };
  return { human, review: reviewSheet(grid, contenders, panel, reviewSize ?? needed?.segments) };
}
