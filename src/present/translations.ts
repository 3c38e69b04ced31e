// What every view says of a `translations` or a `calibrate` run.

import type { ThresholdsRecord } from "../record/thresholds.js";
import {
  type GatedLanguage,
  type HumanCheck,
  type LanguageGroup,
  type OrderMatch,
  OUTCOMES,
  type PairResult,
  type RankedSolution,
  type SolutionFaults,
  type Standing,
  type TranslationsRecord,
} from "../record/translations.js";
import { groupBy, sum } from "../stats/descriptive.js";
import {
  type Column,
  type Columns,
  countColumn,
  estimateColumn,
  NAME_COLUMNS,
  numberColumn,
  RANK_COLUMN,
  textColumn,
} from "./columns.js";
import { capitalised, counted, decimal, hundredths, scriptLabel } from "./format.js";

/** Up to this many languages are shown in full, and not summarised by kind. */
export const FEW_LANGUAGES = 3;

/** By the metrics or by people. */
export const rankedLanguages = <Language extends GatedLanguage>(languages: readonly Language[]) =>
  languages.filter(({ ranking }) => ranking !== null);

export const rankedSentence = (languages: readonly GatedLanguage[]) =>
  `Solutions can be ranked in ${rankedLanguages(languages).length} of ${counted(languages.length, "language")}`;

/** The overall order comes from the metrics' rankings, and says something new only where there are several. */
export function shownOverall({ languages, overall }: TranslationsRecord): Standing[] {
  return rankedLanguages(languages).filter(({ rankedBy }) => rankedBy?.kind !== "human").length > 1 ? overall : [];
}

/** Embeddings support the rank ranges, and neither scores nor an order within a range. */
export const isCoarse = ({ rankedBy }: GatedLanguage) => rankedBy?.kind === "embedding";

export function shownRanking(language: GatedLanguage): RankedSolution[] {
  const ranking = language.ranking ?? [];
  if (!isCoarse(language)) return ranking;
  return ranking.toSorted(
    (a, b) => a.rank.best - b.rank.best || a.rank.worst - b.rank.worst || a.solution.localeCompare(b.solution, "en"),
  );
}

/** No other solution is significantly better. */
export const isLeader = ({ rank }: RankedSolution) => rank.best === 1;

export const leadersOf = (language: GatedLanguage) =>
  shownRanking(language)
    .filter(isLeader)
    .map(({ solution }) => solution);

export const pairsThatRan = ({ pairs }: TranslationsRecord) => Object.keys(pairs).filter((pair) => pairs[pair]!.ran);
export const idlePairs = ({ pairs }: TranslationsRecord) => Object.keys(pairs).filter((pair) => !pairs[pair]!.ran);

/** One for each language and pair of metrics. */
export const gateRows = (languages: readonly GatedLanguage[]) =>
  languages.flatMap((language) =>
    Object.entries(language.pairs).map(([pair, result]) => ({ ...language, pair, ...result })),
  );

export const GATE_COLUMNS = {
  pair: textColumn("Pair", (row) => row.pair),
  verdict: textColumn("Verdict", (row) => row.verdict),
  agreement: estimateColumn("Agreement [90%]", (row) => row.agreement, decimal, { ends: true }),
  minimum: numberColumn("Minimum", (row) => row.minimum),
  segments: countColumn("Segments", (row) => row.segments),
  skipped: countColumn("Skipped", (row) => row.skipped),
  discrimination: numberColumn("Discrimination", (row) => row.discrimination, hundredths),
  betterHalf: numberColumn("Better half", (row) => row.betterHalf?.value),
} satisfies Columns<PairResult & { pair: string }>;

export const REFERENCE_COLUMNS = {
  ...NAME_COLUMNS,
  agreement: estimateColumn(GATE_COLUMNS.agreement.title, (row) => row.agreement, decimal, { ends: true }),
  segments: countColumn("Segments", (row) => row.segments),
} satisfies Columns<ThresholdsRecord["pairs"][string]["languages"][number]>;

const SOLUTION_COLUMN = textColumn("Solution", (row: { solution: string }) => row.solution);

export const RANKING_COLUMNS = {
  solution: SOLUTION_COLUMN,
  rank: RANK_COLUMN,
  score: estimateColumn("Score", (row) => row.score, hundredths),
} satisfies Columns<RankedSolution>;

export const STANDING_COLUMNS = {
  solution: SOLUTION_COLUMN,
  strength: numberColumn("Strength", (row) => row.strength, hundredths),
  wins: countColumn("Wins", (row) => row.wins),
  ties: countColumn("Ties", (row) => row.ties),
  losses: countColumn("Losses", (row) => row.losses),
  languages: countColumn("Languages", (row) => row.languages),
  unbeatenIn: countColumn("Unbeaten in", (row) => row.unbeatenIn),
} satisfies Columns<Standing>;

export const FAULTS_TITLE = "Faulty segments";

export const FAULT_COLUMNS = {
  solution: SOLUTION_COLUMN,
  missing: countColumn("Missing", (row) => row.missing),
  empty: countColumn("Empty", (row) => row.empty),
  copied: countColumn("Untranslated", (row) => row.copied),
  lostPlaceholders: countColumn("Lost placeholders", (row) => row.lostPlaceholders),
  wrongScript: countColumn("Wrong script", (row) => row.wrongScript),
} satisfies Columns<SolutionFaults>;

const FAULT_KINDS = ["missing", "empty", "copied", "lostPlaceholders", "wrongScript"] as const;

export const faultCount = (faults: SolutionFaults) => sum(FAULT_KINDS.map((kind) => faults[kind] ?? 0));

export const failedOutputs = ({ empty, copied }: SolutionFaults) => (empty ?? 0) + (copied ?? 0);

/** Each solution that has any faults in `languages`, with their sums. Those with the most come first. */
export function faultySolutions(languages: readonly GatedLanguage[]): SolutionFaults[] {
  const all = languages.flatMap(({ solutions }) => solutions).filter((faults) => faultCount(faults) > 0);
  const totals = Array.from(groupBy(all, ({ solution }) => solution).values(), (found) => {
    const total = { ...found[0]! };
    for (const kind of FAULT_KINDS) {
      const counts = found.flatMap((faults) => faults[kind] ?? []);
      if (counts.length > 0) total[kind] = sum(counts);
    }
    return total;
  });
  return totals.sort((a, b) => faultCount(b) - faultCount(a));
}

type HumanRow = OrderMatch & { order: string; reversed?: string };

/** How each metric's order, and the ranking, match people's. */
export const humanRows = ({ metrics, ranking }: HumanCheck): HumanRow[] => [
  ...Object.entries(metrics).map(([order, match]) => ({ ...match, order })),
  ...(ranking ? [{ ...ranking, order: "the ranking", reversed: `${ranking.reversed} of ${ranking.claimed}` }] : []),
];

export const HUMAN_COLUMNS: Column<HumanRow>[] = [
  textColumn("Order by", (row) => row.order),
  numberColumn("Spearman", (row) => row.spearman),
  numberColumn("Pairwise accuracy", (row) => row.pairwiseAccuracy),
  textColumn("Differences reversed", (row) => row.reversed),
];

/** The groups of languages under each heading, with names that people can read. */
export function languageGroups({ summary }: TranslationsRecord) {
  const named = (groups: LanguageGroup[], words = (name: string) => name) =>
    groups.map((group) => ({ ...group, name: group.name === null ? "unknown" : words(group.name) }));
  return Object.entries({
    "Resource level": named(summary.byResource),
    Family: named(summary.byFamily),
    Script: named(summary.byScript, scriptLabel),
  });
}

export const groupColumns = (record: TranslationsRecord): Column<LanguageGroup>[] => [
  countColumn("Languages", (group) => group.languages),
  ...OUTCOMES.map((outcome) => countColumn(capitalised(outcome), (group: LanguageGroup) => group.outcomes[outcome])),
  ...pairsThatRan(record).flatMap((pair) =>
    (["mean", "median"] as const).map((kind) =>
      numberColumn(`${capitalised(kind)} ${pair} agreement`, (group: LanguageGroup) => group.agreement[pair]?.[kind]),
    ),
  ),
];
