import { describeLanguage } from "../../catalog/describe.js";
import { isUnlisted } from "../../metrics/coverage.js";
import type { MetricSpec } from "../../metrics/registry.js";
import type { ResourceLevel } from "../../record/common.js";
import type { UsedMetric } from "../../record/score.js";
import type { GatedLanguage, RankedBy } from "../../record/translations.js";
import { explainFailure, explainRanking } from "../gate/explain.js";
import { agreeingPairs, type GateResult, outcomeOf } from "../gate/verdict.js";
import { checkAgainstPeople, type RatingMatrix } from "../human/ratings.js";
import { reviewSheet } from "../human/review-sheet.js";
import { hasScores, oriented, type SolutionGrid } from "../input/grid.js";
import { EMBEDDING_GAP, embeddingSignals } from "../ranking/embedding-signals.js";
import { type Ranking, rankSolutions } from "../ranking/rank.js";
import { buildScoreboard, solutionMeans } from "../ranking/scoreboard.js";
import { countFaults } from "./faults.js";

interface LanguageEvidence {
  grid: SolutionGrid;
  gates: readonly GateResult[];
  metrics: readonly UsedMetric[];
  ratingMatrix: RatingMatrix | undefined;
  rankWith: MetricSpec | undefined;
  shortlist: readonly string[] | undefined;
  resource: ResourceLevel | undefined;
}

type Ranked = Ranking & { by: RankedBy };

/** All that is said about one language, and its ranking by metrics if it passed the gate. */
export function languageResult(evidence: LanguageEvidence): { language: GatedLanguage; qualified: Ranking | null } {
  const { grid, gates, ratingMatrix, shortlist } = evidence;
  const { name, code, script, family, resource, pair } = describeLanguage(grid.id);
  const metrics = evidence.metrics.filter(({ id }) => hasScores(grid, id));
  const outcome = outcomeOf(gates);
  const qualified = rankByMetrics(evidence);
  const ranked = outcome === "neither" ? rankByPeople(evidence) : qualified;
  const codes = [code, pair?.source.code].flatMap((side) => side ?? []);
  const meansOf = (metric: UsedMetric) => [metric.id, namedMeans(grid, [oriented(grid, metric)], shortlist)] as const;

  const language: GatedLanguage = {
    id: grid.id,
    name,
    code,
    script,
    family,
    resource: evidence.resource ?? resource,
    segments: grid.segments.length,
    outcome,
    pairs: Object.fromEntries(gates.map(({ pair, result }) => [pair.name, result])),
    ranking: ranked?.solutions ?? null,
    rankedBy: ranked?.by ?? null,
    explanation: ranked
      ? explainRanking(ranked.by)
      : outcome === "neither"
        ? explainFailure(grid, gates)
        : `The language qualifies, but has no ${evidence.rankWith?.id ?? "usable"} scores for the solutions to be ranked.`,
    unlistedBy: metrics.filter(({ model }) => codes.some((side) => isUnlisted(model, side))).map(({ id }) => id),
    solutions: countFaults(grid, script),
    disagreements: gates.flatMap(({ disagreements }) => disagreements),
    human: ratingMatrix ? checkAgainstPeople(ratingMatrix, new Map(metrics.map(meansOf)), qualified) : null,
    review: outcome === "neither" && !ranked ? reviewSheet(grid, reviewCandidates(grid, metrics, shortlist)) : null,
  };
  return { language, qualified };
}

function rankByMetrics({ grid, gates, rankWith, shortlist }: LanguageEvidence): Ranked | null {
  const [pair] = agreeingPairs(gates);
  if (!pair || (rankWith && !hasScores(grid, rankWith.id))) return null;
  const kind = rankWith ? "metric" : pair.kind;
  const metrics = rankWith ? [rankWith] : pair.metrics;
  const own = new Map(metrics.map((metric) => [metric.id, oriented(grid, metric)]));
  const signals = kind === "embedding" ? embeddingSignals(grid, own) : own;
  const { columns, segments } = buildScoreboard(grid, [...signals.values()]);
  const named = Array.from(columns, ([solution, column]) => [grid.solutions[solution]!, column] as const);
  const ranking = rankShortlist(named, shortlist, (rankWith ?? pair).kind === "embedding" ? EMBEDDING_GAP : 0);
  return ranking && { ...ranking, by: { kind, pair: pair.name, signals: [...signals.keys()], segments } };
}

function rankByPeople({ ratingMatrix, shortlist }: LanguageEvidence): Ranked | null {
  const ranking = ratingMatrix && rankShortlist([...ratingMatrix.columns], shortlist, 0);
  return ranking
    ? { ...ranking, by: { kind: "human", pair: null, signals: [], segments: ratingMatrix.segments } }
    : null;
}

function rankShortlist(
  columns: readonly (readonly [string, Float64Array])[],
  shortlist: LanguageEvidence["shortlist"],
  smallestGap: number,
): Ranking | null {
  const shown = columns.filter(([name]) => shortlist?.includes(name) ?? true);
  return shown.length > 0 ? rankSolutions(new Map(shown), smallestGap) : null;
}

/** Best first. */
function namedMeans(
  grid: SolutionGrid,
  signals: readonly Float64Array[],
  shortlist: LanguageEvidence["shortlist"],
): Map<string, number> {
  const means = solutionMeans(buildScoreboard(grid, signals)).map(
    ({ solution, score }) => [grid.solutions[solution]!, score] as const,
  );
  return new Map(means.filter(([name]) => shortlist?.includes(name) ?? true));
}

/** Metrics that failed the gate cannot rank, but they can say whom to ask people about first. */
function reviewCandidates(
  grid: SolutionGrid,
  metrics: readonly UsedMetric[],
  shortlist: LanguageEvidence["shortlist"],
): number[] {
  const scores = metrics.map((metric) => oriented(grid, metric));
  const favoured = namedMeans(grid, scores, shortlist).keys();
  const names = new Set([...favoured, ...(shortlist ?? grid.solutions)]);
  return [...names].map((name) => grid.solutions.indexOf(name)).filter((solution) => solution >= 0);
}
