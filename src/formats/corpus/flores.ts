import { readFile } from "node:fs/promises";
import { posix } from "node:path";
import { gunzipSync } from "node:zlib";
import { badInput, LIMITS, overLimit, requireFile, unreadable } from "../input.js";
import { figureColumn, findColumn, readTable, requireColumn, textColumn } from "../table/read.js";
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
  const texts = textColumn(table, requireColumn(table.sheet, ["text"]));
  const idColumn = findColumn(table.sheet, ["id"]);
  if (idColumn < 0) return { place, lines: texts };
  const ids = figureColumn(table, idColumn);
  const rows = [...texts.keys()].sort((a, b) => ids[a]! - ids[b]!);
  const stray = rows.find((row, index) => ids[row] !== ids[rows[0]!]! + index);
  if (stray === undefined) return { place, lines: rows.map((row) => texts[row]!) };
  throw badInput(
    table.sheet.at(table.lines[stray]!),
    "the ids have a gap or a repeat here, which would misalign the rest.",
  );
}

const TAR_BLOCK = 512;

/** The `devtest` files of `flores200_dataset.tar.gz`. They are read in memory and never written to disk. */
export async function floresArchiveFiles(path: string): Promise<LineFiles> {
  const tar = await unpack(path);
  const files: LineFiles = new Map();
  for (let offset = 0; offset + TAR_BLOCK <= tar.length && tar[offset] !== 0; ) {
    const field = (start: number, end: number) => tar.toString("utf8", offset + start, offset + end).split("\0")[0]!;
    const name = posix.basename(field(0, 100));
    const start = offset + TAR_BLOCK;
    const size = Number.parseInt(field(124, 136), 8);
    if (!(size >= 0 && start + size <= tar.length)) throw badInput(path, "this is not a whole tar archive.");
    const isFile = ["", "0"].includes(field(156, 157));
    const id = /^(\w+)\.devtest$/.exec(name)?.[1];
    if (isFile && id) files.set(id, () => readMember(`${path} (${name})`, tar.subarray(start, start + size)));
    offset = start + Math.ceil(size / TAR_BLOCK) * TAR_BLOCK;
  }
  if (files.size > 0) return new Map([...files].sort(([a], [b]) => (a < b ? -1 : 1)));
  throw badInput(
    path,
    "this archive has no <language>.devtest files, as FLORES-200 has. Unpack it and give the folder.",
  );
}

async function unpack(path: string): Promise<Buffer> {
  await requireFile(path, LIMITS.expandedBytes);
  try {
    return gunzipSync(await readFile(path), { maxOutputLength: LIMITS.expandedBytes });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_BUFFER_TOO_LARGE") throw unreadable(path, error, "archive");
    throw overLimit(path, "what it unpacks to", LIMITS.expandedBytes, "bytes");
  }
}

const readMember = async (place: string, bytes: Buffer): Promise<TextFile> => ({
  place,
  lines: await collectLines(splitLines(place, [new TextDecoder().decode(bytes)])),
});
