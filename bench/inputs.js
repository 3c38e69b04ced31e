import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { requireData } from "../test/support/needs.js";
import { scratch } from "../test/support/scratch.js";

export const own = (path) => fileURLToPath(new URL(path, import.meta.url));
export const LABSE = "sentence-transformers/LaBSE";

/** Models with random weights are written here once. */
const MODELS = process.env.BENCH_MODELS ?? join(tmpdir(), "lingrank-bench-models");

/** `command` gives the command that writes the model into a folder. */
export function generatedModel(name, command) {
  const folder = join(MODELS, name);
  if (existsSync(folder)) return folder;
  const [program, ...args] = command(`${folder}.partial`);
  execFileSync(program, args, { stdio: ["ignore", 2, 2] });
  renameSync(`${folder}.partial`, folder);
  return folder;
}

/** Writes the model when it is first asked for. */
export const randomModel = (shape, blocks, tokenizer) => () =>
  generatedModel(`${shape}-${blocks}`, (folder) => [
    ...[process.execPath, own("random-model.js"), shape, folder, "--blocks", String(blocks)],
    ...(tokenizer ? ["--tokenizer", tokenizer] : []),
  ]);

/** A folder of that name among the generated models stands in for it, on a machine that cannot reach the hub. */
export function hubModel(name) {
  return existsSync(join(MODELS, name)) ? join(MODELS, name) : name;
}

const linesOf = (path, first, count) =>
  readFileSync(requireData(path), "utf8")
    .split(/\r?\n/)
    .slice(first, first + count);
const asFile = (lines) => `${lines.join("\n")}\n`;

/** News sentences from NTREX, as `<language>.txt`. `joined` sentences make one text. */
export function newsCorpus({ languages, texts, joined = 1 }, first) {
  const files = ["eng", ...languages].map((language) => {
    const path = `ntrex/NTREX-128/newstest2019-${language === "eng" ? "src" : "ref"}.${language}.txt`;
    const lines = linesOf(path, Math.min(first, 1997 - texts * joined), texts * joined);
    return [
      `${language}.txt`,
      asFile(Array.from({ length: texts }, (_, i) => lines.slice(i * joined, (i + 1) * joined).join(" "))),
    ];
  });
  return scratch(Object.fromEntries(files));
}

/** Submissions to WMT23, solution by solution. he-en has sentences, en-de paragraphs. */
export function submissionRows({ pair, segments, systems = 12 }, first) {
  const root = "wmt/mt-metrics-eval-v2/wmt23";
  const total = linesOf(`${root}/sources/${pair}.txt`, 0, Infinity).length - 1;
  const read = (path) => linesOf(`${root}/${path}`, Math.min(first, total - segments), segments);
  const sources = read(`sources/${pair}.txt`);
  const names = readdirSync(requireData(`${root}/system-outputs/${pair}`))
    .filter((name) => !/ref|ZengHui/.test(name))
    .sort()
    .slice(0, systems);
  return names.flatMap((solution) =>
    read(`system-outputs/${pair}/${solution}`).map((translation, segment) => {
      return { language: pair, segment, solution, source: sources[segment], translation };
    }),
  );
}

/** The same as one JSON Lines table, and as line-aligned files with the source first. */
export function submissions(size, first) {
  const rows = submissionRows(size, first);
  const texts = { "source.txt": [] };
  for (const { segment, solution, source, translation } of rows) {
    texts["source.txt"][segment] = source;
    texts[solution] ??= [];
    texts[solution][segment] = translation;
  }
  const files = Object.entries({ ...texts, "table.jsonl": rows.map((row) => JSON.stringify(row)) });
  const folder = scratch(Object.fromEntries(files.map(([name, lines]) => [name, asFile(lines)])));
  return { table: join(folder, "table.jsonl"), files: Object.keys(texts).map((name) => join(folder, name)) };
}
