import type { Command } from "commander";
import type { TranslationsOptions } from "../index.js";
import { addRunOptions, parseCount, parseList } from "./options.js";
import { present, presentPlan } from "./present.js";
import { withLibrary } from "./session.js";
import { addInputOptions, addPairsOption, type InputFlags, parseAssignments } from "./translation-input.js";
import { renderTranslations } from "./translations-view.js";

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
