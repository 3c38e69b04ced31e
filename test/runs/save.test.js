import assert from "node:assert/strict";
import { appendFileSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { parse } from "csv-parse/sync";
import { loadRun, rankTranslations, saveReport, saveRun } from "../../dist/index.js";
import { jsonPieces } from "../../dist/runs/json.js";
import { tablesOf } from "../../dist/runs/tables.js";
import { sum } from "../../dist/stats/descriptive.js";
import { startNode, startScript } from "../support/child.js";
import { CLI } from "../support/paths.js";
import { KINDS, stored, storedPath, storedWith } from "../support/records.js";
import { scratch } from "../support/scratch.js";
import { madeUpRows, tableFile } from "../support/translation-tables.js";

const read = (...parts) => readFileSync(join(...parts), "utf8");
const rowsOf = (...parts) => parse(read(...parts), { bom: true, columns: true });
const contents = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true }).flatMap((name) =>
      statSync(join(folder, name)).isFile() ? [[name, read(folder, name)]] : [],
    ),
  );

async function saved(record, folder = join(scratch(), "new", "run")) {
  await saveRun(record, folder);
  return folder;
}

test("every kind of run is saved with tables and a report, and loads again", async () => {
  for (const kind of KINDS) {
    const record = await loadRun(storedPath(kind));
    const folder = await saved(record);
    assert.deepEqual(await loadRun(folder), record);
    assert.match(readdirSync(folder).join(" "), /\.csv/);
    assert.match(read(folder, "report.html"), /^<!doctype html>/);
  }
});

test("tables hold the record's numbers, and nothing for what was not measured", async () => {
  const record = stored("languages");
  record.languages[1].alignment = null;
  const [first, second] = rowsOf(await saved(record), "languages.csv");
  const { id, alignment } = record.languages[0];
  assert.deepEqual(
    [first.language, Number(first.alignment), Number(first.alignmentLow)],
    [id, alignment.value, alignment.low],
  );
  assert.deepEqual([second.alignment, second.alignmentHigh], ["", ""]);
});

test("a long table has one header and all its rows", async () => {
  const record = stored("score");
  record.rows = Array.from({ length: 10_001 }, (_, segment) => ({ ...record.rows[0], segment: `s${segment}` }));
  assert.deepEqual(
    rowsOf(await saved(record), "scores.csv").map(({ segment }) => segment),
    record.rows.map(({ segment }) => segment),
  );
});

test("no table holds a formula", async () => {
  for (const kind of KINDS) {
    const tables = Object.entries(contents(await saved(storedWith(kind, "=1+")))).filter(([name]) =>
      name.endsWith(".csv"),
    );
    const cells = tables.flatMap(([, text]) => parse(text, { bom: true }).flat());
    assert.ok(
      cells.some((cell) => cell.startsWith("'=1+")),
      kind,
    );
    assert.deepEqual(
      cells.filter((cell) => cell.startsWith("=")),
      [],
    );
  }
});

test("a new run replaces the files of the last one, and leaves the user's alone", async () => {
  const folder = await saved(stored("translations"), scratch({ "notes.txt": "mine", "review/mine.csv": "mine" }));
  const later = stored("translations");
  later.languages.pop();
  await saveRun(later, folder);
  assert.deepEqual(contents(folder), {
    ...contents(await saved(later)),
    "notes.txt": "mine",
    [join("review", "mine.csv")]: "mine",
  });
});

test("a file that is the user's, or that they changed, stops the save before anything is written", async () => {
  for (const name of ["run.json", "report.html", "languages.csv", ".lingrank.json"]) {
    const changed = await saved(stored("languages"));
    appendFileSync(join(changed, name), "my note");
    for (const folder of [changed, scratch({ [name]: "mine" })]) {
      const before = contents(folder);
      await assert.rejects(saveRun(stored("languages"), folder), {
        code: "bad-option",
        message: new RegExp(`${name} is in the way`),
      });
      assert.deepEqual(contents(folder), before);
    }
  }
});

test("a run does not replace one of another kind", async () => {
  await assert.rejects(
    saveRun(stored("translations"), await saved(stored("thresholds"))),
    /holds a run of kind thresholds/,
  );
});

test("a filled review sheet ranks its language, and survives every later save", async () => {
  const table = tableFile(madeUpRows({ noise: 9, segments: 30 }));
  const folder = await saved(await rankTranslations(table));
  const sheet = join(folder, "review", "sheet-de.csv");
  const filled = read(sheet).replace(/ ([a-e]),$/gm, (_, solution) => ` ${solution},${"abcde".indexOf(solution)}`);
  writeFileSync(sheet, filled);

  await saveRun(await rankTranslations(table), folder);
  assert.deepEqual(readdirSync(join(folder, "review")), ["sheet-de.csv", "sheet-de.xlsx"]);
  await saveRun(await rankTranslations(table, { limit: 22 }), folder);
  assert.deepEqual(readdirSync(join(folder, "review")), ["sheet-de.2.csv", "sheet-de.2.xlsx", "sheet-de.csv"]);
  const rated = await rankTranslations(table, { human: [sheet] });
  assert.equal(rated.languages[0].ranking[0].solution, "e");
  await saveRun(rated, folder);
  assert.deepEqual(contents(join(folder, "review")), { "sheet-de.csv": filled });
});

test("each language gets a review sheet of its own, inside the folder", async () => {
  const record = stored("translations");
  const ids = ["de", "DE", "../de", "日本語", "中文", "x".repeat(300)];
  record.languages = ids.map((id) => ({ ...record.languages.at(-1), id }));
  const names = readdirSync(join(await saved(record), "review"));
  assert.equal(new Set(names.map((name) => name.toLowerCase())).size, 2 * ids.length);
});

test("after a kill at any step of saving, the same save goes through", async () => {
  const later = { ...stored("languages"), signature: "later" };
  later.languages.pop();
  const expected = contents(await saved(later));
  const path = join(await saved(later), "run.json");
  const steps = Array.from({ length: 2 * Object.keys(expected).length - 2 }, async (_, step) => {
    const folder = await saved(stored("languages"));
    const { signal } = await startScript(`
      const { default: files } = await import("node:fs/promises");
      const { rename } = files;
      let renames = 0;
      files.rename = (from, to) => (renames++ === ${step} ? process.kill(process.pid, "SIGKILL") : rename(from, to));
      (await import("node:module")).syncBuiltinESMExports();
      const { saveRun } = await dist("runs/save.js");
      await saveRun(JSON.parse(await files.readFile(${JSON.stringify(path)})), ${JSON.stringify(folder)});`).ended;
    assert.equal(signal, "SIGKILL");
    assert.equal((await loadRun(folder)).kind, "languages");
    await saveRun(later, folder);
    assert.deepEqual(contents(folder), expected);
  });
  await Promise.all(steps);
});

test("--out is checked before the model is even opened", async () => {
  const mine = scratch({ "run.json": "mine" });
  for (const [out, message] of [
    [mine, /run\.json is in the way/],
    [join(mine, "run.json", "below"), /Cannot write/],
  ]) {
    const { status, stderr } = await startNode([CLI, "languages", join(mine, "no-model"), "--out", out]).ended;
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
});

test("a report replaces an earlier report and nothing else", async () => {
  const folder = scratch({ "mine.html": "<p>mine</p><!-- -->" });
  await saveReport([stored("score")], join(folder, "page.html"));
  await saveReport([stored("compare")], join(folder, "page.html"));
  assert.match(read(folder, "page.html"), /Side by side/);
  await assert.rejects(saveReport([stored("score")], join(folder, "mine.html")), /in the way/);
});

test("lingrank report writes to standard output, a file or a folder", async () => {
  const folder = scratch();
  const report = (...args) =>
    startNode([CLI, "report", storedPath("languages"), storedPath("translations"), ...args]).ended;
  const [{ stdout }] = await Promise.all([
    report(),
    report("--out", folder),
    report("--out", join(folder, "both.html")),
  ]);
  assert.equal(stdout.match(/<article/g).length, 2);
  assert.ok(read(folder, "both.html").startsWith(stdout));
  assert.ok(existsSync(join(folder, "report.html")));
});

// large.slow.js takes a run that is too long for a string through the command itself.
test("a score run is written in pieces, none of which grows with the run", () => {
  const record = stored("score");
  record.rows = Array(200).fill({ ...record.rows[0], source: "word ".repeat(20_000) });
  for (const pieces of [jsonPieces(record), tablesOf(record)[0][1]]) {
    const lengths = Array.from(pieces, ({ length }) => length);
    assert.ok(sum(lengths) > 20e6 && Math.max(...lengths) < 1.2e6);
  }
});
