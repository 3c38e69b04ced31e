import type { Command } from "commander";
import { csvPieces } from "../../formats/table/csv-writer.js";
import type { ScoreRecord } from "../../record/score.js";
import { addInputOptions, addRunOptions, type InputFlags, parseList } from "../options.js";
import { present, presentPlan, withLibrary } from "../run.js";

export function define(command: Command): void {
  command.option(
    "--metrics <metrics>",
    "comet-kiwi, metricx, labse, minilm, cohere (sends the texts to Cohere), or a sentence-transformers model " +
      "(default: comet-kiwi,metricx)",
    parseList,
  );
  addRunOptions(addInputOptions(command)).action((input: string, flags: InputFlags & { metrics?: string[] }) =>
    withLibrary(async ({ planScore, scoreTranslations }, control) => {
      const options = { ...flags, ...control };
      if (flags.dryRun) return presentPlan(await planScore(input, options), flags);
      return present(await scoreTranslations(input, options), flags, render);
    }),
  );
}

/** A table that `lingrank translations` reads. */
const render = ({ rows }: ScoreRecord) => csvPieces(rows);
