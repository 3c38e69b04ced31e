import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startScript } from "../support/child.js";
import { fixture, ROOT } from "../support/paths.js";
import { scratch } from "../support/scratch.js";
import { madeUpRows, tableFile } from "../support/translation-tables.js";

test("importing the package prints, writes and starts nothing, and loads no native code", async () => {
  const home = scratch();
  const { stdout, stderr, status } = await startScript(
    `await dist("index.js");
    const native = process.report.getReport().sharedObjects.filter((path) => path.endsWith(".node"));
    const pending = process.getActiveResourcesInfo().filter((kind) => /Timeout|TCP|MessagePort|Process/.test(kind));
    console.log(JSON.stringify([...native, ...pending, ...process.listeners("SIGINT")]));`,
    { HOME: home, LINGRANK_CACHE: join(home, "cache") },
  ).ended;
  assert.deepEqual([stdout, stderr, status, readdirSync(home)], ["[]\n", "", 0, []]);
});

test("the reference names every export", async () => {
  const page = readFileSync(join(ROOT, "docs/reference.md"), "utf8");
  const names = Object.keys(await import("lingrank"));
  assert.deepEqual(
    names.filter((name) => !page.includes(`\`${name}`)),
    [],
  );
});

for (const [name, input, expected] of [
  ["languages", fixture("models/llama"), /^Swahili.*: rank \d to \d, alignment -?0\.\d{3}$/m],
  [
    "translations",
    tableFile(madeUpRows({ metrics: ["labse", "minilm"] })),
    /^German: a( or [bc])*\n {2}Only embeddings qualify/,
  ],
]) {
  test(`the ${name} example runs`, async () => {
    const folder = scratch();
    const { stdout, stderr } = await startScript(`
      process.chdir(${JSON.stringify(folder)});
      process.argv[2] = ${JSON.stringify(input)};
      await dist("../examples/${name}.js");`).ended;
    assert.match(stdout, expected, stderr);
    assert.ok(existsSync(join(folder, `runs/example-${name}/report.html`)));
  });
}
