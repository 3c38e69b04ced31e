import { type Command, Option } from "commander";
import { parseCount } from "../options.js";
import { withLibrary } from "../run.js";

export function define(command: Command): void {
  command
    .addOption(new Option("--queue <url>", "the Redis or Valkey server, as redis://host:6379").makeOptionMandatory())
    .option("--exit-when-idle <seconds>", "end after this long without a run to serve", parseCount)
    .action(({ queue, exitWhenIdle }: { queue: string; exitWhenIdle?: number }) =>
      withLibrary((library, control) => library.runWorker({ ...control, queue, idleSeconds: exitWhenIdle })),
    );
}
