import type { Command } from "commander";
import { csvPieces } from "../../formats/table/csv-writer.js";
import type { ScoreRecord } from "../../record/score.js";
import { addInputOptions, addRunOptions, parseList } from "../options.js";
import { modelAction } from "../run.js";

export function define(command: Command): void {
  command.option(
    "--metrics <metrics>",
    "comet-kiwi, metricx, labse, minilm; with references comet, metricx-ref, chrf; the services cohere and judge; " +
      "or a sentence-transformers model " +
      "(default: comet-kiwi,metricx)",
    parseList,
  );
  addRunOptions(addInputOptions(command)).action(
    modelAction((library) => [library.scoreTranslations, library.planScore], render),
  );
}

/** A table that `lingrank translations` reads. */
const render = ({ rows }: ScoreRecord) => csvPieces(rows);
