// How work is shared among the cores. Nothing here depends on timing.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { planWorkers } from "../../dist/engine/device/resources.js";
import { ModelRun } from "../../dist/jobs/model-run.js";
import { splitByBytes } from "../../dist/jobs/split.js";
import { Usage } from "../../dist/jobs/usage.js";
import { contentHash } from "../../dist/store/content-hash.js";
import { setEnvironment } from "../support/environment.js";
import { SETUP } from "../support/timed-wait.js";
import { openTinyModel } from "../support/tiny-models.js";
import { openWaitingRun } from "../support/waiting-run.js";
import "../support/scratch.js";

const textsOf = (letter, count) =>
  Array.from({ length: count }, (_, index) => letter.repeat(20 + ((index * 37) % 101)));
const bytesOf = (texts) => texts.join("").length;

test("pieces give each text its own result, fill every worker, and shrink only at the end of all calls", async () => {
  const pieces = [];
  let [active, peak] = [0, 0];
  const embed = splitByBytes(async (texts) => {
    pieces.push(texts);
    peak = Math.max(peak, ++active);
    await nextTurn();
    active--;
    return texts;
  }, 3);

  const calls = [textsOf("a", 100), textsOf("b", 100), ["", ...textsOf("c", 100)]];
  const results = await Promise.all(calls.map(embed));
  assert.deepEqual(results, calls);
  assert.equal(peak, 3);
  assert.ok(pieces.filter(([text]) => text[0] === "a").every((piece) => bytesOf(piece) > 1500));
  assert.ok(pieces.slice(-3).every((piece) => bytesOf(piece) < 400));
});

test("a piece that fails fails its own call, and frees its worker", async () => {
  const embed = splitByBytes(async (texts) => {
    if (texts[0][0] === "a") throw new Error("broken");
    return texts;
  }, 2);
  const [broken, sound] = await Promise.allSettled([embed(textsOf("a", 100)), embed(textsOf("b", 100))]);
  assert.equal(broken.reason.message, "broken");
  assert.deepEqual(sound.value, textsOf("b", 100));
});

/** The sizes of the units in which `count` items of 128 bytes go to a backend. */
async function unitSizes(count, workers, isStaged = false) {
  const sizes = [];
  const backend = { concurrency: () => workers, isStaged: () => isStaged, ready() {}, close() {} };
  const model = { engine: { device: "cpu" }, key: contentHash, open: async () => backend };
  const run = new ModelRun("test/units", model, { cache: false }, new Usage(), async () => {});
  await run.cached({
    items: [...Array(count).keys()],
    key: (item) => item,
    bytes: () => 128,
    unitSize: 16,
    compute: async (values) => sizes.push(values.length) && { values },
    onValue: (value, index) => assert.equal(value, index),
  });
  await run.close();
  return sizes;
}

test("a metric's last units are smaller on several workers, and whole on one", async () => {
  assert.deepEqual(await unitSizes(96, 1), [16, 16, 16, 16, 16, 16]);
  // A quarter of what is left, rounded up, and at least 256 bytes.
  assert.deepEqual(await unitSizes(96, 2), [16, 16, 16, 12, 9, 7, 5, 4, 3, 2, 2, 2, 2]);
});

test("a model that runs in stages, and so is loaded for each unit, gets 64 KiB of text at a time", async (t) => {
  assert.deepEqual(await unitSizes(1100, 1, true), [512, 512, 76]);
  const { program } = await openTinyModel("llama");
  const isStaged = async () => (await planWorkers(program, { device: "cpu", precision: "int8" }))[0].staged;
  assert.equal(await isStaged(), false);
  setEnvironment(t, { LINGRANK_MEMORY: "0.1" });
  assert.equal(await isStaged(), true);
});

test("a run says when its model runs in stages, and only then", async (t) => {
  const messages = [];
  for (const staged of [false, true]) {
    const run = openWaitingRun({ ...SETUP, staged }, { onProgress: ({ message }) => messages.push(message) });
    t.after(() => run.close());
    await run.backend();
  }
  assert.equal(messages.length, 1);
  assert.match(messages[0], /runs in stages, which is slower.*LINGRANK_MEMORY/);
});

test("fewer units than workers get the cores of the idle workers", async (t) => {
  const run = openWaitingRun({ ...SETUP, concurrency: 5 });
  t.after(() => run.close());
  await (await run.backend()).ready(2);
  const results = await Promise.all([1, 2].map((value) => run.compute({ value })));
  assert.deepEqual(results.map(({ threads }) => threads).sort(), [2, 3]);
});
