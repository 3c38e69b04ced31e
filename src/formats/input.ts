import type { Stats } from "node:fs";
import { stat } from "node:fs/promises";
import { extname, resolve, sep } from "node:path";
import { LingrankError } from "../errors.js";
import { listed } from "../present/format.js";

/** Far above real use. Input beyond them is refused as soon as that shows. */
export const LIMITS = {
  /** Characters in a line, a table cell or a translation unit. */
  lineLength: 10_000_000,
  /** Levels of XML elements. */
  nesting: 100,
  /** Bytes of a file that is read whole, and of what an archive or workbook unpacks to. */
  expandedBytes: 500_000_000,
  /** Bytes of a locale file, whose parsers need many times that in memory. */
  localeBytes: 50_000_000,
  /** Values in a JSON or YAML locale file, and copies that YAML's aliases make. */
  messages: 1_000_000,
  aliases: 1_000,
  columns: 20_000,
  /** Cells in a workbook, and places in the segments-by-solutions grids of all languages together. */
  cells: 50_000_000,
};

/** Stands for a file's name where the library was given the texts themselves. */
export const IN_MEMORY = "(texts in memory)";

/** `place` is a file, with a line or sheet where one is known. */
export const badInput = (place: string, problem: string, cause?: unknown) =>
  new LingrankError("bad-input", `${place}: ${problem}`, { cause });

export const overLimit = (place: string, what: string, limit: number, unit: string) =>
  badInput(place, `${what} is over the limit of ${limit.toLocaleString("en")} ${unit}.`);

/** A user's value for a message: in quotes, short, and with control characters spelled out. */
export const quoted = (value: string | number): string => {
  const text = String(value);
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
};

export const quotedList = (values: readonly string[]): string => listed(values.map(quoted), 20);

/** Puts a library's or the system's failure to read `path` in the user's terms. */
export function unreadable(path: string, error: unknown, kind = "file"): LingrankError {
  if (error instanceof LingrankError) return error;
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === "ENOENT" || code === "ENOTDIR")
    return new LingrankError("not-found", `There is no file or folder ${path}.`);
  return badInput(path, `cannot read this ${kind} (${message}).`, error);
}

export const inspect = (path: string): Promise<Stats> =>
  stat(path).catch((error) => Promise.reject(unreadable(path, error)));

/** Readers look at a file more than once, which a pipe does not allow. */
export async function requireFile(path: string, maxBytes = Infinity): Promise<void> {
  const stats = await inspect(path);
  if (!stats.isFile()) throw badInput(path, `expected a file, not a ${stats.isDirectory() ? "folder" : "pipe"}.`);
  if (stats.size > maxBytes) throw overLimit(path, "the file", maxBytes, "bytes");
}

/** What tells files apart: their names, else their folders' names, else as much of their paths as it takes. */
export function shortNames(paths: readonly string[]): string[] {
  const whole = paths.map((path) => resolve(path).split(sep));
  const bare = whole.map((parts) =>
    parts.with(-1, parts.at(-1)!.slice(0, -extname(parts.at(-1)!).length || undefined)),
  );
  const differing = (lists: string[][]) =>
    lists.map((parts) => parts.filter((part, at) => lists.some((other) => other[at] !== part)).join("/"));
  const choices = [bare.map((parts) => parts.at(-1)!), differing(bare), differing(whole)];
  return choices.find((names) => new Set(names).size === paths.length && !names.includes("")) ?? [...paths];
}
