// Runs a copy of the build, edits that copy as a later commit would, and runs it again on the same cache.

import assert from "node:assert/strict";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ARCHITECTURES } from "../../dist/engine/architectures/index.js";
import { startNode } from "../support/child.js";
import { filesUnder } from "../support/kills.js";
import { fixture, ROOT } from "../support/paths.js";
import { scratch } from "../support/scratch.js";
import { resultOf } from "../support/tiny-run.js";
import { madeUpRows, tableFile } from "../support/translation-tables.js";

function copyOfBuild() {
  const root = scratch();
  for (const name of ["dist", "package.json"]) cpSync(join(ROOT, name), join(root, name), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(root, "node_modules"), "junction");
  const env = { LINGRANK_CACHE: scratch() };
  return {
    edit(path, change = (code) => `${code}\nexport const later = 1;\n`) {
      const file = join(root, "dist", path);
      const code = readFileSync(file, "utf8");
      assert.notEqual(change(code), code, path);
      writeFileSync(file, change(code));
    },
    run: (...args) =>
      resultOf(
        startNode([join(root, "dist/cli/main.js"), ...args, "--json", "--device", "cpu", "--precision", "int8"], env),
      ),
    weights: () => filesUnder(env.LINGRANK_CACHE, /\.bin$/).length,
  };
}

test("language scores outlive an unrelated change, and no change to the code that computed them", async () => {
  const build = copyOfBuild();
  const rank = () => build.run("languages", fixture("models/llama"), "--languages", "de", "--limit", "8");
  const first = await rank();
  const weights = build.weights();

  const unrelated =
    "report/render cli/terminal hub/download jobs/model-run stats/significance languages/results metrics/embedding/handler engine/architectures/gemma3 engine/architectures/index";
  for (const path of unrelated.split(" ")) build.edit(`${path}.js`);
  build.edit("languages/scores/alignment.js", (code) => `// A new comment.\n${code}`);
  assert.deepEqual(await rank(), { ...first, tokens: 0 });

  build.edit("languages/scores/alignment.js", (code) => code.replace("NEIGHBOURS = 4", "NEIGHBOURS = 3"));
  const rescored = await rank();
  assert.equal(rescored.tokens, first.tokens);
  assert.notEqual(rescored.result.languages[0].alignment.value, first.result.languages[0].alignment.value);
  assert.notEqual(rescored.result.signature, first.result.signature);
  assert.equal(build.weights(), weights, "the converted weights are still good");

  for (const [edits, path] of ["engine/quantise/int8.js", "engine/architectures/llama.js"].entries()) {
    build.edit(path);
    assert.equal((await rank()).tokens, first.tokens, path);
    assert.equal(build.weights(), (edits + 2) * weights, path);
  }
});

test("a metric's scores go by its own code", async () => {
  const build = copyOfBuild();
  const table = tableFile(madeUpRows({ metrics: [], segments: 2 }));
  const score = () =>
    build.run("score", table, "--metrics", "comet-kiwi", "--models", `comet-kiwi=${fixture("quality/kiwi")}`);
  const first = await score();
  assert.ok(first.tokens > 0);
  build.edit("languages/scores/alignment.js");
  assert.deepEqual(await score(), { ...first, tokens: 0 });
  build.edit("metrics/quality/layer-mix.js");
  assert.equal((await score()).tokens, first.tokens);
});

test("each family of models names the file that defines it", async () => {
  for (const [type, { architecture, module }] of ARCHITECTURES) {
    assert.ok(Object.values(await import(module)).includes(architecture), type);
  }
});
