import type { Command } from "commander";
import { addInputOptions, addPairsOption, addRunOptions, parseAssignments, parseCount, parseList } from "../options.js";
import { modelAction } from "../run.js";
import { renderTranslations } from "../translations-view.js";

const collect = (path: string, earlier: string[] = []) => [...earlier, path];

export function define(command: Command): void {
  addPairsOption(command)
    .option("--thresholds <path>", "the minimums that `lingrank calibrate` saved")
    .option(
      "--evidence <published|none|run>",
      "what may qualify a language where this run has too few solutions (default: published)",
    )
    .option(
      "--witness <metrics>",
      "further metrics or columns that can dispute a difference, or none (default: the input's judges)",
      parseList,
    )
    .option("--human <path>", "human ratings or filled review sheets: a file or folder; may be given again", collect)
    .option(
      "--review-size <segments>",
      "segments on a review sheet (default: 25, then as many as the lead needs)",
      parseCount,
    )
    .option("--show <names>", "show only these solutions; the whole field still decides the gate", parseList)
    .option("--rank-with <metric>", "order the solutions by this metric where a language qualifies")
    .option("--resources <language=level>", "set resource levels: sw=medium,is=high", parseAssignments)
    .option(
      "--top <count>",
      "solutions to print per language (default: all for up to 3 languages, else 5)",
      parseCount,
    );
  addRunOptions(addInputOptions(command)).action(
    modelAction((library) => [library.rankTranslations, library.planTranslations], renderTranslations),
  );
}
