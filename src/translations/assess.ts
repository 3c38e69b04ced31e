import { describeLanguage } from "../catalog/describe.js";
import { isUnlisted } from "../metrics/coverage.js";
import type { MetricSpec } from "../metrics/registry.js";
import type { UsedMetric } from "../record/score.js";
import type { GatedLanguage, RankedBy, ResourceLevel } from "../record/translations-language.js";
import { EMBEDDING_GAP, embeddingSignals } from "./embedding-ranking.js";
import { explainFailure, explainRanking } from "./explain.js";
import { countFaults } from "./faults.js";
import { type Field, hasScores, oriented } from "./field.js";
import { agreeingPairs, type Judgement, outcomeOf } from "./gate.js";
import { checkAgainstPeople, type Panel } from "./human.js";
import { type Ranking, rankSolutions } from "./ranking.js";
import { reviewSheet } from "./review.js";
import { buildScoreboard, solutionMeans } from "./scoreboard.js";

export interface Case {
  field: Field;
  judgements: readonly Judgement[];
  metrics: readonly UsedMetric[];
  panel: Panel | undefined;
  rankWith: MetricSpec | undefined;
  shortlist: readonly string[] | undefined;
  resource: ResourceLevel | undefined;
}

type Ranked = Ranking & { by: RankedBy };

/** All that is said about one language, and its ranking by metrics if it passed the gate. */
export function assessLanguage(subject: Case): { language: GatedLanguage; qualified: Ranking | null } {
  const { field, judgements, panel, shortlist } = subject;
  const { name, code, script, family, resource, pair } = describeLanguage(field.id);
  const metrics = subject.metrics.filter(({ id }) => hasScores(field, id));
  const outcome = outcomeOf(judgements);
  const qualified = rankByMetrics(subject);
  const ranked = outcome === "neither" ? rankByPeople(subject) : qualified;
  const codes = [code, pair?.source.code].flatMap((side) => side ?? []);
  const meansOf = (metric: UsedMetric) => [metric.id, namedMeans(field, [oriented(field, metric)], shortlist)] as const;

  const language: GatedLanguage = {
    id: field.id,
    name,
    code,
    script,
    family,
    resource: subject.resource ?? resource,
    segments: field.segments.length,
    outcome,
    pairs: Object.fromEntries(judgements.map(({ pair, result }) => [pair.name, result])),
    ranking: ranked?.solutions ?? null,
    rankedBy: ranked?.by ?? null,
    explanation: ranked
      ? explainRanking(ranked.by)
      : outcome === "neither"
        ? explainFailure(field, judgements)
        : `The language qualifies, but has no ${subject.rankWith?.id ?? "usable"} scores for the solutions to be ranked.`,
    unlistedBy: metrics.filter(({ model }) => codes.some((side) => isUnlisted(model, side))).map(({ id }) => id),
    solutions: countFaults(field, script),
    disagreements: judgements.flatMap(({ disagreements }) => disagreements),
    human: panel ? checkAgainstPeople(panel, new Map(metrics.map(meansOf)), qualified) : null,
    review: outcome === "neither" && !ranked ? reviewSheet(field, reviewCandidates(field, metrics, shortlist)) : null,
  };
  return { language, qualified };
}

function rankByMetrics({ field, judgements, rankWith, shortlist }: Case): Ranked | null {
  const [pair] = agreeingPairs(judgements);
  if (!pair || (rankWith && !hasScores(field, rankWith.id))) return null;
  const kind = rankWith ? "metric" : pair.kind;
  const metrics = rankWith ? [rankWith] : pair.metrics;
  const own = new Map(metrics.map((metric) => [metric.id, oriented(field, metric)]));
  const signals = kind === "embedding" ? embeddingSignals(field, own) : own;
  const { columns, segments } = buildScoreboard(field, [...signals.values()]);
  const named = Array.from(columns, ([solution, column]) => [field.solutions[solution]!, column] as const);
  const ranking = rankShortlist(named, shortlist, (rankWith ?? pair).kind === "embedding" ? EMBEDDING_GAP : 0);
  return ranking && { ...ranking, by: { kind, pair: pair.name, signals: [...signals.keys()], segments } };
}

function rankByPeople({ panel, shortlist }: Case): Ranked | null {
  const ranking = panel && rankShortlist([...panel.columns], shortlist, 0);
  return ranking ? { ...ranking, by: { kind: "human", pair: null, signals: [], segments: panel.segments } } : null;
}

function rankShortlist(
  columns: readonly (readonly [string, Float64Array])[],
  shortlist: Case["shortlist"],
  smallestGap: number,
): Ranking | null {
  const shown = columns.filter(([name]) => shortlist?.includes(name) ?? true);
  return shown.length > 0 ? rankSolutions(new Map(shown), smallestGap) : null;
}

/** Best first. */
function namedMeans(field: Field, signals: readonly Float64Array[], shortlist: Case["shortlist"]): Map<string, number> {
  const means = solutionMeans(buildScoreboard(field, signals)).map(
    ({ solution, score }) => [field.solutions[solution]!, score] as const,
  );
  return new Map(means.filter(([name]) => shortlist?.includes(name) ?? true));
}

/** Metrics that failed the gate cannot rank, but they can say whom to ask people about first. */
function reviewCandidates(field: Field, metrics: readonly UsedMetric[], shortlist: Case["shortlist"]): number[] {
  const favoured = namedMeans(
    field,
    metrics.map((metric) => oriented(field, metric)),
    shortlist,
  ).keys();
  const names = new Set([...favoured, ...(shortlist ?? field.solutions)]);
  return [...names].map((name) => field.solutions.indexOf(name)).filter((solution) => solution >= 0);
}
