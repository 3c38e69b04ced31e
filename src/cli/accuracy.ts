import type { Command } from "commander";
import type { AccuracyOptions } from "../index.js";
import { renderAccuracy } from "./accuracy-view.js";
import { addRunOptions, parseCount, parseList, parseNumber, type RunFlags } from "./options.js";
import { present, presentPlan } from "./present.js";
import { withLibrary } from "./session.js";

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
