import { createReadStream, existsSync } from "node:fs";
import { access, constants, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { LingrankError } from "../errors.js";
import { csvPieces } from "../formats/table/csv-writer.js";
import { REVIEW_RATING } from "../formats/translations/ratings.js";
import type { RunKind, RunRecord } from "../record/run.js";
import type { TranslationsRecord } from "../record/translations.js";
import { explainDiskError } from "../store/disk.js";
import { publishFile } from "../store/publish.js";
import { jsonPieces } from "./json.js";
import { RECORD_FILE } from "./load.js";
import { checksum, isUntouched, type Ledger, notOurs, readLedger, writeLedger } from "./ownership.js";
import { REPORT_FILE, requireReportPlace, saveReport } from "./report-file.js";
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
export async function saveRun(record: RunRecord, folder: string): Promise<void> {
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

const SHEET_COLUMNS = ["language", "segment", "solution", "source", "translation", REVIEW_RATING];

/** Labels are the user's text. The prefix keeps clear of names such as `con`, which Windows reserves. */
const stemOf = (id: string) => `review/sheet-${id.replace(/[^\w-]+/g, "_").slice(0, 60)}`;

/**
 * Chooses a file for each review sheet. One that people have filled in stays as it is: `kept` where it began as
 * this very sheet, and otherwise the new sheet takes the next free name.
 */
async function placeReviewSheets({ languages }: TranslationsRecord, folder: string, ledger: Ledger) {
  const sheets = new Map<string, string[]>();
  const kept: Ledger["files"] = {};
  const taken = new Set<string>();
  for (const { id, review } of languages) {
    if (review === null) continue;
    const contents = [...csvPieces(review.rows, SHEET_COLUMNS)];
    const blank = await checksum(contents);
    for (let number = 1; ; number++) {
      const name = `${stemOf(id)}${number > 1 ? `.${number}` : ""}.csv`;
      // Some file systems ignore letter case.
      if (taken.has(name.toLowerCase())) continue;
      if (await isUntouched(folder, name, ledger)) sheets.set(name, contents);
      else if (ledger.files[name]?.includes(blank)) kept[name] = [blank];
      else continue;
      taken.add(name.toLowerCase());
      break;
    }
  }
  return { sheets, kept };
}
