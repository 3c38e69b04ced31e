import { existsSync } from "node:fs";
import { readdir, stat, statfs } from "node:fs/promises";
import { dirname, join } from "node:path";
import type Database from "libsql";
import { errorCode, LingrankError } from "../errors.js";
import { formatBytes } from "../present/format.js";

const MAKE_ROOM =
  "Free some space (`lingrank cache` shows what is stored) or move the caches with LINGRANK_CACHE and HF_HOME, " +
  "then run the same command again: finished work is kept.";

/** Turns a failure to write `path` into a message for the user. Other errors pass unchanged. */
export function explainDiskError(error: unknown, path: string): unknown {
  const code = errorCode(error);
  if (/^(ENOSPC|EDQUOT|EFBIG|SQLITE_FULL|SQLITE_IOERR_WRITE)$/.test(code)) {
    return new LingrankError("disk-full", `The disk is full: cannot write ${path}. ${MAKE_ROOM}`, { cause: error });
  }
  if (/^SQLITE_IOERR_(RD)?LOCK$/.test(code)) {
    const message = `The file system of ${path} has no file locks. Move the caches with LINGRANK_CACHE and HF_HOME.`;
    return new LingrankError("bad-option", message, { cause: error });
  }
  if (/^(EACCES|EPERM|EROFS|ENOTDIR|EEXIST|SQLITE_READONLY|SQLITE_CANTOPEN)/.test(code)) {
    const message = `Cannot write ${path} (${code}). Choose a folder you may write to; LINGRANK_CACHE and HF_HOME move the caches.`;
    return new LingrankError("bad-option", message, { cause: error });
  }
  return error;
}

/** Refuses at once, rather than after a long download or conversion, when `bytes` more cannot fit at `path`. */
export async function requireSpace(path: string, bytes: number, purpose: string): Promise<void> {
  let folder = path;
  while (!existsSync(folder)) folder = dirname(folder);
  const { bavail, bsize, blocks } = await statfs(folder);
  // Some network file systems report no size at all.
  if (blocks === 0 || bavail * bsize >= bytes) return;
  const shortage = `${purpose} needs ${formatBytes(bytes)}, and ${folder} has ${formatBytes(bavail * bsize)} free`;
  throw new LingrankError("disk-full", `The disk is too full: ${shortage}. ${MAKE_ROOM}`);
}

/** The size of the file at `path`, or null if there is none. */
export function fileSize(path: string): Promise<number | null> {
  return stat(path).then(
    (stats) => stats.size,
    () => null,
  );
}

/** The paths in `folder`, in order. None if it cannot be read. */
export async function childrenOf(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(() => [])).sort().map((name) => join(folder, name));
}

/** Opens or creates a database that never blocks the thread on a lock: a busy one throws SQLITE_BUSY. */
export async function openDatabase(path: string): Promise<Database.Database> {
  const { default: Sqlite } = await import("libsql");
  try {
    return new Sqlite(path, { timeout: 0 });
  } catch (error) {
    // libsql gives this failure no code.
    throw Object.assign(new Error(`Cannot open ${path}`, { cause: error }), { code: "SQLITE_CANTOPEN" });
  }
}
