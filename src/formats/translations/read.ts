import { existsSync } from "node:fs";
import { BILINGUAL_FILE } from "../bilingual/read.js";
import { badInput, inspect } from "../input.js";
import { TableBuilder } from "./builder.js";
import { isPattern } from "./pattern.js";
import { addTable } from "./tables.js";
import { addBilingual, addTree } from "./trees.js";
import type { TranslationInputOptions, TranslationTable } from "./types.js";
import { findWmtFolder } from "./wmt-files.js";
import { addWmtScores } from "./wmt-scores.js";
import { addWmtSystems } from "./wmt-systems.js";

/** Reads a table, a WMT or mt-metrics-eval folder, an XLIFF or TMX file, or the files that fit a pattern. */
export async function readTranslations(
  input: string,
  options: TranslationInputOptions = {},
): Promise<TranslationTable> {
  const builder = new TableBuilder(input, options);
  if (isPattern(input) && !existsSync(input)) await addTree(builder, input);
  else if ((await inspect(input)).isDirectory()) await addFolder(builder, input);
  else if (BILINGUAL_FILE.test(input)) await addBilingual(builder, { path: input });
  else await addTable(builder, input);
  return builder.finish();
}

async function addFolder(builder: TableBuilder, folder: string): Promise<void> {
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
