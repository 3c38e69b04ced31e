import type { Command } from "commander";
import { LingrankError } from "../../errors.js";
import type { TranslateOptions } from "../../index.js";
import { type Column, countColumn, numberColumn, textColumn } from "../../present/columns.js";
import { counted, hundredths, joined } from "../../present/format.js";
import type { TranslateRecord, TranslatorResult } from "../../record/translate.js";
import { parseAssignments, parseCount, parseList, type RunFlags } from "../options.js";
import { libraryOptions, present, presentPlan, withLibrary } from "../run.js";
import { plain, table } from "../terminal.js";

export function define(command: Command): void {
  command
    .argument("<source>", "a locale file, XLIFF, TMX, a table, or text with a segment on each line")
    .requiredOption("--into <languages>", "such as de,pt-BR,Thai", parseList)
    .requiredOption(
      "--with <solutions>",
      "who gets the texts: deepl, google, openai:<model>, and last <name>=command:<line>; may be given again",
      parseSolutions,
    )
    .option("--from <language>", "the source's language (default: what the file states)")
    .option("--limit <segments>", "a fixed random sample of the segments", parseCount)
    .option("--columns <role=title>", "what a table calls a column: source=English", parseAssignments)
    .option("--command-timeout <seconds>", "how long a command may write nothing (default: 900)", parseCount)
    .option("--dry-run", "state what would be sent, and stop")
    .option("--no-cache", "send everything again")
    .option("--json", "print the run record as JSON")
    .option("--out <folder>", "write translations.csv and run.json, for `lingrank translations`");
  command.action((path: string, flags: RunFlags & TranslateOptions) =>
    withLibrary(async ({ checkRunFolder, planTranslate, translate }, control) => {
      const options = libraryOptions(flags, control);
      if (flags.out !== undefined) await checkRunFolder(flags.out, "translate");
      if (flags.dryRun) return presentPlan(await planTranslate(path, options), flags);
      if (flags.out === undefined && !flags.json)
        throw new LingrankError("bad-option", "Give --out a folder for the translations, or ask for --json.");
      const record = await translate(path, options);
      // A run that got nothing must not replace one that did.
      await present(record, record.rows.length > 0 ? flags : { json: flags.json }, render);
      const failed = record.solutions.filter(({ failure, translated }) => failure !== null || translated === 0);
      if (failed.length === 0) return;
      const names = joined(failed.map(({ solution }) => solution));
      throw new LingrankError("service", `${names} did not finish. A new run sends only what is missing.`);
    }),
  );
}

/** A command's line runs to the end of the argument, commas included. */
function parseSolutions(text: string, earlier: string[] = []): string[] {
  const command = /(?:^|,)((?:[^,=:]*=)?\s*command:(.*))/s.exec(text);
  if (!command) return parseList(text, earlier);
  const unquoted = command[2]!.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs, "_");
  if (/,\s*([\w.-]+=)?((deepl|google)\s*(,|$)|openai:|command:)/.test(unquoted)) {
    // Commander's own error would repeat the line, and any secret in it.
    throw new LingrankError(
      "bad-option",
      "--with names a solution after a command's line. Give it a --with of its own or, if the comma is the command's, put that word in quotes.",
    );
  }
  return [...(command.index > 0 ? parseList(text.slice(0, command.index), earlier) : earlier), command[1]!];
}

const COLUMNS: Column<TranslatorResult>[] = [
  textColumn("Solution", (row) => row.solution),
  countColumn("Translated", (row) => row.translated),
  countColumn("Cached", (row) => row.cached),
  countColumn("Refused", (row) => row.refusals.flatMap(({ segments }) => segments).length),
  countColumn("Lost markup", (row) => row.lostPlaceholders),
  countColumn("Characters", (row) => row.characters),
  countColumn("Tokens in", (row) => row.inputTokens),
  countColumn("Tokens out", (row) => row.outputTokens),
  numberColumn("Seconds a call", (row) => row.latencySeconds, hundredths),
];

function render({ source, languages, solutions, signature }: TranslateRecord): string {
  const heading = `${counted(source.segments, "segment")} of ${source.name} into ${joined(languages.map(({ name }) => name))}`;
  return [plain(heading), table(COLUMNS, solutions), plain(signature)].join("\n\n");
}
