import { readFile, writeFile } from "node:fs/promises";
import type { SavedRecord } from "../record/run.js";
import { renderReport } from "../report/render.js";
import { publishFile } from "../store/publish.js";
import { checksum, isReplaceable, notOurs } from "./ownership.js";

export const REPORT_FILE = "report.html";

/** A report may be saved anywhere, so it carries its own proof that nobody has changed it. */
const seal = async (page: string) => `${page}<!-- lingrank ${await checksum([page])} -->\n`;

export async function requireReportPlace(path: string): Promise<void> {
  const isSealed = async () => {
    const text = await readFile(path, "utf8");
    return text === (await seal(text.slice(0, text.lastIndexOf("<!--"))));
  };
  if (!(await isReplaceable(path, isSealed))) throw notOurs(path);
}

/** Writes one page about all the runs. It replaces an earlier report at `path`, and no other file. */
export async function saveReport(records: readonly SavedRecord[], path: string): Promise<void> {
  await requireReportPlace(path);
  const page = await seal(await renderReport(records));
  await publishFile(path, (temporary) => writeFile(temporary, page));
}
