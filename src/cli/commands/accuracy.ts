import type { Command } from "commander";
import type { AccuracyOptions } from "../../index.js";
import type { AccuracyRecord, AccuracyResult } from "../../record/accuracy.js";
import { addRunOptions, parseCount, parseList, parseNumber, type RunFlags } from "../options.js";
import { present, presentPlan, withLibrary } from "../run.js";
import { type Column, numberColumn, table } from "../table.js";
import { formatInterval, formatNumber, formatRank, NOT_MEASURED, plain } from "../text.js";

export function define(command: Command): void {
  command
    .argument("<model>", "a Hugging Face name, name@revision, or a folder")
    .option("--task <task>", "arc (the default), mmlu, belebele, or a file or folder")
    .option("--languages <list>", "such as de,fr,Thai (default: all)", parseList)
    .option("--limit <questions>", "at most this many per language (default: 1000; the paper took 100)", parseCount)
    .option("--shots <examples>", "how many answered examples lead each question (default: 4)", parseNumber);
  addRunOptions(command).action((model: string, flags: AccuracyOptions & RunFlags) =>
    withLibrary(async ({ measureAccuracy, planAccuracy }, control) => {
      const options = { ...flags, ...control };
      if (flags.dryRun) return presentPlan(await planAccuracy(model, options), flags);
      return present(await measureAccuracy(model, options), flags, renderAccuracy);
    }),
  );
}

const COLUMNS: Column<AccuracyResult>[] = [
  numberColumn("Rank", (language) => formatRank(language.rank)),
  { title: "Language", cell: (language) => language.name },
  { title: "Id", cell: (language) => language.id },
  numberColumn("Questions", (language) => String(language.questions)),
  numberColumn("Accuracy", (language) => formatInterval(language.accuracy)),
  numberColumn("Chance", (language) => formatNumber(language.chance, 2)),
  { title: "Above chance", cell: aboveChance },
];

const LEGEND = `Rank      the places that the evidence allows
Accuracy  the share of right answers, with its 95% interval`;

export function renderAccuracy({ model, task, settings, languages, signature }: AccuracyRecord): string {
  const heading = `${model.name} on ${task.name}, ${settings.shots}-shot`;
  return [plain(heading), table(COLUMNS, languages), LEGEND, plain(signature)].join("\n\n");
}

function aboveChance({ accuracy, chance }: AccuracyResult): string {
  if (!accuracy) return NOT_MEASURED;
  return accuracy.low! > chance! ? "yes" : "not shown";
}
