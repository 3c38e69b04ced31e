import type { HumanRating, LanguageTable } from "../../formats/translations/types.js";
import type { Contradiction } from "../../record/translations.js";
import { clustersOf, withoutEffects } from "../../stats/clusters.js";
import { groupBy, mean } from "../../stats/descriptive.js";
import { holm, SIGNIFICANCE_LEVEL } from "../../stats/significance.js";
import { clusterNames } from "../input/grid.js";
import { type Ranking, rankSolutions, sharedLead } from "../ranking/rank.js";
import { entryOf, type Scoreboard } from "../ranking/scoreboard.js";

/** People's ratings of one language's solutions. */
export interface Panel {
  /** Without each segment's difficulty and each rater's strictness. No segments count where solutions were rated as wholes. */
  board: Scoreboard;
  /** Ids of segments. */
  rated: ReadonlySet<string | null>;
  /** How many rounds of review sheets have come back. Other ratings count as the first. */
  rounds: number;
  raters: number;
  /** The sets of solutions that raters link. Between sets, quality cannot be told from strictness. */
  linked: string[][];
  contradictions: Contradiction[];
}

/** Null with under two rated solutions. Ratings of whole solutions count only where there are none of segments. */
export function panelOf(all: readonly HumanRating[], table: LanguageTable, rounds = 1): Panel | null {
  const bySegment = all.some(({ segment }) => segment !== null);
  const ratings = all.filter(({ segment }) => (segment !== null) === bySegment);
  const factor = (key: "solution" | "segment" | "rater") => clustersOf(ratings.map((rating) => `=${rating[key]}`));
  if (factor("solution").count < 2) return null;
  const values = Float64Array.from(ratings, ({ rating }) => rating);
  const fair = withoutEffects(values, factor("solution"), [factor("segment"), factor("rater")]);
  const byRater = groupBy(ratings, ({ rater }) => rater);
  const toBoard = boardMaker(table);
  const board = toBoard(ratings.map((rating, index) => ({ ...rating, rating: fair[index]! })));
  const boards = new Map(Array.from(byRater, ([rater, own]) => [rater, toBoard(own)]));
  return {
    board: bySegment ? board : { ...board, segments: 0 },
    rated: new Set(ratings.map(({ segment }) => segment)),
    rounds,
    raters: byRater.size,
    linked: linkedSolutions(boards.values()),
    contradictions: findContradictions(boards),
  };
}

/** Ratings of the same translation are averaged. */
function boardMaker(table: LanguageTable): (ratings: readonly HumanRating[]) => Scoreboard {
  const { solutions, rows } = table;
  const places = new Map<string | null, number>(table.segments.map((id, segment) => [id, segment]));
  const names = clusterNames(table);
  return (ratings) => {
    const segments = [...groupBy(ratings, ({ segment }) => segment).values()];
    const inTable = segments.map(([first]) => places.get(first!.segment));
    const columns = new Map(
      [...new Set(ratings.map(({ solution }) => solution))]
        .sort()
        .map((name) => [name, new Float64Array(segments.length).fill(Number.NaN)]),
    );
    segments.forEach((own, segment) => {
      for (const [name, cell] of groupBy(own, ({ solution }) => solution))
        columns.get(name)![segment] = mean(cell.map(({ rating }) => rating));
    });
    const floor = ratings.reduce((lowest, { rating }) => Math.min(lowest, rating), Number.POSITIVE_INFINITY);
    const entries = Array.from(columns, ([name, own]) => {
      const solution = solutions.indexOf(name);
      const gaps = inTable.flatMap((place, segment) =>
        place !== undefined && rows[place * solutions.length + solution]! < 0 && Number.isNaN(own[segment])
          ? segment
          : [],
      );
      return [name, entryOf(own, gaps, floor)] as const;
    });
    const clusters = clustersOf(
      segments.map(([first], segment) => first!.document ?? names[inTable[segment] ?? -1] ?? ""),
    );
    return { segments: segments.length, clusters, entries: new Map(entries) };
  };
}

function linkedSolutions(boards: Iterable<Scoreboard>): string[][] {
  let sets: string[][] = [];
  for (const { entries } of boards) {
    const met = sets.filter((set) => set.some((name) => entries.has(name)));
    sets = [...sets.filter((set) => !met.includes(set)), [...new Set([...met.flat(), ...entries.keys()])]];
  }
  return sets;
}

/** The pairs of solutions that raters order in opposite ways, each significantly after Holm's correction. */
function findContradictions(boards: ReadonlyMap<string, Scoreboard>): Contradiction[] {
  if (boards.size < 2) return [];
  const views = [...boards].flatMap(([rater, board]) => {
    const names = [...board.entries.keys()];
    const pairs = names.flatMap((solution, at) => names.slice(at + 1).map((rival) => ({ solution, rival })));
    return pairs
      .map((pair) => ({ ...pair, rater, ...sharedLead(board, pair.solution, pair.rival) }))
      .filter(({ p }) => p < 1);
  });
  const adjusted = holm(views.map(({ p }) => p));
  const firm = views.filter((_, index) => adjusted[index]! <= SIGNIFICANCE_LEVEL);
  return [...groupBy(firm, ({ solution, rival }) => JSON.stringify([solution, rival])).values()].flatMap((alike) => {
    const raters = (sign: number) => alike.filter(({ difference }) => sign * difference > 0).map(({ rater }) => rater);
    const { solution, rival } = alike[0]!;
    return raters(1).length > 0 && raters(-1).length > 0
      ? { solution, rival, for: raters(1), against: raters(-1) }
      : [];
  });
}

/** A difference needs a rater who links the two, and more raters for it than against it. */
export function rankByPeople(
  { board, rounds, linked, contradictions }: Panel,
  isShown: (solution: string) => boolean,
): Ranking {
  const shown = [...board.entries].filter(([name]) => isShown(name));
  return rankSolutions(board, new Map(shown.map(([name, { filled }]) => [name, filled])), {
    looks: rounds,
    confirms: ({ better, worse }) => linked.some((set) => set.includes(better) && set.includes(worse)),
    objectors({ better, worse }) {
      const split = contradictions.find(({ solution, rival }) =>
        [solution, rival].every((name) => name === better || name === worse),
      );
      if (!split) return [];
      const [agreeing, opposed] = split.solution === better ? [split.for, split.against] : [split.against, split.for];
      return opposed.length >= agreeing.length ? opposed : [];
    },
  });
}
