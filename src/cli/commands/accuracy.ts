import type { Command } from "commander";
import { RANK_MEANING } from "../../present/columns.js";
import { ABOVE_CHANCE_COLUMN, ACCURACY_COLUMNS, SCORE_MEANINGS } from "../../present/languages.js";
import type { AccuracyRecord } from "../../record/accuracy.js";
import { addRunOptions, parseCount, parseList, parseNumber } from "../options.js";
import { modelAction } from "../run.js";
import { legend, plain, table } from "../terminal.js";

export function define(command: Command): void {
  command
    .argument(
      "<model>",
      "a Hugging Face name[:Q4_K_M][@revision], a folder, a GGUF file, ollama:name, or openai:name on a server",
    )
    .option("--task <task>", "arc (the default), mmlu, belebele, or a file or folder")
    .option("--languages <list>", "such as de,fr,Thai (default: all)", parseList)
    .option("--limit <questions>", "at most this many per language (default: 1000; the paper took 100)", parseCount)
    .option("--shots <examples>", "how many answered examples lead each question (default: 4)", parseNumber);
  addRunOptions(command).action(modelAction((library) => [library.measureAccuracy, library.planAccuracy], render));
}

function render({ model, task, settings, languages, signature }: AccuracyRecord): string {
  const { rank, name, language, questions, accuracy, chance } = ACCURACY_COLUMNS;
  return [
    plain(`${model.name} on ${task.name}, ${settings.shots}-shot`),
    table([rank, name, language, questions, accuracy, chance, ABOVE_CHANCE_COLUMN], languages),
    legend([
      [rank.title, RANK_MEANING],
      [accuracy.title, `${SCORE_MEANINGS.accuracy}, with its 95% interval`],
    ]),
    plain(signature),
  ].join("\n\n");
}
