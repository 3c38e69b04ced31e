import { type Command, Option } from "commander";
import type { CompareOptions } from "../index.js";
import { RANKING_SCORES } from "../record/languages.js";
import { renderComparison } from "./compare-view.js";
import { EXIT } from "./exit.js";
import { addOutputOptions, type OutputFlags, parseList, parseNumber } from "./options.js";
import { present } from "./present.js";
import { withLibrary } from "./session.js";

export function define(command: Command): void {
  command
    .argument("<run...>", "folders written by --out, or their JSON; the first is the base for gains and losses")
    .addOption(new Option("--by <score>", "the score to compare (default: the first run's)").choices(RANKING_SCORES))
    .option("--labels <list>", "a name for each run (default: its model)", parseList)
    .option("--max-drop <loss>", `exit with ${EXIT.checkFailed} on a significant loss larger than this`, parseNumber);
  addOutputOptions(command).action((paths: string[], flags: CompareOptions & OutputFlags) =>
    withLibrary(async ({ compareRuns, loadRun }) => {
      const record = compareRuns(
        await Promise.all(paths.map((path) => loadRun(path, ["languages", "accuracy"]))),
        flags,
      );
      if (record.maxDrop?.exceeded.length) process.exitCode = EXIT.checkFailed;
      await present(record, flags, renderComparison);
    }),
  );
}
