import { rmSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { crc32 } from "node:zlib";
import type Database from "libsql";
import { errorCode } from "../errors.js";
import type { Control } from "../options.js";
import { decodeData, encodeData } from "./codec.js";
import { explainDiskError, openDatabase } from "./disk.js";
import { modelFolder } from "./folders.js";

/** Part of the file's name, so that versions of lingrank with different formats can share a cache. */
const CACHE_FORMAT = 1;
/** In tries: about ten seconds. */
const LONG_WAIT = 600;

// A rollback journal, not a write-ahead log: that needs shared memory, which a cluster's home folders lack.
const SCHEMA = `
  PRAGMA synchronous = NORMAL;
  PRAGMA journal_mode = TRUNCATE;
  CREATE TABLE IF NOT EXISTS scores (id INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, value BLOB NOT NULL)`;
const SELECT = `
  SELECT wanted.key, checksum, CAST(scores.value AS BLOB)
  FROM json_each(?) AS wanted JOIN scores ON scores.id = wanted.value`;
const INSERT = "INSERT OR REPLACE INTO scores VALUES (?, ?, ?)";

type CacheEntry = readonly [key: string, value: unknown];

/** Plain data by content hash, filed under a model's name. Any number of processes may share it. */
export class ScoreCache {
  #database: Promise<Database.Database> | undefined;
  #nextWrite: { entries: CacheEntry[]; done: Promise<void> } | undefined;
  /** With `cache: false`, the only keys that are read back. */
  readonly #written: Set<string> | undefined;

  constructor(
    private readonly model: string,
    private readonly options: Control & { cache?: boolean } = {},
  ) {
    if (options.cache === false) this.#written = new Set();
  }

  /** `keys` come from `contentHash`. A missing or damaged entry is undefined. */
  async getMany<Value>(keys: readonly string[]): Promise<(Value | undefined)[]> {
    const values = new Array<Value | undefined>(keys.length).fill(undefined);
    if (this.#written?.size === 0) return values;
    const ids = JSON.stringify(keys.map((key) => (this.#written?.has(key) === false ? null : rowId(key))));
    const rows = await this.#use((database) => database.prepare(SELECT).raw(true).all([ids]));
    for (const [index, checksum, stored] of rows as [number, number, ArrayBuffer][]) {
      const bytes = new Uint8Array(stored);
      if (checksum === checksumOf(keys[index]!, bytes)) values[index] = decodeData(bytes) as Value;
      else this.#warn(`A damaged entry in the score cache of ${this.model} is computed again.`);
    }
    return values;
  }

  /** Stores all of `entries` or none. Calls made at about the same time share one flush to the disk. */
  putMany(entries: Iterable<CacheEntry>): Promise<void> {
    this.#nextWrite ??= { entries: [], done: nextTurn().then(() => this.#write()) };
    for (const entry of entries) this.#nextWrite.entries.push(entry);
    return this.#nextWrite.done;
  }

  async close(): Promise<void> {
    const database = this.#database;
    this.#database = undefined;
    (await database?.catch(() => null))?.close();
  }

  async #write(): Promise<void> {
    const { entries } = this.#nextWrite!;
    this.#nextWrite = undefined;
    await this.#use((database) => {
      database.exec("BEGIN EXCLUSIVE");
      try {
        const insert = database.prepare(INSERT);
        for (const [key, value] of entries) {
          const bytes = encodeData(value);
          insert.run([rowId(key), checksumOf(key, bytes), bytes]);
        }
        database.exec("COMMIT");
      } finally {
        if (database.inTransaction) database.exec("ROLLBACK");
      }
    });
    if (this.#written) for (const [key] of entries) this.#written.add(key);
  }

  /** Waits out other processes, and starts a new file if this one is damaged or has been cleared. */
  async #use<T>(action: (database: Database.Database) => T): Promise<T> {
    for (let repairs = 0, waits = 0; ; ) {
      this.#database ??= this.#open();
      const opened = this.#database;
      try {
        return action(await opened);
      } catch (error) {
        const code = errorCode(error);
        const damaged = /^SQLITE_(CORRUPT|NOTADB)/.test(code);
        const busy = code.startsWith("SQLITE_BUSY");
        const mendable = busy || ((damaged || code === "SQLITE_READONLY_DBMOVED") && repairs++ < 2);
        if (!mendable) throw explainDiskError(error, this.#path());
        if (opened === this.#database) {
          if (damaged) this.#discard();
          await this.close();
        }
        this.options.signal?.throwIfAborted();
        if (!busy) continue;
        if (++waits === LONG_WAIT)
          this.#warn(`Waiting for another process, which holds the score cache of ${this.model}.`);
        await sleep(5 + 20 * Math.random());
      }
    }
  }

  async #open(): Promise<Database.Database> {
    const database = await openDatabase(this.#path());
    try {
      database.exec(SCHEMA);
      return database;
    } catch (error) {
      database.close();
      throw error;
    }
  }

  #discard(): void {
    this.#warn(`The score cache of ${this.model} was damaged and is rebuilt.`);
    for (const suffix of ["", "-journal"]) rmSync(this.#path() + suffix, { force: true });
  }

  #path(): string {
    return join(modelFolder(this.model), `scores-v${CACHE_FORMAT}.db`);
  }

  #warn(message: string): void {
    this.options.onProgress?.({ type: "warning", message });
  }
}

/** 52 bits of the key need no index. Should two keys share them, the checksum of the whole key tells them apart. */
function rowId(key: string): number {
  return Number.parseInt(key.slice(0, 13), 16);
}

function checksumOf(key: string, bytes: Uint8Array): number {
  return crc32(bytes, crc32(key));
}
