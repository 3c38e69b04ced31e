import type { Command } from "commander";
import type { TranslationsOptions } from "../../index.js";
import { counted } from "../../present/format.js";
import type { LanguageGroup, Standing, TranslationsRecord, TranslationsSummary } from "../../record/translations.js";
import {
  type GatedLanguage,
  type OrderMatch,
  OUTCOMES,
  type PairResult,
  type RankedSolution,
  type SolutionFaults,
} from "../../record/translations-language.js";
import {
  addInputOptions,
  addPairsOption,
  addRunOptions,
  type InputFlags,
  parseAssignments,
  parseCount,
  parseList,
} from "../options.js";
import { present, presentPlan, withLibrary } from "../run.js";
import { type Column, table } from "../table.js";
import { formatInterval, formatMargin, formatNumber, formatRank, NOT_MEASURED, plain } from "../text.js";

type Flags = InputFlags & TranslationsOptions & { top?: number };

const collect = (path: string, earlier: string[] = []) => [...earlier, path];

export function define(command: Command): void {
  addPairsOption(command)
    .option("--thresholds <path>", "the minimums that `lingrank calibrate` saved")
    .option("--human <path>", "human ratings or filled review sheets: a file or folder; may be given again", collect)
    .option("--show <names>", "rank only these solutions; the whole field still decides the gate", parseList)
    .option("--rank-with <metric>", "order the solutions by this metric where a language qualifies")
    .option("--resources <language=level>", "set resource levels: sw=medium,is=high", parseAssignments)
    .option(
      "--top <count>",
      "solutions to print per language (default: all for up to 3 languages, else 5)",
      parseCount,
    );
  addRunOptions(addInputOptions(command)).action((input: string, flags: Flags) =>
    withLibrary(async ({ planTranslations, rankTranslations }, control) => {
      const options = { ...flags, ...control };
      if (flags.dryRun) return presentPlan(await planTranslations(input, options), flags);
      return present(await rankTranslations(input, options), flags, (record) => renderTranslations(record, flags));
    }),
  );
}

const FEW_LANGUAGES = 3;
const USUAL_TOP = 5;

export function renderTranslations(record: TranslationsRecord, { top, out }: { top?: number; out?: string }): string {
  const { languages, overall } = record;
  const isBrief = languages.length <= FEW_LANGUAGES;
  const shown = top ?? (isBrief ? Number.POSITIVE_INFINITY : USUAL_TOP);
  const sheets = languages.filter(({ review }) => review !== null).length;
  return [
    headline(record),
    gateTable(languages),
    ...languages.map((language) => languageSection(language, shown)),
    qualifying(languages) > 1 && overallSection(overall, top),
    humanSection(languages),
    !isBrief && renderSummary(record),
    sheets > 0 &&
      `${out ? `${plain(out)} holds` : "--out writes"} ${counted(sheets, "blind review sheet")}. ` +
        "Once speakers have filled in the ratings, --human ranks from them.",
    plain(record.signature),
  ]
    .filter(Boolean)
    .join("\n\n");
}

const qualifying = (languages: readonly GatedLanguage[]) =>
  languages.filter(({ outcome }) => outcome !== "neither").length;

function headline({ languages, pairs }: TranslationsRecord): string {
  const idle = Object.entries(pairs).flatMap(([name, { ran, metrics }]) =>
    ran ? [] : `${name} (${metrics.join(" and ")})`,
  );
  const found = `The metrics agree well enough to rank solutions in ${qualifying(languages)} of ${counted(languages.length, "language")}.`;
  return plain(idle.length > 0 ? `${found} Not run: ${idle.join(", ")}.` : found);
}

interface GateRow {
  /** Null on a language's further rows. */
  language: GatedLanguage | null;
  pair: string;
  result: PairResult;
}

const GATE_COLUMNS: Column<GateRow>[] = [
  { title: "Language", cell: ({ language }) => language?.id ?? "" },
  { title: "Pair", cell: ({ pair }) => pair },
  { title: "Agreement [90%]", align: "right", cell: ({ result }) => formatInterval(result.agreement) },
  { title: "Minimum", align: "right", cell: ({ result }) => formatNumber(result.minimum) },
  { title: "Verdict", cell: ({ result }) => result.verdict },
  { title: "Segments", align: "right", cell: ({ result }) => String(result.segments) },
  { title: "Better half", align: "right", cell: ({ result }) => formatNumber(result.betterHalf?.value) },
  { title: "Outcome", cell: ({ language }) => language?.outcome ?? "" },
  {
    title: "Best",
    cell: ({ language }) =>
      language ? best(language) + (language.rankedBy?.kind === "human" ? ", say people" : "") : "",
  },
];

function gateTable(languages: readonly GatedLanguage[]): string {
  const ran = (pair: string) => languages.some(({ pairs }) => pairs[pair]?.verdict !== "not-run");
  const rows = languages.flatMap((language) =>
    Object.entries(language.pairs)
      .filter(([pair]) => ran(pair))
      .map(([pair, result], index) => ({ language: index === 0 ? language : null, pair, result })),
  );
  return rows.length > 0 ? table(GATE_COLUMNS, rows) : "";
}

function best({ ranking, rankedBy }: GatedLanguage): string {
  if (ranking === null) return "cannot tell";
  const leaders = ranking.filter(({ rank }) => rank.best === 1).map(({ solution }) => solution);
  if (leaders.length <= 2) return leaders.join(" or ");
  return rankedBy?.kind === "embedding" ? `one of ${leaders.length}` : `${leaders[0]} or ${leaders.length - 1} others`;
}

const FAULTS = {
  missing: "missing",
  empty: "empty",
  copied: "untranslated",
  lostPlaceholders: "with lost placeholders",
  wrongScript: "in the wrong script",
} as const;

function describeFaults(faults: SolutionFaults): string {
  const kinds = Object.entries(FAULTS) as [keyof typeof FAULTS, string][];
  return kinds.flatMap(([kind, words]) => (faults[kind] ? `${faults[kind]} ${words}` : [])).join(", ");
}

function languageSection({ id, name, ranking, rankedBy, explanation, solutions }: GatedLanguage, top: number): string {
  const lines = [plain(name === id ? id : `${id}: ${name}`), plain(explanation)];
  const shown = ranking?.slice(0, top) ?? [];
  if (ranking) {
    // Embeddings support the rank ranges, and no finer reading.
    const isCoarse = rankedBy?.kind === "embedding";
    const columns: Column<RankedSolution>[] = [
      { title: "Rank", align: "right", cell: ({ rank }) => formatRank(rank) },
      { title: "Solution", cell: ({ solution }) => solution },
      { title: "Score", align: "right", cell: ({ score }) => formatMargin(score, isCoarse ? 1 : 2) },
    ];
    lines.push(table(columns, shown));
    if (shown.length < ranking.length)
      lines.push(`and ${ranking.length - shown.length} more (--top ${ranking.length})`);
  }
  const faulty = solutions.filter((faults) => describeFaults(faults) !== "");
  const isShown = ({ solution }: SolutionFaults) => shown.some((ranked) => ranked.solution === solution);
  const listed = faulty.filter((faults, index) => index < top || isShown(faults));
  if (faulty.length > 0)
    lines.push("Faulty segments:", ...listed.map((faults) => plain(`  ${faults.solution}: ${describeFaults(faults)}`)));
  if (listed.length < faulty.length) lines.push(`  and in ${counted(faulty.length - listed.length, "more solution")}`);
  return lines.join("\n");
}

const OVERALL_COLUMNS: Column<Standing>[] = [
  { title: "Solution", cell: ({ solution }) => solution },
  { title: "Strength", align: "right", cell: ({ strength }) => formatNumber(strength, 2) },
  ...(["wins", "ties", "losses", "languages"] as const).map(
    (key): Column<Standing> => ({
      title: key[0]!.toUpperCase() + key.slice(1),
      align: "right",
      cell: (row) => String(row[key]),
    }),
  ),
  { title: "Unbeaten in", align: "right", cell: ({ unbeatenIn }) => String(unbeatenIn) },
];

function overallSection(overall: readonly Standing[], top: number | undefined): string {
  return `Overall, from head-to-head results in the qualifying languages\n${table(OVERALL_COLUMNS, overall.slice(0, top))}`;
}

interface HumanRow extends OrderMatch {
  language: string;
  order: string;
  reversed: string;
}

const HUMAN_COLUMNS: Column<HumanRow>[] = [
  { title: "Language", cell: ({ language }) => language },
  { title: "Order by", cell: ({ order }) => order },
  { title: "Spearman", align: "right", cell: ({ spearman }) => formatNumber(spearman) },
  { title: "Pairwise accuracy", align: "right", cell: ({ pairwiseAccuracy }) => formatNumber(pairwiseAccuracy) },
  { title: "Differences reversed", align: "right", cell: ({ reversed }) => reversed },
];

function humanSection(languages: readonly GatedLanguage[]): string {
  const rows = languages.flatMap(({ id: language, human }): HumanRow[] => {
    if (human === null) return [];
    const metrics = Object.entries(human.metrics).map(([order, match]) => ({
      ...match,
      language,
      order,
      reversed: NOT_MEASURED,
    }));
    const { ranking } = human;
    return ranking
      ? [
          ...metrics,
          { ...ranking, language, order: "the ranking", reversed: `${ranking.reversed} of ${ranking.claimed}` },
        ]
      : metrics;
  });
  return rows.length > 0 ? `Against people's ratings\n${table(HUMAN_COLUMNS, rows)}` : "";
}

/** Outcomes and agreement by kind of language, and which pair fell short where. */
export function renderSummary({ summary, pairs }: TranslationsRecord): string {
  const ran = Object.keys(pairs).filter((pair) => pairs[pair]!.ran);
  const medians = OUTCOMES.flatMap((outcome) => {
    const solutions = summary.medianSolutions[outcome];
    return solutions === null ? [] : `${solutions} where the outcome is ${outcome}`;
  });
  return [
    groupTable("Resource level", summary.byResource, ran),
    groupTable("Family", summary.byFamily, ran),
    groupTable("Script", summary.byScript, ran),
    [`Median number of solutions: ${medians.join(", ")}.`, ...shortfalls(summary, ran)].join("\n"),
  ].join("\n\n");
}

function groupTable(title: string, groups: readonly LanguageGroup[], pairs: readonly string[]): string {
  const figure = (title: string, cell: Column<LanguageGroup>["cell"]): Column<LanguageGroup> => ({
    title,
    cell,
    align: "right",
  });
  return table(
    [
      { title, cell: ({ name }) => name ?? "unknown" },
      figure("Languages", ({ languages }) => String(languages)),
      ...OUTCOMES.map((outcome) => figure(outcome, ({ outcomes }) => String(outcomes[outcome]))),
      ...pairs.map((pair) =>
        figure(`${pair}: mean, median`, ({ agreement: { [pair]: found } }) =>
          found ? `${formatNumber(found.mean)}, ${formatNumber(found.median)}` : NOT_MEASURED,
        ),
      ),
    ],
    groups,
  );
}

function shortfalls({ shortfalls: all }: TranslationsSummary, pairs: readonly string[]): string[] {
  return pairs.flatMap((pair) => {
    const places = all
      .filter((shortfall) => shortfall.pair === pair)
      .map(({ language, verdict }) => `${language} (${verdict})`);
    return places.length > 0 ? plain(`The ${pair} pair falls short in ${places.join(", ")}.`) : [];
  });
}
