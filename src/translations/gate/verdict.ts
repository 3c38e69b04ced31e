import { setImmediate as nextTurn } from "node:timers/promises";
import type { Control } from "../../options.js";
import type { Disagreement, Outcome, PairResult, Verdict } from "../../record/translations.js";
import { ranks } from "../../stats/correlation.js";
import type { Estimate } from "../../stats/intervals.js";
import { hasScores, oriented, type SolutionGrid } from "../input/grid.js";
import type { ScoredInput } from "../input/scored-input.js";
import { buildScoreboard, distances, fieldSpread, solutionMeans } from "../ranking/scoreboard.js";
import { type Agreement, discrimination, measureAgreement, type ScorePair, scoresAt } from "./agreement.js";
import type { GatePair, MetricPair } from "./pairs.js";

export const FEWEST_SEGMENTS = 20;
export const LEAST_DISCRIMINATION = 1.35;
const DISAGREEMENTS_KEPT = 3;

export interface GateResult {
  pair: GatePair;
  result: PairResult;
  disagreements: Disagreement[];
}

/** Null where the language lacks scores of either metric. */
export function pairScores(grid: SolutionGrid, { metrics }: MetricPair): ScorePair | null {
  return metrics.every(({ id }) => hasScores(grid, id))
    ? [oriented(grid, metrics[0]), oriented(grid, metrics[1])]
    : null;
}

export function notRun(pair: GatePair): GateResult {
  const unmeasured = {
    agreement: null,
    segments: 0,
    skipped: 0,
    minimum: pair.threshold?.minimum ?? null,
    discrimination: null,
  };
  return {
    pair,
    result: { verdict: "not-run", ...unmeasured, betterHalf: null, fieldSpread: null, rescored: false },
    disagreements: [],
  };
}

function gatePair(grid: SolutionGrid, pair: GatePair, show: readonly string[] | undefined): GateResult {
  const scores = pairScores(grid, pair);
  if (scores === null) return notRun(pair);
  const minimum = pair.threshold?.minimum ?? null;
  const agreement = measureAgreement(grid, scores);
  const segments = agreement.segments.length;
  const errorSide = pair.kind === "quality" ? pair.metrics.findIndex(({ id }) => id === "metricx") : -1;
  const separation =
    errorSide < 0 ? null : discrimination(agreement, scores[1 - errorSide]!, grid.scores.get("metricx")!);

  const columns = distances(buildScoreboard(grid, scores));
  const bestFirst = Array.from(solutionMeans(columns).keys(), (name) => grid.solutions.indexOf(name));
  const result: PairResult = {
    verdict: verdictOf(agreement.estimate, segments, minimum, separation),
    agreement: agreement.estimate,
    segments,
    skipped: grid.segments.length - segments,
    minimum,
    discrimination: separation,
    betterHalf: measureAgreement(grid, scores, bestFirst.slice(0, Math.ceil(columns.size / 2))).estimate,
    fieldSpread: fieldSpread(columns),
    rescored: false,
  };
  const shown = show && [...grid.solutions.keys()].filter((solution) => show.includes(grid.solutions[solution]!));
  const quotable = shown ? measureAgreement(grid, scores, shown) : agreement;
  return { pair, result, disagreements: worstDisagreements(grid, pair, scores, quotable) };
}

function verdictOf(
  agreement: Estimate | null,
  segments: number,
  minimum: number | null,
  separation: number | null,
): Verdict {
  if (minimum === null) return "uncalibrated";
  if (agreement?.low == null || agreement.high === null || segments < FEWEST_SEGMENTS) return "inconclusive";
  if (separation !== null && separation < LEAST_DISCRIMINATION) return "undiscriminating";
  if (agreement.low >= minimum) return "agrees";
  return agreement.high < minimum ? "disagrees" : "inconclusive";
}

/** Two embedding pairs count as one: they are the same kind of evidence, and may even share a metric. */
export function outcomeOf(gates: readonly GateResult[]): Outcome {
  const kinds = new Set(gates.filter(({ result }) => result.verdict === "agrees").map(({ pair }) => pair.kind));
  return kinds.size === 2 ? "both" : kinds.size === 1 ? "one" : "neither";
}

/** How far the lower end of the agreement lies above the minimum. */
export function clearance({ agreement, minimum }: PairResult): number {
  return agreement?.low == null || minimum === null ? -Number.MAX_VALUE : agreement.low - minimum;
}

function worstDisagreements(
  grid: SolutionGrid,
  pair: GatePair,
  scores: ScorePair,
  agreement: Agreement,
): Disagreement[] {
  const worst = agreement.segments
    .filter(({ correlation }) => correlation < (pair.threshold?.minimum ?? 0))
    .sort((a, b) => a.correlation - b.correlation || b.cells.length - a.cells.length)
    .slice(0, DISAGREEMENTS_KEPT);
  return worst.map(({ segment, correlation, cells }) => {
    const places = scores.map((side) => ranks(scoresAt(side, cells)));
    const favourites = pair.metrics.map(({ id: metric }, side) => {
      const leads = places[side]!.map((place, index) => place - places[1 - side]![index]!);
      const cell = cells[leads.indexOf(Math.max(...leads))]!;
      return {
        metric,
        solution: grid.solutions[cell % grid.solutions.length]!,
        translation: grid.translations?.[cell] ?? null,
        scores: Object.fromEntries(pair.metrics.map(({ id }) => [id, grid.scores.get(id)![cell]!])),
      };
    });
    const source = grid.sources?.[segment] ?? null;
    return {
      pair: pair.name,
      segment: grid.segments[segment]!,
      source,
      correlation,
      translations: cells.length,
      favourites,
    };
  });
}

interface GateOptions extends Control {
  /** The solutions that may be quoted. */
  show?: readonly string[];
  /** Whether the language qualifies even so. */
  passesAnyway?(grid: SolutionGrid, gate: GateResult): boolean;
}

/**
 * Gates every pair in every language. Rounding noise can only lower agreement, so a language that misses
 * its minimum by less than the precision could explain is scored again at a higher one.
 */
export async function gateLanguages(
  grids: readonly SolutionGrid[],
  pairs: readonly GatePair[],
  scored: ScoredInput,
  { signal, onProgress, show, passesAnyway }: GateOptions,
): Promise<Map<SolutionGrid, GateResult[]>> {
  const gated = new Map<SolutionGrid, GateResult[]>();
  const apply = async (due: readonly SolutionGrid[]) => {
    for (const grid of due) {
      await nextTurn(undefined, { signal });
      gated.set(
        grid,
        pairs.map((pair) => gatePair(grid, pair, show)),
      );
    }
  };
  await apply(grids);

  const doubtful = new Map<string, Set<SolutionGrid>>();
  for (const [grid, gates] of gated) {
    for (const { pair } of gates.filter((gate) => missesNarrowly(grid, gate, scored) && !passesAnyway?.(grid, gate))) {
      for (const { id } of pair.metrics) doubtful.set(id, (doubtful.get(id) ?? new Set()).add(grid));
    }
  }
  if (doubtful.size === 0) return gated;

  const again = grids.filter((grid) => [...doubtful.values()].some((due) => due.has(grid)));
  const message = `Scoring ${again.map(({ id }) => id).join(", ")} again at a higher precision, to settle a narrow miss.`;
  onProgress?.({ type: "notice", message });
  for (const [metric, due] of doubtful) await scored.refine(metric, [...due]);
  await apply(again);
  for (const grid of again) {
    for (const { pair, result } of gated.get(grid)!)
      result.rescored = pair.metrics.some(({ id }) => scored.wasRefined(id, grid));
  }
  return gated;
}

function missesNarrowly(grid: SolutionGrid, { pair, result }: GateResult, scored: ScoredInput): boolean {
  const loss = pair.metrics.reduce((sum, { id }) => sum + scored.agreementLoss(id, grid), 0);
  return result.segments >= FEWEST_SEGMENTS && clearance(result) < 0 && clearance(result) + loss >= 0;
}
