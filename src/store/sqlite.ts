import type Database from "libsql";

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
