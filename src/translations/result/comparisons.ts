import type { UsedMetric } from "../../record/score.js";
import type { HeadToHead, SegmentPair } from "../../record/translations.js";
import { clusteredDifference, clusteredEstimate } from "../../stats/clusters.js";
import type { Estimate } from "../../stats/intervals.js";
import type { SolutionGrid } from "../input/grid.js";
import type { MetricRanking } from "../ranking/by-metrics.js";
import type { Scoreboard } from "../ranking/scoreboard.js";

const FEW_SOLUTIONS = 5;
const SEGMENTS_KEPT = 3;

/** Per metric that has scores: a solution's mean, or its mean difference from a rival, in the metric's own units. */
export function meansOf(
  grid: SolutionGrid,
  metrics: readonly Pick<UsedMetric, "id">[],
  solution: string,
  rival?: string,
): Record<string, Estimate> {
  const means = metrics.flatMap(({ id }) => {
    const own = rawScores(grid, id, solution);
    const estimate =
      rival === undefined
        ? clusteredEstimate(own, grid.clusters)
        : clusteredDifference(own, grid.clusters, rawScores(grid, id, rival));
    return estimate ? [[id, estimate] as const] : [];
  });
  return Object.fromEntries(means);
}

function rawScores({ scores, segments, solutions }: SolutionGrid, metric: string, solution: string): Float64Array {
  const [all, first, column] = [scores.get(metric)!, solutions.indexOf(solution), new Float64Array(segments.length)];
  for (let segment = 0; segment < column.length; segment++) column[segment] = all[first + segment * solutions.length]!;
  return column;
}

/** The foremost solution against each other one, where there are only a few. */
export function headToHeads(
  grid: SolutionGrid,
  ranking: MetricRanking,
  metrics: readonly Pick<UsedMetric, "id">[],
): HeadToHead[] {
  const [first, ...rivals] = ranking.solutions
    .toSorted((a, b) => a.rank.best - b.rank.best)
    .map(({ solution }) => solution);
  if (first === undefined || rivals.length >= FEW_SOLUTIONS) return [];
  return rivals.map((rival) => {
    const gapsOn = ({ entries }: Scoreboard) =>
      entries.get(first)!.own.map((score, segment) => score - entries.get(rival)!.own[segment]!);
    const [gaps, each] = [gapsOn(ranking.board), ranking.boards.map(gapsOn)];
    const shared = [...gaps.keys()].filter((segment) => !Number.isNaN(gaps[segment]));
    const widestFirst = (sign: number) =>
      shared
        .filter((segment) => each.every((own) => sign * own[segment]! > 0))
        .sort((a, b) => sign * (gaps[b]! - gaps[a]!));
    const [won, lost] = [widestFirst(1), widestFirst(-1)];
    const quote = (segments: number[]) =>
      segments.slice(0, SEGMENTS_KEPT).map((segment) => segmentPair(grid, segment, [first, rival], ranking.signals));
    return {
      solution: first,
      rival,
      differences: meansOf(grid, metrics, first, rival),
      won: won.length,
      lost: lost.length,
      undecided: shared.length - won.length - lost.length,
      gains: quote(won),
      regressions: quote(lost),
    };
  });
}

function segmentPair(
  grid: SolutionGrid,
  segment: number,
  names: readonly string[],
  metrics: readonly string[],
): SegmentPair {
  return {
    segment: grid.segments[segment]!,
    source: grid.sources?.[segment] ?? null,
    translations: names.map((solution) => {
      const cell = segment * grid.solutions.length + grid.solutions.indexOf(solution);
      const scores = metrics
        .map((id) => [id, grid.scores.get(id)![cell]!] as const)
        .filter(([, score]) => !Number.isNaN(score));
      return { solution, translation: grid.translations?.[cell] ?? null, scores: Object.fromEntries(scores) };
    }),
  };
}
