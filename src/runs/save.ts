import { createReadStream, existsSync } from "node:fs";
import { access, constants, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { LingrankError } from "../errors.js";
import { type RunKind, type RunRecord, upToDate } from "../record/run.js";
import { explainDiskError } from "../store/disk.js";
import { publishFile } from "../store/publish.js";
import { jsonPieces } from "./json.js";
import { RECORD_FILE } from "./load.js";
import { checksum, isUntouched, type Ledger, notOurs, readLedger, writeLedger } from "./ownership.js";
import { REPORT_FILE, requireReportPlace, saveReport } from "./report-file.js";
import { placeReviewSheets } from "./review-files.js";
import { tableNames, tablesOf } from "./tables.js";

/** Fails now where `saveRun` would fail after a long run. It changes nothing. */
export async function checkRunFolder(folder: string, kind: RunKind): Promise<void> {
  if (folder === "") throw new LingrankError("bad-option", "--out needs the name of a folder.");
  let nearest = resolve(folder);
  while (!existsSync(nearest)) nearest = dirname(nearest);
  // The closing slash makes a plain file fail too.
  await access(`${nearest}/`, constants.W_OK).catch((error) => Promise.reject(explainDiskError(error, folder)));

  const ledger = await readLedger(folder);
  if (ledger.kind !== null && ledger.kind !== kind && existsSync(join(folder, RECORD_FILE))) {
    const loss = `${folder} holds a run of kind ${ledger.kind}, which this one would replace.`;
    throw new LingrankError("bad-option", `${loss} Give --out another folder.`);
  }
  for (const name of [RECORD_FILE, ...tableNames(kind)]) {
    if (!(await isUntouched(folder, name, ledger))) throw notOurs(join(folder, name));
  }
  await requireReportPlace(join(folder, REPORT_FILE));
}

/**
 * Keeps a run in a folder: run.json, CSV tables, report.html and any review sheets. It replaces an earlier run of
 * the same kind, and never a file that somebody else wrote or changed.
 */
export async function saveRun(run: RunRecord, folder: string): Promise<void> {
  const record = upToDate(run);
  await checkRunFolder(folder, record.kind);
  const before = await readLedger(folder);
  const review = record.kind === "translations" ? await placeReviewSheets(record, folder, before) : null;
  const files = [[RECORD_FILE, jsonPieces(record)] as const, ...tablesOf(record), ...(review?.sheets ?? [])];

  const after: Ledger = { kind: record.kind, files: { ...review?.kept } };
  const meanwhile = { ...after, files: { ...before.files } };
  for (const [name, pieces] of files) {
    await publishFile(join(folder, name), async (path) => {
      await writeFile(path, pieces);
      after.files[name] = [await checksum(createReadStream(path))];
      meanwhile.files[name] = [...(before.files[name] ?? []), ...after.files[name]];
      // Wherever a kill falls, the ledger knows each file, old or new, and the same command goes through.
      await writeLedger(folder, meanwhile);
    });
  }
  await saveReport([record], join(folder, REPORT_FILE));
  for (const name of Object.keys(before.files)) {
    if (!after.files[name] && (await isUntouched(folder, name, before))) await rm(join(folder, name), { force: true });
  }
  await writeLedger(folder, after);
}
