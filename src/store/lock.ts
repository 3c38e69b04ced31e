import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type Database from "libsql";
import { errorCode } from "../errors.js";
import { explainDiskError, openDatabase } from "./disk.js";

const POLL_MS = 100;

interface LockOptions {
  signal?: AbortSignal;
  /** Called several times a second while somebody else holds the lock. */
  onWait?: () => unknown;
}

/**
 * Runs `action` while no other thread or process holds the lock file at `path`.
 * The file is an empty SQLite database, whose lock the system frees the moment its holder is killed.
 */
export async function withLock<T>(path: string, action: () => Promise<T>, options: LockOptions = {}): Promise<T> {
  let database: Database.Database;
  try {
    await mkdir(dirname(path), { recursive: true });
    database = await openDatabase(path);
  } catch (error) {
    throw explainDiskError(error, path);
  }
  try {
    while (!tryLock(database, path)) {
      await options.onWait?.();
      await sleep(POLL_MS);
      options.signal?.throwIfAborted();
    }
    return await action();
  } finally {
    database.close();
  }
}

function tryLock(database: Database.Database, path: string): boolean {
  try {
    database.exec("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE");
    return true;
  } catch (error) {
    if (errorCode(error) === "SQLITE_BUSY") return false;
    throw explainDiskError(error, path);
  }
}
