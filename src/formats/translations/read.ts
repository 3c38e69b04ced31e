import { existsSync } from "node:fs";
import { join } from "node:path";
import { badInput, IN_MEMORY, inspect } from "../input.js";
import { isLocalised } from "../locale/read.js";
import { TRANSLATED_TABLE } from "../table/column-names.js";
import { TABLE_FILE } from "../table/read.js";
import { TableBuilder } from "./builder.js";
import { markBrokenMessages } from "./icu.js";
import { isPattern } from "./pattern.js";
import { addTable } from "./tables.js";
import { addFiles, addTree } from "./trees.js";
import type { TranslationInputOptions, TranslationSource, TranslationTable } from "./types.js";
import { findWmtFolder } from "./wmt-files.js";
import { addWmtScores } from "./wmt-scores.js";
import { addWmtSystems } from "./wmt-systems.js";

const pathsIn = (input: TranslationSource): string[] => [input].flat().filter((item) => typeof item === "string");

export const inputName = (input: TranslationSource): string => pathsIn(input).join(", ") || IN_MEMORY;

/** Reads a table, a WMT or mt-metrics-eval folder, the files that fit a pattern, or a file for each solution. */
export async function readTranslations(
  input: TranslationSource,
  options: TranslationInputOptions = {},
): Promise<TranslationTable> {
  const builder = new TableBuilder(inputName(input), options);
  const paths = pathsIn(input);
  const [path] = paths;
  if (path === undefined) await addTable(builder, input as readonly object[]);
  else if (paths.length > 1) await addFiles(builder, paths);
  else if (isPattern(path) && !existsSync(path)) await addTree(builder, path);
  else if ((await inspect(path)).isDirectory()) await addFolder(builder, path);
  else if ((await isLocalised(path)) || (options.source !== undefined && !TABLE_FILE.test(path)))
    await addFiles(builder, paths);
  else await addTable(builder, path);
  const table = builder.finish();
  for (const language of table.languages) await markBrokenMessages(language);
  return table;
}

async function addFolder(builder: TableBuilder, folder: string): Promise<void> {
  const table = join(folder, TRANSLATED_TABLE);
  if (existsSync(table)) return addTable(builder, table);
  const outputs = await findWmtFolder(folder, "system-outputs");
  const scores = await findWmtFolder(folder, "automatic_scores");
  if (outputs && scores)
    throw badInput(folder, `there are several test sets here (${outputs}, ${scores}). Give one of them.`);
  if (outputs) return addWmtSystems(builder, outputs);
  if (scores) return addWmtScores(builder, scores);
  throw badInput(
    folder,
    `this is not a WMT or mt-metrics-eval folder. For your own files give a pattern in quotes, such as "${folder.replace(/[\\/]$/, "")}/{solution}/{language}.xlf".`,
  );
}
