import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { renderToString } from "preact-render-to-string";
import { compareRuns } from "../compare/compare-runs.js";
import { LingrankError } from "../errors.js";
import { lastPart } from "../present/format.js";
import { isParallel } from "../present/languages.js";
import { type RunRecord, type SavedRecord, upToDate } from "../record/run.js";
import { groupBy } from "../stats/descriptive.js";
import { VERSION } from "../version.js";
import { accuracyPage } from "./languages/accuracy.js";
import { comparePage } from "./languages/compare.js";
import { languagesPage } from "./languages/page.js";
import { Article, type RunPage } from "./run-page.js";
import { translationsPage } from "./translations/page.js";
import { scorePage } from "./translations/score.js";
import { thresholdsPage } from "./translations/thresholds.js";

/** One self-contained HTML page about the runs. Runs that can be compared are also set side by side. */
export async function renderReport(records: readonly SavedRecord[]): Promise<string> {
  if (records.length === 0) throw new LingrankError("bad-option", "A report needs one run or more.");
  return renderDocument(pagesOf(records.map(scored).map(upToDate)));
}

function scored(record: SavedRecord): RunRecord {
  if (record.kind !== "translate") return record;
  const advice = "Give its folder to `lingrank translations`, whose --out writes a report.";
  throw new LingrankError("bad-input", `A translate run holds no scores to report. ${advice}`);
}

function pagesOf(records: readonly RunRecord[]): RunPage[] {
  return [...comparisonsOf(records), ...records].map((record) => pageOf(record, records));
}

/** Runs on the same corpus or task are set side by side, unless the user brought a comparison. */
function comparisonsOf(records: readonly RunRecord[]): RunRecord[] {
  if (records.some(({ kind }) => kind === "compare")) return [];
  const rankings = records
    .filter((run) => run.kind === "languages" || run.kind === "accuracy")
    .filter(
      (run) => run.kind === "accuracy" || isParallel(run) || run.languages.some(({ bitsPerByte }) => bitsPerByte),
    );
  const groups = groupBy(rankings, (run) =>
    run.kind === "accuracy"
      ? `task ${lastPart(run.task.name)}`
      : `${isParallel(run)} ${run.settings.spellingRemoved} ${lastPart(run.corpus.name)}`,
  );
  return [...groups.values()]
    .filter((runs) => runs.length > 1)
    .map((runs) =>
      compareRuns(runs, {
        by: runs[0]!.kind === "languages" && runs[0]!.settings.by === "parity" ? "alignment" : undefined,
      }),
    );
}

function pageOf(record: RunRecord, all: readonly RunRecord[]): RunPage {
  switch (record.kind) {
    case "languages":
      return languagesPage(
        record,
        all.filter((run) => run.kind === "accuracy").filter(({ model }) => model.revision === record.model.revision),
      );
    case "accuracy":
      return accuracyPage(record);
    case "compare":
      return comparePage(record);
    case "translations":
      return translationsPage(record);
    case "score":
      return scorePage(record);
    case "thresholds":
      return thresholdsPage(record);
  }
}

const STYLES = ["page", "tables", "charts"].map((name) => `../../assets/${name}.css`);
const SCRIPTS = ["tables", "folds", "save-chart"].map((name) => `./browser/${name}.js`);

const readOwn = (paths: string[]) => Promise.all(paths.map((path) => readFile(new URL(path, import.meta.url), "utf8")));

async function renderDocument(pages: readonly RunPage[]): Promise<string> {
  const [styles, scripts] = await Promise.all([readOwn(STYLES), readOwn(SCRIPTS)]);
  const allowed = scripts.map((script) => `'sha256-${hash("sha256", script, "base64")}'`).join(" ");
  const policy = `default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src ${allowed}`;
  const page = renderToString(
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta http-equiv="Content-Security-Policy" content={policy} />
        <title>{`${pages[0]!.title} · lingrank`}</title>
        <link rel="icon" href="data:," />
        <style dangerouslySetInnerHTML={{ __html: styles.join("") }} />
      </head>
      <body>
        {pages.length > 1 && <Contents pages={pages} />}
        <main>
          {pages.map((page, index) => (
            <Article page={page} id={`run-${index + 1}`} />
          ))}
        </main>
        <footer>Made with lingrank {VERSION}. This file is complete in itself, and loads nothing.</footer>
        {scripts.map((script) => (
          <script type="module" dangerouslySetInnerHTML={{ __html: script }} />
        ))}
      </body>
    </html>,
  );
  // Controls in users' text would spoil a saved SVG, and act on a terminal that prints the page.
  return `<!doctype html>\n${page.replace(/[^\P{Cc}\t\n\r]|[\ufffe\uffff]/gu, "\ufffd")}\n`;
}

const Contents = ({ pages }: { pages: readonly RunPage[] }) => (
  <nav class="runs" aria-label="Runs">
    {pages.map(({ title }, index) => (
      <a href={`#run-${index + 1}`} dir="auto">
        {title}
      </a>
    ))}
  </nav>
);
