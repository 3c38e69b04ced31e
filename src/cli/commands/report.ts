import { join } from "node:path";
import type { Command } from "commander";
import { display } from "../progress.js";
import { withLibrary } from "../run.js";

export function define(command: Command): void {
  command
    .argument("<run...>", "folders written by --out, or their JSON")
    .option(
      "--out <path>",
      "an .html file, or a folder for report.html (default: standard output if redirected, else .)",
    )
    .action((paths: string[], { out = process.stdout.isTTY ? "." : undefined }: { out?: string }) =>
      withLibrary(async ({ loadRun, renderReport, saveReport }) => {
        const records = await Promise.all(paths.map((path) => loadRun(path)));
        if (out === undefined) return void process.stdout.write(await renderReport(records));
        const file = /\.html?$/i.test(out) ? out : join(out, "report.html");
        await saveReport(records, file);
        display.show({ type: "notice", message: `Wrote ${file}` });
      }),
    );
}
