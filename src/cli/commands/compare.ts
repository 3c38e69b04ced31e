import { type Command, Option } from "commander";
import type { CompareOptions } from "../../index.js";
import type { Change, CompareRecord, RunPair } from "../../record/compare.js";
import { RANKING_SCORES } from "../../record/languages.js";
import { EXIT } from "../exit.js";
import { addOutputOptions, type OutputFlags, parseList, parseNumber } from "../options.js";
import { present, withLibrary } from "../run.js";
import { type Column, numberColumn, table } from "../table.js";
import { formatInterval, formatMargin, formatNumber, NOT_MEASURED, plain } from "../text.js";

export function define(command: Command): void {
  command
    .argument("<run...>", "folders written by --out, or their JSON; the first is the base for gains and losses")
    .addOption(new Option("--by <score>", "the score to compare (default: the first run's)").choices(RANKING_SCORES))
    .option("--labels <list>", "a name for each run (default: its model)", parseList)
    .option("--max-drop <loss>", `exit with ${EXIT.checkFailed} on a significant loss larger than this`, parseNumber);
  addOutputOptions(command).action((paths: string[], flags: CompareOptions & OutputFlags) =>
    withLibrary(async ({ compareRuns, loadRun }) => {
      const record = compareRuns(
        await Promise.all(paths.map((path) => loadRun(path, ["languages", "accuracy"]))),
        flags,
      );
      if (record.maxDrop?.exceeded.length) process.exitCode = EXIT.checkFailed;
      await present(record, flags, renderComparison);
    }),
  );
}

/** Models' names are too long for column heads, so the runs go by number. */
type Numbering = (label: string) => string;

export function renderComparison(record: CompareRecord): string {
  const { runs, score, changes, maxDrop } = record;
  const number: Numbering = (label) => `#${runs.findIndex((run) => run.label === label) + 1}`;
  const shown = changes.filter(({ validated, languages }) => (validated || maxDrop) && languages.length > 0);
  return [
    runs.map(({ label }) => plain(`${number(label)}  ${label}`)).join("\n"),
    "Agreement on the order of the languages",
    renderPairs(record.pairs, number),
    `Each language's ${score}, with 95% intervals`,
    renderScores(record, number),
    ...shown.flatMap(({ base, run, validated, languages, english }) => [
      `${number(run)} against ${number(base)}, Holm-corrected${validated ? "" : " (unvalidated: unrelated models)"}`,
      table(CHANGE_COLUMNS, languages.concat(english ?? [])),
      ...(english
        ? [`English's accuracy went from ${formatInterval(english.before)} to ${formatInterval(english.after)}.`]
        : []),
    ]),
    ...(maxDrop ? [renderVerdict(maxDrop, number)] : []),
  ].join("\n\n");
}

function renderPairs(pairs: RunPair[], number: Numbering): string {
  return table<RunPair>(
    [
      { title: "Runs", cell: ({ a, b }) => `${number(a)} ${number(b)}` },
      numberColumn("Languages", (pair) => String(pair.languages)),
      numberColumn("Common sublist", (pair) => formatNumber(pair.commonSublist, 2)),
      numberColumn("By chance", (pair) => formatNumber(pair.randomSublist, 2)),
      numberColumn("Spearman", (pair) => formatNumber(pair.spearman, 2)),
      numberColumn("Kendall", (pair) => formatNumber(pair.kendall, 2)),
    ],
    pairs,
  );
}

function renderScores({ runs, languages }: CompareRecord, number: Numbering): string {
  type Row = (typeof languages)[number];
  const columns: Column<Row>[] = [
    { title: "Language", cell: (row) => row.name },
    { title: "Id", cell: (row) => row.id },
    ...runs.map(({ label }, index) => numberColumn(number(label), (row: Row) => formatMargin(row.scores[index]!))),
  ];
  if (languages.some((row) => row.winners)) {
    columns.push({ title: "Best", cell: (row) => row.winners?.map(number).join(" ") ?? NOT_MEASURED });
  }
  return table(columns, languages);
}

const CHANGE_COLUMNS: Column<Change>[] = [
  { title: "Language", cell: (change) => change.name },
  { title: "Id", cell: (change) => change.id },
  numberColumn("Change", (change) => formatInterval(change.difference)),
  numberColumn("p", ({ p }) => (p !== null && p < 0.001 ? "<0.001" : formatNumber(p))),
  { title: "Verdict", cell: ({ verdict, paired, p }) => (paired || p === null ? verdict : `${verdict} (unpaired)`) },
];

function renderVerdict({ allowed, exceeded }: NonNullable<CompareRecord["maxDrop"]>, number: Numbering): string {
  if (exceeded.length === 0) return `Passed: no significant loss larger than ${allowed}.`;
  const losses = exceeded.map(({ run, id }) => `${id} (${number(run)})`).join(", ");
  return plain(`Failed: significant losses larger than ${allowed} in ${losses}.`);
}
