import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { contentHash } from "../../dist/store/content-hash.js";
import { modelFolder, revisionFolder } from "../../dist/store/folders.js";
import { withLock } from "../../dist/store/lock.js";
import { publishFile } from "../../dist/store/publish.js";
import { ScoreCache } from "../../dist/store/score-cache.js";
import { startScript } from "../support/child.js";
import { scratch } from "../support/scratch.js";

const KEYS = ["a", "b", "c"].map(contentHash);
const fileOf = (model) => join(modelFolder(model), "scores-v1.db");

async function withCache(model, action, options) {
  const cache = new ScoreCache(model, options);
  return action(cache).finally(() => cache.close());
}
const put = (model, values) => withCache(model, (cache) => cache.putMany(values.map((value, i) => [KEYS[i], value])));
const get = (model, options) => withCache(model, (cache) => cache.getMany(KEYS), options);

test("the content hash ignores the order of keys, and tells types apart", () => {
  // From Python: hashlib.sha256(bytes.fromhex("82a16101a16291a178")), the MessagePack of {"a": 1, "b": ["x"]}.
  assert.equal(contentHash({ b: ["x"], a: 1, c: undefined }), "fe812f318239a543fdcf84ca2cd8ed9b");
  const alike = [0, "0", [0], null, new Float32Array(1), new Int32Array(1), ["a", "b"], ["ab"]];
  assert.equal(new Set(alike.map(contentHash)).size, alike.length);
});

test("values come back exactly, typed arrays too", async () => {
  const values = [{ view: Float32Array.of(1, 2, 3).subarray(1), half: Uint16Array.of(7), x: Number.NaN, y: 0.1 }, null];
  await put("exact", values);
  assert.deepEqual(await get("exact"), [...values, undefined]);
  assert.deepEqual(await get("another model"), [undefined, undefined, undefined]);
});

test("without the cache, only this run's own entries are read", async () => {
  await put("fresh", [1, 2]);
  const writeAndRead = (cache) => cache.putMany([[KEYS[1], 5]]).then(() => cache.getMany(KEYS));
  assert.deepEqual(await withCache("fresh", writeAndRead, { cache: false }), [undefined, 5, undefined]);
  assert.deepEqual(await get("fresh"), [1, 5, undefined]);
});

test("a damaged entry is a miss, and a damaged file is rebuilt", async () => {
  const warnings = [];
  const options = { onProgress: ({ message }) => warnings.push(message) };
  await put("damaged", ["first value", "second value"]);
  const bytes = readFileSync(fileOf("damaged"));
  bytes[bytes.indexOf("first value")] ^= 1;
  writeFileSync(fileOf("damaged"), bytes);
  assert.deepEqual(await get("damaged", options), [undefined, "second value", undefined]);
  assert.match(warnings.pop(), /damaged entry/);

  for (const wreck of [Buffer.alloc(9000, 1), bytes.subarray(0, 200), Buffer.from(bytes).fill(255, 4096)]) {
    writeFileSync(fileOf("damaged"), wreck);
    assert.deepEqual(await get("damaged", options), [undefined, undefined, undefined]);
    assert.match(warnings.pop(), /rebuilt/);
    await put("damaged", [1]);
    assert.equal((await get("damaged"))[0], 1);
  }
});

test("a run goes on when its cache is cleared under it", async () => {
  await withCache("cleared", async (cache) => {
    await cache.putMany([[KEYS[0], 1]]);
    rmSync(modelFolder("cleared"), { recursive: true });
    await cache.putMany([[KEYS[1], 2]]);
  });
  assert.deepEqual(await get("cleared"), [undefined, 2, undefined]);
});

test("processes that write at once lose nothing", async () => {
  const writer = (name) =>
    startScript(`
      const { contentHash } = await dist("store/content-hash.js");
      const cache = new (await dist("store/score-cache.js")).ScoreCache("shared");
      for (let i = 0; i < 100; i++) {
        await cache.putMany([[contentHash(["${name}", i]), i]]);
        if ((await cache.getMany([contentHash(["${name}", i])]))[0] !== i) throw new Error("lost");
      }`).ended;
  for (const { stderr } of await Promise.all(["x", "y", "z"].map(writer))) assert.equal(stderr, "");
  const numbers = Array.from({ length: 100 }, (_, i) => i);
  for (const name of ["x", "y", "z"]) {
    assert.deepEqual(
      await withCache("shared", (cache) => cache.getMany(numbers.map((i) => contentHash([name, i])))),
      numbers,
    );
  }
});

test("a failed or killed write leaves the old file, and no litter after the next", async () => {
  const folder = scratch({ file: "old" });
  const path = join(folder, "file");
  const fill = async (temporaryPath) => {
    await writeFile(temporaryPath, "half");
    throw Object.assign(new Error("no space"), { code: "ENOSPC" });
  };
  await assert.rejects(publishFile(path, fill), { code: "disk-full" });
  await startScript(`
    await (await dist("store/publish.js")).publishFile(${JSON.stringify(path)}, async (temporaryPath) => {
      (await import("node:fs")).writeFileSync(temporaryPath, "half");
      process.kill(process.pid, "SIGKILL");
    })`).ended;
  assert.equal(readFileSync(path, "utf8"), "old");
  assert.equal(readdirSync(folder).length, 2);
  await publishFile(path, (temporaryPath) => writeFile(temporaryPath, "new"));
  assert.deepEqual(readdirSync(folder), ["file"]);
});

test("a lock keeps others out until its holder is killed", async () => {
  const path = join(scratch(), "lock");
  const holder = startScript(`
    await (await dist("store/lock.js")).withLock(${JSON.stringify(path)}, () => {
      console.log("held");
      return new Promise(() => setInterval(() => {}, 1000));
    })`);
  await holder.says(/held/);
  assert.equal(await withLock(path, async () => holder.over, { onWait: () => holder.kill() }), true);
});

test("no name or revision leads out of the cache", () => {
  const folder = revisionFolder({ name: "../../..", revision: "../../../.." });
  assert.ok(folder.startsWith(join(process.env.LINGRANK_CACHE, "models/")), folder);
});
