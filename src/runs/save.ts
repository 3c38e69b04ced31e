import { createReadStream, existsSync } from "node:fs";
import { access, constants, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { LingrankError } from "../errors.js";
import { TRANSLATED_TABLE } from "../formats/table/column-names.js";
import { csvPieces } from "../formats/table/csv-writer.js";
import { type SavedKind, type SavedRecord, upToDate } from "../record/run.js";
import { type TranslateRecord, translatedRowSchema } from "../record/translate.js";
import { explainDiskError } from "../store/disk.js";
import { publishFile } from "../store/publish.js";
import { jsonPieces } from "./json.js";
import { RECORD_FILE } from "./load.js";
import { checksum, isUntouched, type Ledger, notOurs, readLedger, writeLedger } from "./ownership.js";
import { REPORT_FILE, requireReportPlace, saveReport } from "./report-file.js";
import { placeReviewSheets } from "./review-files.js";
import { tableNames, tablesOf } from "./tables.js";

const translatedTable = ({ rows }: TranslateRecord) =>
  [TRANSLATED_TABLE, csvPieces(rows, Object.keys(translatedRowSchema.shape))] as const;

/** Fails now where `saveRun` would fail after a long run. It changes nothing. */
export async function checkRunFolder(folder: string, kind: SavedKind): Promise<void> {
  if (folder === "") throw new LingrankError("bad-option", "--out needs the name of a folder.");
  let nearest = resolve(folder);
  while (!existsSync(nearest)) nearest = dirname(nearest);
  // The closing slash makes a plain file fail too.
  await access(`${nearest}/`, constants.W_OK).catch((error) => Promise.reject(explainDiskError(error, folder)));

  const ledger = await readLedger(folder);
  const holdsRun = [RECORD_FILE, TRANSLATED_TABLE].some((name) => existsSync(join(folder, name)));
  if (ledger.kind !== null && ledger.kind !== kind && holdsRun) {
    const loss = `${folder} holds a run of kind ${ledger.kind}, which this one would replace.`;
    throw new LingrankError("bad-option", `${loss} Give --out another folder.`);
  }
  for (const name of [RECORD_FILE, ...(kind === "translate" ? [TRANSLATED_TABLE] : tableNames(kind))]) {
    if (!(await isUntouched(folder, name, ledger))) throw notOurs(join(folder, name));
  }
  if (kind !== "translate") await requireReportPlace(join(folder, REPORT_FILE));
}

/**
 * Keeps a run in a folder: run.json, CSV tables, report.html and any review sheets. It replaces an earlier run of
 * the same kind, and never a file that somebody else wrote or changed.
 */
export async function saveRun(run: SavedRecord, folder: string): Promise<void> {
  const record = upToDate(run);
  await checkRunFolder(folder, record.kind);
  const before = await readLedger(folder);
  const review = record.kind === "translations" ? await placeReviewSheets(record, folder, before) : null;
  const tables = record.kind === "translate" ? [translatedTable(record)] : tablesOf(record);
  const files = [[RECORD_FILE, jsonPieces(record)] as const, ...tables, ...(review?.sheets ?? [])];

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
  if (record.kind !== "translate") await saveReport([record], join(folder, REPORT_FILE));
  for (const name of Object.keys(before.files)) {
    if (!after.files[name] && (await isUntouched(folder, name, before))) await rm(join(folder, name), { force: true });
  }
  await writeLedger(folder, after);
}
