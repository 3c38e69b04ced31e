import { readFile } from "node:fs/promises";
import { posix } from "node:path";
import { gunzipSync } from "node:zlib";
import { errorCode } from "../../errors.js";
import { badInput, LIMITS, overLimit, requireFile, unreadable } from "../input.js";
import { columnFigures, columnTexts, findColumn, readTable, requireColumn } from "../table/read.js";
import { decodeText } from "../text/decode.js";
import { collectLines, splitLines, type TextFile } from "../text/lines.js";
import type { Tree } from "./tree.js";

type LineFiles = Map<string, () => Promise<TextFile>>;

const PLUS_FILE = /\/devtest\/([a-z]{3}_[A-Z][a-z]{3}\w*)\.(jsonl|parquet)$/;

/** FLORES+ keeps a table per language in `devtest/`. Empty for any other tree. */
export function floresPlusFiles(tree: Tree): LineFiles {
  const files: LineFiles = new Map();
  for (const path of tree.paths.toSorted()) {
    const id = PLUS_FILE.exec(path)?.[1];
    if (id && !files.has(id)) files.set(id, async () => readPlusFile(await tree.fetch(path), `${tree.name} (${id})`));
  }
  return files;
}

/** Sentences go by their `id`, so that a file's order cannot misalign them. */
async function readPlusFile(path: string, place: string): Promise<TextFile> {
  const table = await readTable(path);
  const texts = columnTexts(table, requireColumn(table.sheet, ["text"]));
  const idColumn = findColumn(table.sheet, ["id"]);
  if (idColumn < 0) return { place, lines: texts };
  const ids = columnFigures(table, idColumn);
  const rows = [...texts.keys()].sort((a, b) => ids[a]! - ids[b]!);
  const stray = rows.find((row, index) => ids[row] !== ids[rows[0]!]! + index);
  if (stray === undefined) return { place, lines: rows.map((row) => texts[row]!) };
  throw badInput(
    table.sheet.at(table.lines[stray]!),
    "the ids have a gap or a repeat here, which would misalign the rest.",
  );
}

/** The `devtest` files of `flores200_dataset.tar.gz`. They are read in memory and never written to disk. */
export async function floresArchiveFiles(path: string): Promise<LineFiles> {
  const files: LineFiles = new Map();
  for (const { header, data } of await unpack(path)) {
    const name = posix.basename(header.name);
    const [id, place] = [/^(\w+)\.devtest$/.exec(name)?.[1], `${path} (${name})`];
    if (header.type !== "file" || !id) continue;
    files.set(id, async () => ({ place, lines: await collectLines(splitLines(place, decodeText(place, [data!]))) }));
  }
  if (files.size > 0) return new Map([...files].sort(([a], [b]) => (a < b ? -1 : 1)));
  throw badInput(
    path,
    "this archive has no <language>.devtest files, as FLORES-200 has. Unpack it and give the folder.",
  );
}

async function unpack(path: string) {
  await requireFile(path, LIMITS.expandedBytes);
  try {
    const { unpackTar } = await import("modern-tar");
    return await unpackTar(gunzipSync(await readFile(path), { maxOutputLength: LIMITS.expandedBytes }), {
      strict: true,
    });
  } catch (error) {
    if (errorCode(error) !== "ERR_BUFFER_TOO_LARGE") throw unreadable(path, error, "archive");
    throw overLimit(path, "what it unpacks to", LIMITS.expandedBytes, "bytes");
  }
}
