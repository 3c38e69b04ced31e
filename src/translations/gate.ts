import type { Estimate } from "../record/common.js";
import type { Disagreement, Outcome, PairResult, Verdict } from "../record/translations-language.js";
import { ranks } from "../stats/correlation.js";
import { type Agreement, discrimination, measureAgreement, pick, type ScorePair } from "./agreement.js";
import { type Field, hasScores, oriented } from "./field.js";
import type { GatePair, MetricPair } from "./pairs.js";
import { buildScoreboard, fieldSpread, solutionMeans } from "./scoreboard.js";

export const FEWEST_SEGMENTS = 20;
export const LEAST_DISCRIMINATION = 1.35;
const DISAGREEMENTS_KEPT = 3;

export interface Judgement {
  pair: GatePair;
  result: PairResult;
  disagreements: Disagreement[];
}

/** Null where the language lacks scores of either metric. */
export function pairScores(field: Field, { metrics }: MetricPair): ScorePair | null {
  return metrics.every(({ id }) => hasScores(field, id))
    ? [oriented(field, metrics[0]), oriented(field, metrics[1])]
    : null;
}

export function notRun(pair: GatePair): Judgement {
  const unmeasured = {
    agreement: null,
    segments: 0,
    skipped: 0,
    minimum: pair.threshold.minimum,
    discrimination: null,
  };
  return {
    pair,
    result: { verdict: "not-run", ...unmeasured, betterHalf: null, fieldSpread: null, rescored: false },
    disagreements: [],
  };
}

export function judgePair(field: Field, pair: GatePair): Judgement {
  const scores = pairScores(field, pair);
  if (scores === null) return notRun(pair);
  const { minimum } = pair.threshold;
  const agreement = measureAgreement(field, scores);
  const segments = agreement.segments.length;
  const errorSide = pair.kind === "quality" ? pair.metrics.findIndex(({ id }) => id === "metricx") : -1;
  const separation =
    errorSide < 0 ? null : discrimination(agreement, scores[1 - errorSide]!, field.scores.get("metricx")!);

  const board = buildScoreboard(field, scores);
  const leaders = solutionMeans(board).slice(0, Math.ceil(board.columns.size / 2));
  const result: PairResult = {
    verdict: verdictOf(agreement.estimate, segments, minimum, separation),
    agreement: agreement.estimate,
    segments,
    skipped: field.segments.length - segments,
    minimum,
    discrimination: separation,
    betterHalf: measureAgreement(
      field,
      scores,
      leaders.map(({ solution }) => solution),
    ).estimate,
    fieldSpread: fieldSpread(board),
    rescored: false,
  };
  return { pair, result, disagreements: worstDisagreements(field, pair, scores, agreement) };
}

function verdictOf(agreement: Estimate | null, segments: number, minimum: number, separation: number | null): Verdict {
  if (agreement?.low == null || agreement.high === null || segments < FEWEST_SEGMENTS) return "inconclusive";
  if (separation !== null && separation < LEAST_DISCRIMINATION) return "undiscriminating";
  if (agreement.low >= minimum) return "agrees";
  return agreement.high < minimum ? "disagrees" : "inconclusive";
}

/** The pairs that agree, quality pairs first. */
export function agreeingPairs(judgements: readonly Judgement[]): GatePair[] {
  const pairs = judgements.filter(({ result }) => result.verdict === "agrees").map(({ pair }) => pair);
  return pairs.sort((a, b) => Number(b.kind === "quality") - Number(a.kind === "quality"));
}

/** Two embedding pairs count as one: they are the same kind of evidence, and may even share a metric. */
export function outcomeOf(judgements: readonly Judgement[]): Outcome {
  const kinds = new Set(agreeingPairs(judgements).map(({ kind }) => kind));
  return kinds.size === 2 ? "both" : kinds.size === 1 ? "one" : "neither";
}

/** How far the lower end of the agreement lies above the minimum. */
export function clearance({ agreement, minimum }: PairResult): number {
  return (agreement?.low ?? -Number.MAX_VALUE) - minimum;
}

function worstDisagreements(field: Field, pair: GatePair, scores: ScorePair, agreement: Agreement): Disagreement[] {
  const worst = agreement.segments
    .filter(({ correlation }) => correlation < pair.threshold.minimum)
    .sort((a, b) => a.correlation - b.correlation || b.cells.length - a.cells.length)
    .slice(0, DISAGREEMENTS_KEPT);
  return worst.map(({ segment, correlation, cells }) => {
    const places = scores.map((side) => ranks(pick(side, cells)));
    const favourites = pair.metrics.map(({ id: metric }, side) => {
      const leads = places[side]!.map((place, index) => place - places[1 - side]![index]!);
      const cell = cells[leads.indexOf(Math.max(...leads))]!;
      return {
        metric,
        solution: field.solutions[cell % field.solutions.length]!,
        translation: field.translations?.[cell] ?? null,
        scores: Object.fromEntries(pair.metrics.map(({ id }) => [id, field.scores.get(id)![cell]!])),
      };
    });
    const source = field.sources?.[segment] ?? null;
    return {
      pair: pair.name,
      segment: field.segments[segment]!,
      source,
      correlation,
      translations: cells.length,
      favourites,
    };
  });
}
