import { type Command, InvalidArgumentError, Option } from "commander";
import { DEVICES, PRECISIONS } from "../record/engine.js";
import type { RunKind } from "../record/run.js";
import type { RunOptions } from "../run-options.js";

export interface OutputFlags {
  json?: boolean;
  out?: string;
}

/** These carry the names of the library's options, so flags can be passed on as they are. */
export interface RunFlags extends OutputFlags, Pick<RunOptions, "device" | "precision" | "cache" | "queue"> {
  dryRun?: boolean;
}

/** Adds `--json` and `--out`. Call it after adding the command's own options. */
export function addOutputOptions(command: Command): Command {
  return command
    .optionsGroup("Output:")
    .option("--json", "print the run record as JSON")
    .option("--out <folder>", "keep the run: run.json, CSV tables and report.html")
    .hook("preAction", checkOutFolder);
}

/** A folder that cannot take the result is refused before the work, not after it. */
async function checkOutFolder(command: Command): Promise<void> {
  const { out } = command.opts<OutputFlags>();
  if (out === undefined) return;
  const { checkRunFolder } = await import("../index.js");
  await checkRunFolder(out, command.name() === "calibrate" ? "thresholds" : (command.name() as RunKind));
}

/** Adds the options of every command that runs a model, the output options among them. */
export function addRunOptions(command: Command): Command {
  return addRunningOptions(addOutputOptions(command));
}

export function addRunningOptions(command: Command): Command {
  return command
    .optionsGroup("Running:")
    .option("--dry-run", "state downloads, memory and time, and stop")
    .option("--no-cache", "compute scores again; downloaded and converted weights are kept")
    .addOption(choice("--device <device>", "where the model runs", ["auto", ...DEVICES]))
    .addOption(choice("--precision <precision>", "auto checks itself against float32", ["auto", ...PRECISIONS]))
    .option("--queue <url>", "let the workers of this Redis queue do the scoring");
}

/** An option whose default is the first of its choices. */
export function choice(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices).default(choices[0]);
}

/** A comma-separated list. Giving the option again adds to it. */
export function parseList(text: string, earlier: string[] = []): string[] {
  const items = text.split(",").flatMap((item) => item.trim() || []);
  if (items.length === 0) throw new InvalidArgumentError("Expected a comma-separated list.");
  return [...earlier, ...items];
}

export function parseCount(text: string): number {
  if (!/^0*[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError("Expected a whole number, 1 or more.");
  return Number(text);
}

export function parseNumber(text: string): number {
  if (text.trim() === "" || !Number.isFinite(Number(text))) throw new InvalidArgumentError("Expected a number.");
  return Number(text);
}
