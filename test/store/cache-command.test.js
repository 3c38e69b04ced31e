import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { mkdir, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { clearCache, listCache } from "../../dist/index.js";
import { modelFolder, revisionFolder } from "../../dist/store/folders.js";
import { publishFile } from "../../dist/store/publish.js";
import { startNode } from "../support/child.js";
import { CLI } from "../support/paths.js";
import { scratch } from "../support/scratch.js";

const cache = (...args) => startNode([CLI, "cache", ...args]).ended;

test("lists sizes by model, and clears only what is named", async () => {
  process.env.HF_HUB_CACHE = scratch({ "models--org--a/blobs/x": "12345", "models--org--unused/blobs/x": "1" });
  for (const name of ["org/a", "/models/b"]) {
    await publishFile(join(revisionFolder({ name, revision: "1" }), "w"), (path) => writeFile(path, "123"));
    await writeFile(join(modelFolder(name), "scores-v1.db"), "12");
  }
  assert.deepEqual(JSON.parse((await cache("--json")).stdout).models, [
    { model: "org/a", scores: 2, weights: 3, downloads: 5 },
    { model: "/models/b", scores: 2, weights: 3, downloads: 0 },
  ]);
  assert.match((await cache()).stdout, /org\/a +2 B +3 B +5 B/);

  assert.match((await cache("clear")).stderr, /name the models to clear, or give --all/);
  await assert.rejects(clearCache(["org/a", "org/typo"]), /Nothing is stored for org\/typo/);
  assert.equal((await cache("clear", "org/a", "--weights")).stdout, "Removed 3 B.\n");
  await clearCache("all");
  assert.deepEqual((await listCache()).models, [{ model: "org/a", scores: 0, weights: 0, downloads: 5 }]);
  await clearCache(["org/a"], { parts: ["downloads"] });
  assert.deepEqual((await listCache()).models, []);
});

// The layout is that of utils/_shared_blobs.py in huggingface_hub 2.9.
test("a blob that Python keeps for all repositories counts once, and goes with the last that links to it", async () => {
  const [own, common] = ["a", "b"].map((digit) => `blobs/${digit.repeat(2)}/${digit.repeat(64)}`);
  const hub = scratch({ [own]: "1".repeat(100), [common]: "1".repeat(20), [`${common}.refs`]: "", elsewhere: "123" });
  Object.assign(process.env, { HF_HUB_CACHE: hub, LINGRANK_CACHE: scratch() });
  for (const [name, targets] of Object.entries({ a: [own, common, "elsewhere"], b: [common] })) {
    modelFolder(`org/${name}`);
    const blobs = join(hub, `models--org--${name}/blobs`);
    await mkdir(blobs, { recursive: true });
    for (const [at, target] of targets.entries()) await symlink(`../../${target}`, join(blobs, `etag${at}`));
  }
  const sizes = ({ models }) => models.map(({ downloads }) => downloads);
  const present = () => [own, common, `${common}.refs`, "elsewhere"].map((path) => existsSync(join(hub, path)));
  assert.deepEqual(sizes(await listCache()), [120, 0]);
  assert.deepEqual(sizes(await clearCache(["org/a"], { parts: ["downloads"] })), [100]);
  assert.deepEqual([present(), sizes(await listCache())], [[false, true, true, true], [20]]);
  assert.deepEqual(sizes(await clearCache(["org/b"], { parts: ["downloads"] })), [20]);
  assert.deepEqual(present(), [false, false, false, true]);
});
