import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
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
