import type { Command } from "commander";
import { LingrankError } from "../../errors.js";
import type { CacheContents, CachePart, StoredModel } from "../../index.js";
import { type Column, numberColumn, textColumn } from "../../present/columns.js";
import { formatBytes } from "../../present/format.js";
import { print, withLibrary } from "../run.js";
import { table } from "../terminal.js";

type Flags = { json?: boolean; all?: boolean } & Partial<Record<CachePart, boolean>>;

const PARTS: Record<CachePart, string> = { scores: "Scores", weights: "Converted weights", downloads: "Downloads" };
const PART_NAMES = Object.keys(PARTS) as CachePart[];

const COLUMNS: Column<StoredModel>[] = [
  textColumn("Model", (row) => row.model),
  ...PART_NAMES.map((part) => numberColumn(PARTS[part], (row: StoredModel) => row[part], formatBytes)),
];

export function define(command: Command): void {
  // The program lists its own commands in a way that does not suit these.
  command.configureHelp({}).option("--json", "print JSON");
  command
    .command("list", { isDefault: true })
    .description("show sizes by model (the default)")
    .action(() => list(command.opts()));
  command
    .command("clear")
    .description("remove a model's scores and converted weights, or only the parts named")
    .argument("[models...]", "names or folders, as the list shows them")
    .option("--all", "every model in the list")
    .option("--scores", "its scores")
    .option("--weights", "its converted weights and self-check results")
    .option("--downloads", "its files in the Hugging Face cache, which other programs share")
    .action((models: string[], flags: Flags) => clear(models, { ...command.opts(), ...flags }));
}

async function list({ json }: Flags): Promise<void> {
  const contents = await withLibrary((library) => library.listCache());
  await print({ ...contents, warnings: [] }, { json }, ({ folder, downloadsFolder, models }) => {
    if (models.length === 0) return `Nothing is stored in ${folder}.`;
    const places = `Scores and converted weights are in ${folder}, downloads in ${downloadsFolder}.`;
    return `${table(COLUMNS, models)}\n\n${formatBytes(totalBytes(contents))} in all. ${places}\nTo free space: lingrank cache clear <model>`;
  });
}

async function clear(models: string[], flags: Flags): Promise<void> {
  if (Boolean(flags.all) === models.length > 0) {
    throw new LingrankError("bad-option", "Either name the models to clear, or give --all.");
  }
  const named = PART_NAMES.filter((part) => flags[part]);
  const parts = named.length > 0 ? named : undefined;
  const removed = await withLibrary((library) => library.clearCache(flags.all ? "all" : models, { parts }));
  await print({ ...removed, warnings: [] }, { json: flags.json }, () => `Removed ${formatBytes(totalBytes(removed))}.`);
}

function totalBytes({ models }: CacheContents): number {
  return models.reduce((sum, { scores, weights, downloads }) => sum + scores + weights + downloads, 0);
}
