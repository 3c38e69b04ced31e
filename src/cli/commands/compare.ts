import { type Command, Option } from "commander";
import type { CompareOptions } from "../../index.js";
import { NAME_COLUMNS } from "../../present/columns.js";
import {
  changeColumns,
  failedChecks,
  hasOrder,
  orderColumns,
  type RunNamer,
  SCORE_NAMES,
  scoreColumns,
  scoreTables,
  scoreTitle,
  shortLabels,
  shownChanges,
} from "../../present/compare.js";
import { finePercent, withSpan } from "../../present/format.js";
import { COMPARE_SCORES, type CompareRecord } from "../../record/compare.js";
import type { Estimate } from "../../stats/intervals.js";
import { EXIT } from "../exit.js";
import { addOutputOptions, type OutputFlags, parseList, parseNumber } from "../options.js";
import { libraryOptions, present, withLibrary } from "../run.js";
import { plain, table } from "../terminal.js";

export function define(command: Command): void {
  command
    .argument("<run...>", "folders written by --out, or their JSON; the first is the base for gains and losses")
    .addOption(new Option("--by <score>", "the score to compare (default: the first run's)").choices(COMPARE_SCORES))
    .option("--labels <list>", "a name for each run (default: its model)", parseList)
    .option(
      "--max-drop <loss>",
      `exit with ${EXIT.checkFailed} on a significant loss larger than this; for bits per byte, a share`,
      parseNumber,
    );
  addOutputOptions(command).action((paths: string[], flags: CompareOptions & OutputFlags) =>
    withLibrary(async ({ compareRuns, loadRun }) => {
      const runs = await Promise.all(paths.map((path) => loadRun(path, ["languages", "accuracy"])));
      const record = compareRuns(runs, libraryOptions(flags));
      if (record.maxDrop?.exceeded.length) process.exitCode = EXIT.checkFailed;
      await present(record, flags, render);
    }),
  );
}

function render(record: CompareRecord): string {
  const { runs, maxDrop } = record;
  const number: RunNamer = (label) => `#${runs.findIndex((run) => run.label === label) + 1}`;
  const short = shortLabels(record);
  const names = [NAME_COLUMNS.name, NAME_COLUMNS.language];
  const accuracy = (estimate: Estimate) => withSpan(estimate, finePercent);
  return [
    runs.map(({ label }) => plain(`${number(label)}  ${label}`)).join("\n"),
    ...scoreTables(record).flatMap((scores) => [
      scoreTitle(scores.score),
      table([...names, ...scoreColumns(record, scores, short)], scores.languages),
    ]),
    ...(hasOrder(record)
      ? ["Agreement on the order of the languages", table(Object.values(orderColumns(number)), record.pairs)]
      : []),
    ...shownChanges(record).flatMap(({ base, run, score, validated, languages }) => {
      const { difference, share, ...test } = changeColumns(score);
      return [
        `${number(run)} against ${number(base)}, Holm-corrected${validated ? "" : " (unvalidated: unrelated models)"}: ${SCORE_NAMES[score]}`,
        table([...names, difference, score === "bitsPerByte" && share, ...Object.values(test)], languages),
      ];
    }),
    ...record.changes.flatMap(({ run, english }) =>
      english
        ? `English's accuracy went from ${accuracy(english.before)} to ${accuracy(english.after)} in ${number(run)}.`
        : [],
    ),
    ...(maxDrop ? [renderVerdict(record, maxDrop, number)] : []),
  ].join("\n\n");
}

function renderVerdict(
  record: CompareRecord,
  { allowed, exceeded }: NonNullable<CompareRecord["maxDrop"]>,
  number: RunNamer,
): string {
  if (exceeded.length === 0) return `Passed: no significant loss larger than ${allowed}.`;
  return plain(`Failed: significant losses larger than ${allowed} in ${failedChecks(record, number)}.`);
}
