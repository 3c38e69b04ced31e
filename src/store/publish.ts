import { randomBytes } from "node:crypto";
import { mkdir, open, readdir, rename, rm } from "node:fs/promises";
import { hostname } from "node:os";
import { basename, dirname, join } from "node:path";
import { errorCode } from "../errors.js";
import { explainDiskError } from "./disk.js";

/** Has `write` fill a temporary file, and only then gives it the name `path`, so that nobody reads half a file. */
export async function publishFile(path: string, write: (temporaryPath: string) => Promise<void>): Promise<void> {
  const prefix = `${path}.${hostname().slice(0, 40)}.`;
  const temporaryPath = `${prefix}${process.pid}.${randomBytes(4).toString("hex")}.tmp`;
  try {
    await mkdir(dirname(path), { recursive: true });
    await removeAbandoned(prefix);
    await write(temporaryPath);
    await flushAndRename(temporaryPath, path);
  } catch (error) {
    await rm(temporaryPath, { force: true }).catch(() => {});
    throw explainDiskError(error, path);
  }
}

/** Without the flush, a power cut could leave the new name on a file with no contents. */
export async function flushAndRename(from: string, to: string): Promise<void> {
  const file = await open(from, "r+");
  await file.sync().finally(() => file.close());
  await rename(from, to);
}

/** A killed process leaves its temporary file behind, and that may be gigabytes of weights. */
async function removeAbandoned(prefix: string): Promise<void> {
  const start = basename(prefix);
  for (const name of await readdir(dirname(prefix))) {
    const writer = name.startsWith(start) && /^(\d+)\.[0-9a-f]{8}\.tmp$/.exec(name.slice(start.length));
    if (writer && hasEnded(Number(writer[1]))) await rm(join(dirname(prefix), name), { force: true });
  }
}

function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "ESRCH";
  }
}
