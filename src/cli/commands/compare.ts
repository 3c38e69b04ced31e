import { type Command, Option } from "commander";
import type { CompareOptions } from "../../index.js";
import { NAME_COLUMNS } from "../../present/columns.js";
import {
  changeColumns,
  changedLanguages,
  orderColumns,
  type RunNamer,
  scoreColumns,
  shownChanges,
} from "../../present/compare.js";
import { finePercent, withSpan } from "../../present/format.js";
import type { CompareRecord } from "../../record/compare.js";
import { RANKING_SCORES } from "../../record/languages.js";
import type { Estimate } from "../../stats/intervals.js";
import { EXIT } from "../exit.js";
import { addOutputOptions, type OutputFlags, parseList, parseNumber } from "../options.js";
import { present, withLibrary } from "../run.js";
import { plain, table } from "../terminal.js";

export function define(command: Command): void {
  command
    .argument("<run...>", "folders written by --out, or their JSON; the first is the base for gains and losses")
    .addOption(new Option("--by <score>", "the score to compare (default: the first run's)").choices(RANKING_SCORES))
    .option("--labels <list>", "a name for each run (default: its model)", parseList)
    .option("--max-drop <loss>", `exit with ${EXIT.checkFailed} on a significant loss larger than this`, parseNumber);
  addOutputOptions(command).action((paths: string[], flags: CompareOptions & OutputFlags) =>
    withLibrary(async ({ compareRuns, loadRun }) => {
      const runs = await Promise.all(paths.map((path) => loadRun(path, ["languages", "accuracy"])));
      const record = compareRuns(runs, flags);
      if (record.maxDrop?.exceeded.length) process.exitCode = EXIT.checkFailed;
      await present(record, flags, render);
    }),
  );
}

function render(record: CompareRecord): string {
  const { runs, score, maxDrop } = record;
  // Models' names are too long for column heads.
  const number: RunNamer = (label) => `#${runs.findIndex((run) => run.label === label) + 1}`;
  const names = [NAME_COLUMNS.name, NAME_COLUMNS.language];
  const accuracy = (estimate: Estimate) => withSpan(estimate, finePercent);
  return [
    runs.map(({ label }) => plain(`${number(label)}  ${label}`)).join("\n"),
    "Agreement on the order of the languages",
    table(Object.values(orderColumns(number)), record.pairs),
    `Each language's ${score}, with 95% intervals`,
    table([...names, ...scoreColumns(record, number)], record.languages),
    ...shownChanges(record).flatMap((change) => {
      const { base, run, validated, english } = change;
      return [
        `${number(run)} against ${number(base)}, Holm-corrected${validated ? "" : " (unvalidated: unrelated models)"}`,
        table([...names, ...Object.values(changeColumns(record))], changedLanguages(change)),
        ...(english ? [`English's accuracy went from ${accuracy(english.before)} to ${accuracy(english.after)}.`] : []),
      ];
    }),
    ...(maxDrop ? [renderVerdict(maxDrop, number)] : []),
  ].join("\n\n");
}

function renderVerdict({ allowed, exceeded }: NonNullable<CompareRecord["maxDrop"]>, number: RunNamer): string {
  if (exceeded.length === 0) return `Passed: no significant loss larger than ${allowed}.`;
  const losses = exceeded.map(({ run, id }) => `${id} (${number(run)})`).join(", ");
  return plain(`Failed: significant losses larger than ${allowed} in ${losses}.`);
}
