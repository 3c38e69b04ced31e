// How work is shared among the cores. Nothing here depends on timing.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { runCached } from "../../dist/jobs/run-cached.js";
import { openRunner, Runner } from "../../dist/jobs/runner.js";
import { splitByBytes } from "../../dist/jobs/split.js";
import { ENTRY, SETUP, timedWait } from "../support/timed-wait.js";
import "../support/scratch.js";

const textsOf = (letter, count) =>
  Array.from({ length: count }, (_, index) => letter.repeat(20 + ((index * 37) % 101)));
const bytesOf = (texts) => texts.join("").length;

test("pieces give each text its own result, fill every seat, and shrink only at the end of all calls", async () => {
  const pieces = [];
  let [active, peak] = [0, 0];
  const embed = splitByBytes(async (texts) => {
    pieces.push(texts);
    peak = Math.max(peak, ++active);
    await nextTurn();
    active--;
    return { tokens: texts.map(({ length }) => length), states: texts, truncated: 1 };
  }, 3);

  const calls = [textsOf("a", 100), textsOf("b", 100), ["", ...textsOf("c", 100)]];
  const results = await Promise.all(calls.map(embed));
  assert.deepEqual(
    results.map(({ states }) => states),
    calls,
  );
  assert.equal(results[0].truncated + results[1].truncated + results[2].truncated, pieces.length);
  assert.equal(peak, 3);
  assert.ok(pieces.filter(([text]) => text[0] === "a").every((piece) => bytesOf(piece) > 1500));
  assert.ok(pieces.slice(-3).every((piece) => bytesOf(piece) < 400));
});

test("a piece that fails fails its own call, and frees its seat", async () => {
  const embed = splitByBytes(async (texts) => {
    if (texts[0][0] === "a") throw new Error("broken");
    return { tokens: [], states: texts, truncated: 0 };
  }, 2);
  const [broken, sound] = await Promise.allSettled([embed(textsOf("a", 100)), embed(textsOf("b", 100))]);
  assert.equal(broken.reason.message, "broken");
  assert.deepEqual(sound.value.states, textsOf("b", 100));
});

test("a metric's last units are smaller on several seats, and whole on one", async () => {
  async function unitSizes(concurrency) {
    const sizes = [];
    const run = async (batch) => sizes.push(batch.length) && batch;
    const runner = new Runner(`${concurrency} seats`, {}, async () => ({
      concurrency: () => concurrency,
      ready() {},
      run,
    }));
    await runCached(runner, {
      model: "test/units",
      items: [...Array(96).keys()],
      key: (item) => item,
      batchSize: 16,
      tapers: true,
      work: (batch) => batch,
      values: (batch) => batch,
      onValue: (value, index) => assert.equal(value, index),
      progress: { label: "texts", weight: () => 128 },
    });
    return sizes;
  }
  assert.deepEqual(await unitSizes(1), [16, 16, 16, 16, 16, 16]);
  // A quarter of what is left, rounded up, and at least 256 bytes.
  assert.deepEqual(await unitSizes(2), [16, 16, 16, 12, 9, 7, 5, 4, 3, 2, 2, 2, 2]);
});

test("fewer units than seats get the cores of the empty seats", async (t) => {
  const runner = openRunner(timedWait, { ...SETUP, concurrency: 5 }, {}, ENTRY);
  t.after(() => runner.close());
  await runner.ready(2);
  const results = await Promise.all([1, 2].map((value) => runner.run({ value })));
  assert.deepEqual(results.map(({ threads }) => threads).sort(), [2, 3]);
});
