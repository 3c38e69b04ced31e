// Needs git and an npm registry.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { fixture, ROOT } from "../support/paths.js";
import { scratch } from "../support/scratch.js";
import { madeUpRows, tableFile } from "../support/translation-tables.js";

// `npm run` exports the checkout's own settings, which a user does not have.
const outside = Object.entries(process.env).filter(
  ([name]) => !/^npm_(package|lifecycle|config_(local_prefix|onnx))/.test(name),
);
const env = { ...Object.fromEntries(outside), ONNXRUNTIME_NODE_INSTALL: "skip" };
const run = async (cwd, program, ...args) => (await promisify(execFile)(program, args, { cwd, env })).stdout;

const TYPED = `
import { type LanguagesRecord, loadRun, rankLanguages } from "lingrank";
const run: LanguagesRecord = await rankLanguages("model", { limit: 5 });
export const scores: (number | undefined)[] = run.languages.map(({ alignment }) => alignment?.value);
export const outcome: "both" | "one" | "neither" = (await loadRun("run", ["translations"])).languages[0].outcome;
// @ts-expect-error
await rankLanguages("model", { limit: "5" });
`;

async function installAndUse(source) {
  const home = scratch({ "package.json": '{ "type": "module" }', "typed.ts": TYPED });
  await run(home, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", source);
  const model = fixture("models/llama");
  const lingrank = (...args) => run(home, join(home, "node_modules/.bin/lingrank"), ...args);

  const printed = await lingrank("languages", model, "--languages", "de,th", "--limit", "8", "--json", "--out", "run");
  assert.deepEqual(
    JSON.parse(printed).languages.map(({ pairs }) => pairs),
    [8, 8],
  );
  assert.match(readFileSync(join(home, "run/report.html"), "utf8"), /--paper.*Thai/s);
  assert.match(await lingrank("translations", tableFile(madeUpRows())), /^a is best in German/);

  cpSync(join(home, "node_modules/lingrank/examples/languages.js"), join(home, "example.js"));
  assert.match(await run(home, process.execPath, "example.js", model), /German: rank \d to \d, alignment/);
  assert.match(await run(home, process.execPath, "-p", 'require("lingrank/run.schema.json").title'), /run record/);
  const examples = ["languages", "translations"].map((name) => {
    cpSync(join(home, `node_modules/lingrank/examples/${name}.js`), join(home, `${name}.ts`));
    return `${name}.ts`;
  });
  const flags = [
    "--strict",
    "--noEmit",
    "--module",
    "nodenext",
    "--types",
    "node",
    "--typeRoots",
    join(ROOT, "node_modules/@types"),
  ];
  await run(home, join(ROOT, "node_modules/.bin/tsc"), ...flags, "typed.ts", ...examples);
}

describe("installed outside the checkout, the command and the library do the main job", { concurrency: true }, () => {
  test("from npm pack", async () => {
    const folder = scratch();
    await run(ROOT, "npm", "pack", "--pack-destination", folder);
    await installAndUse(join(folder, readdirSync(folder)[0]));
  });

  test("from a git URL", async () => {
    const clone = scratch();
    const files = (await run(ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")).split("\0");
    for (const file of files.filter((file) => file && existsSync(join(ROOT, file))))
      cpSync(join(ROOT, file), join(clone, file));
    await run(clone, "git", "init");
    await run(clone, "git", "add", ".");
    await run(clone, "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "Copy");
    await installAndUse(`git+${pathToFileURL(clone)}`);
  });
});
