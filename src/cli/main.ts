#!/usr/bin/env node
import { Command } from "commander";
import { VERSION } from "../version.js";
import { exitQuietlyOnClosedPipes, reportFailure } from "./exit.js";

interface CommandEntry {
  usage: string;
  summary: string;
  /** The module's `define` adds the command's arguments, options and action. */
  load(): Promise<{ define(command: Command): void }>;
}

// biome-ignore format: one command a line
const COMMANDS: Record<string, CommandEntry> = {
  languages: { usage: "<model>", summary: "rank a model's languages", load: () => import("./commands/languages.js") },
  accuracy: { usage: "<model>", summary: "ask a model multiple-choice questions in each language", load: () => import("./commands/accuracy.js") },
  compare: { usage: "<run>...", summary: "set runs side by side", load: () => import("./commands/compare.js") },
  translate: { usage: "<source>", summary: "collect translations from services, served models and commands", load: () => import("./commands/translate.js") },
  translations: { usage: "<input>...", summary: "say which translation solution is better, where the metrics agree", load: () => import("./commands/translations.js") },
  score: { usage: "<input>...", summary: "add metric scores to translations", load: () => import("./commands/score.js") },
  calibrate: { usage: "<input>...", summary: "derive minimum agreements once and freeze them", load: () => import("./commands/calibrate.js") },
  verify: { usage: "<input>...", summary: "check this installation against published metric scores", load: () => import("./commands/verify.js") },
  report: { usage: "<run>...", summary: "write one HTML page about runs", load: () => import("./commands/report.js") },
  worker: { usage: "--queue <url>", summary: "do the scoring for the runs on a queue", load: () => import("./commands/worker.js") },
  cache: { usage: "[clear]", summary: "list and clear what is stored", load: () => import("./commands/cache.js") },
};

exitQuietlyOnClosedPipes();
const program = new Command("lingrank")
  .description("Which languages does a model know, and which translation solution is best in each language?")
  .version(VERSION)
  .configureHelp({ subcommandTerm: (command) => `${command.name()} ${COMMANDS[command.name()]?.usage ?? "[command]"}` })
  .exitOverride();

try {
  // Only the command that was asked for is loaded, which keeps start-up quick.
  const wanted = process.argv.slice(2).find((word) => Object.hasOwn(COMMANDS, word));
  for (const [name, { summary, load }] of Object.entries(COMMANDS)) {
    const command = program.command(name).summary(summary).description(summary);
    if (name === wanted) (await load()).define(command);
  }
  await program.parseAsync();
} catch (error) {
  reportFailure(error);
}
