import { LingrankError } from "../errors.js";
import { quoted } from "../formats/input.js";
import { isServed } from "../net/openai.js";
import { commandTranslator } from "./command.js";
import { deeplTranslator } from "./deepl.js";
import { googleTranslator } from "./google.js";
import { llmTranslator } from "./llm.js";
import type { Translator } from "./translator.js";

export interface NamedTranslator {
  name: string;
  translator: Translator;
}

/** Reads `[name=]deepl`, `[name=]google`, `[name=]openai:<model>` or `name=command:<line>`. */
export function openSolution(entry: string, commandTimeout: number): NamedTranslator {
  const [, given, what = ""] = /^\s*(?:([^=:]*[^=:\s])\s*=\s*)?(.*?)\s*$/s.exec(entry)!;
  const name = given ?? what;
  if (what === "deepl") return { name, translator: deeplTranslator() };
  if (what === "google") return { name, translator: googleTranslator() };
  if (isServed(what)) return { name, translator: llmTranslator(what) };
  const line = /^command:\s*(.+)/s.exec(what)?.[1];
  if (given && line) return { name, translator: commandTranslator(name, line, commandTimeout) };
  // The rest may be a command's line, with a secret in it.
  const start = quoted(entry.replace(/:.*/s, ":…"));
  throw new LingrankError(
    "bad-option",
    `--with takes deepl, google, openai:<model> or <name>=command:<line>, not ${start}.`,
  );
}
