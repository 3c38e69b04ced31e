// The queue's messages, with a Map in place of the server. queue.real.js has a real one.

import assert from "node:assert/strict";
import { test } from "node:test";
import { parseQueueAddress } from "../../dist/jobs/queue/address.js";
import { WorkerMonitor } from "../../dist/jobs/queue/coordinator.js";
import { PayloadDecoder, PayloadEncoder } from "../../dist/jobs/queue/payload.js";
import { checkServer } from "../../dist/jobs/queue/server-check.js";

test("a queue's password is in neither its label nor an error", () => {
  const { label, options } = parseQueueAddress("rediss://me:s%2Fcret@queue.test/2");
  assert.deepEqual(
    [label, options.password, options.tls],
    ["rediss://queue.test:6379/2", "s/cret", { servername: "queue.test" }],
  );
  for (const url of [
    "redis://me:12/s3cret@host",
    "redis://:s3cret#@host",
    "redis://:s3cret%@host",
    "s3cret@host:1",
    "",
  ]) {
    assert.throws(
      () => parseQueueAddress(url),
      (error) => error.code === "bad-option" && !error.cause && !/s3cret/.test(error.message),
    );
  }
});

test("a large field that units share is sent once, and a unit whose field has lapsed is not run", async () => {
  const stored = new Map();
  let uploads = 0;
  const redis = {
    expire: async (key) => Number(stored.has(key)),
    set: async (key, value) => stored.set(key, value) && uploads++,
    getBuffer: async (key) => stored.get(key) ?? null,
  };
  const baseline = Float32Array.from({ length: 100_000 }, (_, at) => at);
  const units = ["one", "two", "three"].map((text) => ({ texts: [text], baseline }));
  const encoder = new PayloadEncoder(redis);
  const jobs = await Promise.all(units.map((unit) => encoder.send(unit)));
  assert.equal(uploads, 1);
  assert.ok(jobs.every(({ length }) => length < 200));
  assert.deepEqual(await new PayloadDecoder(redis).decode(jobs[1]), { work: units[1] });

  stored.clear();
  assert.equal(await new PayloadDecoder(redis).decode(jobs[1]), null);
  await encoder.send(units[1]);
  assert.equal(uploads, 2);
  await assert.rejects(new PayloadDecoder(redis).decode("not a unit"), { code: "queue" });
});

function watch() {
  const messages = [];
  const run = { id: "run", queue: "ours", address: "redis://queue.test:6379" };
  const monitor = new WorkerMonitor(run, ({ message }) => messages.push(message));
  const worker = (fields) => ({ name: "a", queue: null, seats: 0, loading: null, refusals: {}, ...fields });
  const see = (...workers) => monitor.update(workers.map(worker), { busy: true, scoring: false });
  return { monitor, messages, see };
}

test("a run counts its own workers, and says once why it waits", () => {
  const { monitor, messages, see } = watch();
  for (let tick = 0; tick < 30; tick++) see();
  for (let tick = 0; tick < 30; tick++) see({ queue: "theirs", seats: 4 });
  assert.equal(messages.length, 2);
  assert.match(messages.join("\n"), /^No workers are serving.*\n.*busy with other runs/);
  see({ queue: "theirs", seats: 4 }, { queue: "ours", seats: 2 }, { queue: "ours", seats: 1, staged: true });
  assert.deepEqual([monitor.concurrency, monitor.staged], [3, true]);
});

test("one worker's refusal is a warning, and that of all ends the run", () => {
  const { messages, see } = watch();
  const refusing = { refusals: { run: "It has no GPU." } };
  for (let tick = 0; tick < 3; tick++) see(refusing, { name: "b", queue: "ours", seats: 1 });
  assert.deepEqual(messages, ["A worker refuses this run. a: It has no GPU."]);
  assert.throws(() => see(refusing), {
    code: "queue",
    message: /No worker .* can do this work.\n {2}a: It has no GPU/,
  });
});

test("an old server and a cluster are refused, and one that may evict keys gets a warning", () => {
  const warnings = [];
  const check = (...lines) =>
    checkServer(lines.join("\r\n"), "redis://head", { onProgress: ({ message }) => warnings.push(message) });
  assert.throws(() => check("redis_version:4.0.14"), { code: "queue", message: /runs Redis 4\.0\.14\. Use Redis 5/ });
  assert.throws(() => check("redis_version:7.0.15", "cluster_enabled:1"), { code: "queue", message: /cluster mode/ });
  check();
  check("redis_version:10.0.0", "cluster_enabled:0", "maxmemory:1000", "maxmemory_policy:noeviction");
  check("redis_version:5.0.0", "maxmemory:0", "maxmemory_policy:allkeys-lru");
  assert.deepEqual(warnings, []);
  check("maxmemory:1000", "maxmemory_policy:volatile-lru");
  assert.match(String(warnings), /redis:\/\/head drops keys .*volatile-lru.*noeviction/);
});
