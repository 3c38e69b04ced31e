import type { Command } from "commander";
import type { MetricCheck, VerifyRecord } from "../../record/verify.js";
import { EXIT } from "../exit.js";
import { addInputOptions, addRunningOptions, type InputFlags, parseList } from "../options.js";
import { presentPlan, print, withLibrary } from "../run.js";
import { type Column, numberColumn, table } from "../table.js";
import { formatNumber } from "../text.js";

export function define(command: Command): void {
  command
    .option("--metrics <metrics>", "default: each local metric whose scores are in the input", parseList)
    .option("--json", "print the result as JSON");
  addRunningOptions(addInputOptions(command)).action((input: string, flags: InputFlags & { metrics?: string[] }) =>
    withLibrary(async ({ planVerification, verifyMetrics }, control) => {
      const options = { ...flags, ...control };
      if (flags.dryRun) return presentPlan(await planVerification(input, options), flags);
      const record = await verifyMetrics(input, options);
      await print(record, flags, render);
      if (!record.checks.every(({ passed }) => passed)) process.exitCode = EXIT.checkFailed;
    }),
  );
}

const COLUMNS: Column<MetricCheck>[] = [
  { title: "Metric", cell: ({ metric }) => metric },
  { title: "Against", cell: ({ against }) => against },
  numberColumn("Translations", ({ translations }) => String(translations)),
  numberColumn("Mean error", ({ meanError }) => formatNumber(meanError, 5)),
  numberColumn("Allowed", ({ allowedError }) => formatNumber(allowedError, 5)),
  numberColumn("Worst error", ({ worstError }) => formatNumber(worstError, 5)),
  numberColumn("Same order", ({ order }) => formatNumber(order)),
  { title: "Result", cell: ({ passed }) => (passed ? "passed" : "FAILED") },
];

function render({ checks, signature }: VerifyRecord): string {
  return `${table(COLUMNS, checks)}\n\n${signature}`;
}
