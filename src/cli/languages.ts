import type { Command } from "commander";
import type { LanguageOptions } from "../index.js";
import { RANKING_SCORES } from "../record/languages.js";
import { renderLanguages } from "./languages-view.js";
import { addRunOptions, choice, parseCount, parseList, parseNumber, type RunFlags } from "./options.js";
import { present, presentPlan } from "./present.js";
import { withLibrary } from "./session.js";

const parseLayers = (text: string) => (text === "all" ? text : parseList(text).map(parseCount));

export function define(command: Command): void {
  command
    .argument("<model>", "a Hugging Face name, name@revision, or a folder")
    .option("--corpus <corpus>", "udhr (the default), opus100, flores, or a file or folder")
    .option("--languages <list>", "such as de,fr,Thai, or all (default: all; for udhr, a sample of 16)", parseList)
    .option("--baseline <language>", "what the others are measured against (default: English)")
    .option("--limit <pairs>", "at most this many pairs per language", parseCount)
    .option("--within <margin>", "stop each language once its interval is this tight, such as 0.01", parseNumber)
    .option("--layers <list>", "such as 5,10, or all (default: the paper's five)", parseLayers)
    .addOption(choice("--by <score>", "the score that ranks", RANKING_SCORES))
    .option("--against <file>", "correlate each score with a table of per-language figures, or an accuracy run")
    .option("--against-column <name>", "which column holds the figure")
    .option("--unlisted <figure>", "the figure of languages that the table lacks, such as 0", parseNumber)
    .option("--components <k>", "how many eigenvalues double variance takes (default: 10)", parseCount)
    .option("--monolingual", "the corpus is not parallel: measure only its geometry");
  addRunOptions(command).action((model: string, flags: LanguageOptions & RunFlags) =>
    withLibrary(async ({ planLanguages, rankLanguages }, control) => {
      const options = { ...flags, ...control };
      if (flags.dryRun) return presentPlan(await planLanguages(model, options), flags);
      return present(await rankLanguages(model, options), flags, renderLanguages);
    }),
  );
}
