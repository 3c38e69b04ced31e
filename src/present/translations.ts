// What every view says of a `translations` or a `calibrate` run.

import type { UsedMetric } from "../record/score.js";
import type { ThresholdsRecord } from "../record/thresholds.js";
import {
  FAULT_KINDS,
  type FaultKind,
  type GatedLanguage,
  type HeadToHead,
  type HumanCheck,
  type LanguageGroup,
  type OrderMatch,
  type PairResult,
  type QualifiedBy,
  type RankedSolution,
  type SolutionFaults,
  type SolutionResult,
  type Standing,
  type TranslationsRecord,
  type Verdict,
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
import { capitalised, counted, decimal, hundredths, joined, type NumberFormat, scriptLabel } from "./format.js";

/** Up to this many languages are shown in full, and not summarised by kind. */
export const FEW_LANGUAGES = 3;

/** By the metrics or by people. */
export const rankedLanguages = <Language extends GatedLanguage>(languages: readonly Language[]) =>
  languages.filter(({ ranking }) => ranking !== null);

export const rankedSentence = (languages: readonly GatedLanguage[]) =>
  `Solutions can be ranked in ${rankedLanguages(languages).length} of ${counted(languages.length, "language")}`;

/** The overall order says something new only where several languages are ranked. */
export function shownOverall({ languages, overall }: TranslationsRecord): Standing[] {
  return rankedLanguages(languages).length > 1 ? overall : [];
}

/** The record's languages without the solutions that the user hid. */
export function shownLanguages({ languages, shortlist }: TranslationsRecord): GatedLanguage[] {
  return languages.map((language) => ({
    ...language,
    solutions: language.solutions.filter(({ solution }) => shortlist?.includes(solution) ?? true),
  }));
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

/** No other solution beats it. */
export const isLeader = ({ rank }: RankedSolution) => rank.best === 1;

export const leadersOf = (language: GatedLanguage) =>
  shownRanking(language)
    .filter(isLeader)
    .map(({ solution }) => solution);

export const hasDifferences = ({ solutions }: GatedLanguage) => solutions.some(({ beats }) => beats.length > 0);

export const unrankedWords = (language: GatedLanguage) => (hasDifferences(language) ? "Not ranked" : "Cannot tell");

export const pairsThatRan = ({ pairs }: TranslationsRecord) => Object.keys(pairs).filter((pair) => pairs[pair]!.ran);

/** It takes three solutions to measure any. */
export const hasAgreement = ({ languages }: TranslationsRecord) =>
  gateRows(languages).some(({ agreement }) => agreement !== null);

/** "comet-kiwi and metricx". */
export const pairTitle = ({ pairs }: TranslationsRecord, pair: string) => joined(pairs[pair]?.metrics ?? [pair]);

export const VERDICT_WORDS: Record<Verdict, string> = {
  agrees: "high enough",
  inconclusive: "not sure",
  disagrees: "too low",
  undiscriminating: "MetricX too flat",
  uncalibrated: "no minimum",
  "not-run": "not measured",
};

const QUALIFIED_WORDS: Record<QualifiedBy, string> = {
  "this-run": "this run",
  published: "published results",
  "earlier-run": "the earlier run",
};

export const QUALIFIED_COLUMN = textColumn(
  "Qualified by",
  (row: GatedLanguage) => row.qualifiedBy,
  (by) => QUALIFIED_WORDS[by],
);

/** One for each language and pair of metrics. */
export const gateRows = (languages: readonly GatedLanguage[]) =>
  languages.flatMap((language) =>
    Object.entries(language.pairs).map(([pair, result]) => ({ ...language, pair, ...result })),
  );

export const GATE_COLUMNS = {
  pair: textColumn("Metrics", (row) => row.pair),
  verdict: textColumn(
    "Verdict",
    (row: PairResult) => row.verdict,
    (verdict) => VERDICT_WORDS[verdict],
  ),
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

export const metricTitle = ({ id, higherIsBetter }: UsedMetric) => (higherIsBetter ? id : `${id} (lower is better)`);

/** Scores run from 0 to 1, to 25 or to 100. */
function meanFormat({ solutions }: GatedLanguage, metric: string): NumberFormat {
  const largest = Math.max(0, ...solutions.map(({ means }) => Math.abs(means[metric]?.value ?? 0)));
  return (value) => decimal(value, largest > 25 ? 1 : largest > 1 ? 2 : 3);
}

export type SolutionRow = SolutionResult & {
  rank: RankedSolution["rank"] | null;
  score: RankedSolution["score"] | null;
};

/** In the ranking's order. Without one, those that beat the most come first, and otherwise they go by name. */
export function solutionRows(language: GatedLanguage): SolutionRow[] {
  const ranking = shownRanking(language);
  const places = new Map(ranking.map(({ solution }, place) => [solution, place]));
  const placeOf = ({ solution }: SolutionResult) => places.get(solution) ?? ranking.length;
  return language.solutions
    .toSorted((a, b) => placeOf(a) - placeOf(b) || b.beats.length - a.beats.length)
    .map((row) => ({ rank: null, score: null, ...row, ...ranking[placeOf(row)] }));
}

const metricsIn = ({ metrics }: TranslationsRecord, { solutions }: GatedLanguage) =>
  metrics.filter(({ id }) => solutions.some(({ means }) => Object.hasOwn(means, id)));

/** Empty where nothing is ranked or scored. */
export function solutionColumns(record: TranslationsRecord, language: GatedLanguage): Column<SolutionRow>[] {
  const { ranking, rankedBy } = language;
  const means = metricsIn(record, language).map((metric) =>
    numberColumn(
      metricTitle(metric),
      (row: SolutionRow) => row.means[metric.id]?.value,
      meanFormat(language, metric.id),
    ),
  );
  if (ranking !== null) {
    const score = estimateColumn(
      rankedBy?.kind === "human" ? "Rating" : "Score",
      (row: SolutionRow) => row.score,
      hundredths,
    );
    return [RANK_COLUMN, SOLUTION_COLUMN, ...(isCoarse(language) ? [] : [score]), ...means];
  }
  const beats = textColumn("Better than", ({ beats: rivals }: SolutionRow) =>
    rivals.length > 2 ? `${rivals.length} others` : rivals.join(", ") || null,
  );
  return means.length > 0 ? [SOLUTION_COLUMN, ...means, ...(hasDifferences(language) ? [beats] : [])] : [];
}

export const differenceTitle = ({ solution }: HeadToHead) => `${solution}'s mean minus its rival's, with 95% intervals`;

export const comparisonColumns = (record: TranslationsRecord, language: GatedLanguage): Column<HeadToHead>[] => [
  textColumn("Rival", (row) => row.rival),
  ...metricsIn(record, language).map((metric) =>
    estimateColumn(
      metricTitle(metric),
      (row: HeadToHead) => row.differences[metric.id],
      meanFormat(language, metric.id),
      { ends: true },
    ),
  ),
  countColumn("Segments won", (row) => row.won),
  countColumn("Lost", (row) => row.lost),
];

/** Where each of the two foremost solutions falls furthest behind the other. */
export function worstSegments({ comparisons: [first] }: GatedLanguage) {
  if (!first) return [];
  const { solution, rival, regressions, gains } = first;
  return [
    { title: `Where ${solution} is worst against ${rival}`, segments: regressions },
    { title: `Where ${rival} is worst against ${solution}`, segments: gains },
  ].filter(({ segments }) => segments.length > 0);
}

export const quotedScores = (scores: Record<string, number>): string =>
  Object.entries(scores)
    .map(([id, score]) => `${id} ${hundredths(score)}`)
    .join(", ");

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
  addedPlaceholders: countColumn("Added placeholders", (row) => row.addedPlaceholders),
  brokenMessages: countColumn("Broken ICU", (row) => row.brokenMessages),
  wrongScript: countColumn("Wrong script", (row) => row.wrongScript),
  unscored: countColumn("Not scored", (row) => row.unscored),
} satisfies Record<"solution" | FaultKind, Column<SolutionFaults>>;

export const faultCount = (faults: SolutionFaults) => sum(FAULT_KINDS.map((kind) => faults[kind] ?? 0));

export const failedOutputs = ({ empty, copied }: SolutionFaults) => (empty ?? 0) + (copied ?? 0);

/** Each solution that has any faults in `languages`, with their sums. Those with the most come first. */
export function faultySolutions(languages: readonly GatedLanguage[]): SolutionFaults[] {
  const all = languages.flatMap(({ solutions }) => solutions).filter((faults) => faultCount(faults) > 0);
  const totals = Array.from(groupBy(all, ({ solution }) => solution).values(), (found) => {
    const total: SolutionFaults = { ...found[0]! };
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
  countColumn("Agreement high enough", ({ outcomes }) => outcomes.both + outcomes.one),
  ...(record.summary.outcomes.both > 0
    ? [countColumn("For both kinds of metric", ({ outcomes }: LanguageGroup) => outcomes.both)]
    : []),
  ...pairsThatRan(record).flatMap((pair, _, { length }) =>
    (["mean", "median"] as const).map((kind) =>
      numberColumn(
        `${capitalised(kind)} agreement${length > 1 ? `, ${pair}` : ""}`,
        (group: LanguageGroup) => group.agreement[pair]?.[kind],
      ),
    ),
  ),
];
