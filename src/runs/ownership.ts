import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { lstat, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { errorCode, LingrankError } from "../errors.js";
import { explainDiskError } from "../store/disk.js";
import { publishFile } from "../store/publish.js";

const LEDGER_FILE = ".lingrank.json";

/** What lingrank wrote in a folder: for each file, the checksums that it may have. Any other contents are the user's. */
const ledgerSchema = z.object({
  kind: z.string().nullable(),
  files: z.record(z.string().regex(/^(review\/)?\w[\w.-]*$/), z.array(z.string())),
});
export type Ledger = z.infer<typeof ledgerSchema>;

export async function readLedger(folder: string): Promise<Ledger> {
  const path = join(folder, LEDGER_FILE);
  try {
    return ledgerSchema.parse(JSON.parse(await readFile(path, "utf8")));
  } catch (error) {
    if (errorCode(error) === "ENOENT") return { kind: null, files: {} };
    throw error instanceof Error && "syscall" in error ? explainDiskError(error, path) : notOurs(path);
  }
}

export function writeLedger(folder: string, ledger: Ledger): Promise<void> {
  return publishFile(join(folder, LEDGER_FILE), (path) => writeFile(path, JSON.stringify(ledger)));
}

export async function checksum(pieces: Iterable<string | Uint8Array> | AsyncIterable<Buffer>): Promise<string> {
  const hash = createHash("sha256");
  for await (const piece of pieces) hash.update(piece);
  return hash.digest("hex");
}

/** True where nothing is at `path`, or a plain file that `isOwn` recognises. */
export async function isReplaceable(path: string, isOwn: () => Promise<boolean>): Promise<boolean> {
  try {
    return (await lstat(path)).isFile() && (await isOwn());
  } catch (error) {
    if (errorCode(error) === "ENOENT") return true;
    throw explainDiskError(error, path);
  }
}

export function isUntouched(folder: string, name: string, { files }: Ledger): Promise<boolean> {
  const path = join(folder, name);
  return isReplaceable(path, async () => files[name]?.includes(await checksum(createReadStream(path))) ?? false);
}

export const notOurs = (path: string) =>
  new LingrankError(
    "bad-option",
    `${path} is in the way: lingrank did not write it, or it has been changed since. Move it, or give --out another place.`,
  );
