import type { MetricSpec } from "../../metrics/registry.js";
import { oriented, type SolutionGrid } from "../input/grid.js";
import { EMBEDDING_GAP, embeddingSignals } from "./embedding-signals.js";
import { confirms, type Ranking, rankSolutions, reverses } from "./rank.js";
import { buildScoreboard, distances, type Scoreboard } from "./scoreboard.js";

export interface Judging {
  /** A pair, or the one metric that the user chose. */
  metrics: readonly Pick<MetricSpec, "id" | "higherIsBetter">[];
  areEmbeddings: boolean;
  /** By name. */
  witnesses: ReadonlyMap<string, Scoreboard>;
  isShown(solution: string): boolean;
}

export interface MetricRanking extends Ranking {
  /** What was averaged, and the outcome. */
  signals: string[];
  board: Scoreboard;
  /** Each metric by itself. */
  boards: Scoreboard[];
}

/** A beats B where the metrics' mean and each of them by itself say so, and no witness says the opposite. */
export function rankByMetrics(
  grid: SolutionGrid,
  { metrics, areEmbeddings, witnesses, isShown }: Judging,
): MetricRanking {
  const own = new Map(metrics.map((metric) => [metric.id, oriented(grid, metric)]));
  const signals = areEmbeddings && own.size > 1 ? embeddingSignals(grid, own) : own;
  const board = buildScoreboard(grid, [...signals.values()]);
  const boards = Array.from(own.values(), (scores) => buildScoreboard(grid, [scores]));
  const ranking = rankSolutions(board, new Map([...distances(board)].filter(([name]) => isShown(name))), {
    confirms: (difference, size) =>
      size >= (areEmbeddings ? EMBEDDING_GAP : 0) && boards.every((one) => confirms(one, difference)),
    objectors: (difference) =>
      [...witnesses].filter(([, witness]) => reverses(witness, difference)).map(([name]) => name),
  });
  return { ...ranking, signals: [...signals.keys()], board, boards };
}
