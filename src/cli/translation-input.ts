import { type Command, InvalidArgumentError } from "commander";
import type { PairOptions } from "../index.js";
import { parseCount, parseList, type RunFlags } from "./options.js";

/** These carry the names of the library's options, so flags can be passed on as they are. */
export type InputFlags = RunFlags & PairOptions;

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
  return command.option(
    "--pairs <pairs>",
    "quality, similarity (sends the texts to Cohere), open, or two metrics as a+b " +
      "(default: the pairs whose scores are in the input, else quality)",
    parseList,
  );
}

/** Adds the input argument and the options for reading it. Call it after adding the command's own options. */
export function addInputOptions(command: Command, languages = "only these: codes, names or pairs"): Command {
  return command
    .argument(
      "<input>",
      "a table (CSV, TSV, JSON Lines, xlsx), a WMT folder, or a pattern: '{solution}/{language}.xlf'",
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
    .option("--source <path>", "for a tree of text files: the source file, or a pattern");
}
