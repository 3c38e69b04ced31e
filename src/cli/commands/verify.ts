import type { Command } from "commander";
import { type Column, countColumn, numberColumn, textColumn } from "../../present/columns.js";
import { decimal, type NumberFormat } from "../../present/format.js";
import type { MetricCheck, VerifyRecord } from "../../record/verify.js";
import { EXIT } from "../exit.js";
import { addInputOptions, addRunningOptions, parseList, type RunFlags } from "../options.js";
import { libraryOptions, presentPlan, print, withLibrary } from "../run.js";
import { table } from "../terminal.js";

export function define(command: Command): void {
  command
    .option("--metrics <metrics>", "default: each local metric whose scores are in the input", parseList)
    .option("--json", "print the result as JSON");
  addRunningOptions(addInputOptions(command)).action((input: string[], flags: RunFlags) =>
    withLibrary(async ({ planVerification, verifyMetrics }, control) => {
      const options = libraryOptions(flags, control);
      if (flags.dryRun) return presentPlan(await planVerification(input, options), flags);
      const record = await verifyMetrics(input, options);
      await print(record, flags, render);
      if (!record.checks.every(({ passed }) => passed)) process.exitCode = EXIT.checkFailed;
    }),
  );
}

const fine: NumberFormat = (value) => decimal(value, 5);

const COLUMNS: Column<MetricCheck>[] = [
  textColumn("Metric", (check) => check.metric),
  textColumn("Against", (check) => check.against),
  countColumn("Translations", (check) => check.translations),
  numberColumn("Mean error", (check) => check.meanError, fine),
  numberColumn("Allowed", (check) => check.allowedError, fine),
  numberColumn("Worst error", (check) => check.worstError, fine),
  numberColumn("Same order", (check) => check.order),
  textColumn("Result", ({ passed }) => (passed ? "passed" : "FAILED")),
];

function render({ checks, signature }: VerifyRecord): string {
  return `${table(COLUMNS, checks)}\n\n${signature}`;
}
