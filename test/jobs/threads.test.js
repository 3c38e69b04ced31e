import assert from "node:assert/strict";
import { test } from "node:test";
import { SETUP } from "../support/timed-wait.js";
import { openWaitingRun } from "../support/waiting-run.js";
import "../support/scratch.js";

function open(t, setup = {}, options = {}) {
  const events = [];
  const runner = openWaitingRun({ ...SETUP, ...setup }, { ...options, onProgress: (event) => events.push(event) });
  t.after(() => runner.close());
  return { runner, events, loads: () => events.filter(({ message }) => message === "loaded").length };
}

const ready = async (run) => (await run.backend()).ready(Infinity);

async function double(runner, items, failAt) {
  const [values, computed] = [[], []];
  await runner.cached({
    items,
    key: (item) => item,
    bytes: () => 1,
    label: "doubling",
    async compute([value]) {
      const { twice } = await runner.compute({ value, fail: value === failAt ? "input" : undefined });
      computed.push(value);
      return { values: twice };
    },
    onValue: (value, index) => (values[index] = value),
  });
  assert.deepEqual(
    values,
    items.map((item) => 2 * item),
  );
  return computed.sort();
}

test("each worker loads once, and few units are under way however many there are", async (t) => {
  const { runner, loads } = open(t, { concurrency: 2 });
  await ready(runner);
  const threads = new Set();
  let [active, peak] = [0, 0];
  await runner.each(Array(200).keys(), async (value) => {
    peak = Math.max(peak, ++active);
    const { twice, threadId } = await runner.compute({ value });
    assert.deepEqual(twice, Float32Array.of(2 * value));
    threads.add(threadId);
    active--;
  });
  assert.deepEqual([threads.size, loads(), peak], [2, 2, 4]);
});

test("errors keep their kind across the thread boundary", async (t) => {
  const { runner } = open(t);
  await assert.rejects(runner.compute({ value: 1, fail: "input" }), { name: "LingrankError", code: "bad-input" });
  await assert.rejects(runner.compute({ value: 1, fail: "bug" }), { stack: /RangeError: A bug[\s\S]*timed-wait/ });
  await assert.rejects(runner.compute({ value: "1" }), /Invalid unit of work: value/);
  await assert.rejects(runner.compute({ value: 1, fail: "exit" }), /thread stopped \(exit code 7\)/);
  await assert.rejects(runner.compute({ value: 1 }), /thread stopped/);
  const absent = open(t, { model: { name: "test/absent", revision: "1" } }).runner;
  await assert.rejects(absent.compute({ value: 1 }), { code: "not-found" });
  await assert.rejects(ready(absent), { code: "not-found" });
});

test("an abort rejects running and waiting units alike", async (t) => {
  const stop = new AbortController();
  const { runner } = open(t, {}, { signal: stop.signal });
  await ready(runner);
  const units = [1, 2].map((value) => assert.rejects(runner.compute({ value, ms: 1e6 }), /enough/));
  setTimeout(() => stop.abort(new Error("enough")), 20);
  await Promise.all(units);
});

test("only what is new is computed, and a cached run starts no thread", async (t) => {
  await assert.rejects(double(open(t).runner, [1, 2, 3], 3), /Bad unit 3/);
  const widened = open(t, { concurrency: 1 });
  assert.deepEqual(await double(widened.runner, [1, 2, 3, 4]), [3, 4]);
  assert.deepEqual(widened.events.at(-1), { type: "progress", phase: "score", label: "doubling", done: 2, total: 2 });
  const repeated = open(t);
  assert.deepEqual(await double(repeated.runner, [4, 1]), []);
  assert.equal(repeated.loads(), 0);
  assert.deepEqual(await double(open(t, {}, { cache: false }).runner, [1]), [1]);

  const otherSetup = open(t, { concurrency: 4 });
  assert.deepEqual(await double(otherSetup.runner, [1]), [1]);
  assert.equal(otherSetup.loads(), 1, "one unit needs one thread");
});
