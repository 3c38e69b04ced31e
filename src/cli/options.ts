import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { LingrankError } from "../errors.js";
import type { RunOptions } from "../options.js";
import { DEVICES, PRECISIONS } from "../record/engine.js";
import type { RunKind } from "../record/run.js";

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
  const kind = command.name() === "calibrate" ? "thresholds" : (command.name() as RunKind);
  await checkRunFolder(out, kind);
  const written = (await import("../runs/tables.js")).tableNames(kind).map((name) => join(out, name));
  const places = new Set(written.filter(existsSync).map((path) => realpathSync(path)));
  const input = command.args.find((path) => existsSync(path) && places.has(realpathSync(path)));
  if (input) throw new LingrankError("bad-option", `--out would replace the input ${input}. Give it another folder.`);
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

/** `name=value`. Giving the option again adds to it. Values may hold commas, as column titles do. */
function parseAssignment(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^\s*([^=]*[^=\s])\s*=\s*(.*\S)\s*$/.exec(text) ?? [];
  if (name === undefined || value === undefined) throw new InvalidArgumentError("Expected name=value.");
  return { ...earlier, [name]: value };
}

/** `a=1,b=2`. A comma starts a new assignment only where another `=` follows it. */
export function parseAssignments(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  return text.split(/,(?=[^,=]+=)/).reduce((all, part) => parseAssignment(part, all), earlier);
}

export function addPairsOption(command: Command): Command {
  return command
    .option(
      "--pairs <pairs>",
      "quality, reference, metricx+judge, similarity (sends the texts to Cohere), open, or two metrics as a+b " +
        "(default: the pairs whose scores are in the input, else quality)",
      parseList,
    )
    .option("--kinds <id=kind>", "say whether a column of imported scores is quality or embedding", parseAssignments);
}

export const delimiterFlag = (): Option =>
  new Option("--delimiter <sign>", "what parts a CSV file's cells, where its lines leave that open: ; or tab");

/** Adds the input argument and the options for reading it. Call it after adding the command's own options. */
export function addInputOptions(command: Command, languages = "only these: codes, names or pairs"): Command {
  return command
    .argument(
      "<input...>",
      "a table (CSV, TSV, JSON Lines, xlsx), a WMT folder, a pattern ('{solution}/{language}.xlf'), or a file for each solution",
    )
    .option(
      "--models <id=model>",
      "use another model for a metric, or name a sentence-transformers model",
      parseAssignments,
    )
    .optionsGroup("Input:")
    .option("--languages <languages>", languages, parseList)
    .option("--limit <segments>", "a fixed random sample of each language's segments", parseCount)
    .option("--solutions <names>", "only these solutions", parseList)
    .option("--exclude <names>", "leave these solutions out", parseList)
    .option("--references", "treat the input's human references as solutions")
    .option("--shared-segments", "only the segments that every solution has")
    .option("--columns <role=title>", "what the input calls a column or metric: solution=Engine", parseAssignments)
    .option("--language <language>", "the language of an input that names none")
    .option("--source <path>", "for text and locale files: the source file, or a pattern")
    .addOption(delimiterFlag());
}
