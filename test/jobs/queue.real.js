// A real redis-server and real worker processes, with a timed wait in place of the model.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { Redis } from "ioredis";
import { askWorkers } from "../../dist/jobs/local-model.js";
import { parseQueueAddress } from "../../dist/jobs/queue/address.js";
import { encodeData } from "../../dist/store/codec.js";
import { VERSION } from "../../dist/version.js";
import { killChildren, startNode, until } from "../support/child.js";
import { needs } from "../support/needs.js";
import { CLI } from "../support/paths.js";
import { freePort, startRedis } from "../support/redis.js";
import { scratch } from "../support/scratch.js";
import { SETUP, TASK, timedWait } from "../support/timed-wait.js";
import { openWaitingRun } from "../support/waiting-run.js";

const WORKER = fileURLToPath(new URL("../support/timed-worker.js", import.meta.url));
after(killChildren);

async function startWorker(url, env) {
  const worker = startNode([WORKER, url], env);
  await worker.says(/is serving/);
  return worker;
}

function open(t, queue, setup = SETUP, options = {}) {
  const messages = [];
  const run = openWaitingRun(setup, {
    queue,
    onProgress: ({ message }) => messages.push(message),
    ...options,
  });
  t.after(() => run.close());
  return Object.assign(run, { says: (pattern) => until(() => messages.some((message) => pattern.test(message))) });
}

function inspect(t, { port }) {
  const client = new Redis({ host: "127.0.0.1", port }).on("error", () => {});
  t.after(() => client.disconnect());
  return client;
}

describe("a queue", { concurrency: 3, ...needs("redis") }, () => {
  test("says when it has no workers, keeps a model loaded between runs, and passes errors on", async (t) => {
    const { url } = await startRedis();
    const first = open(t, url);
    const result = first.compute({ value: 1 });
    await first.says(/No workers are serving redis:.*lingrank worker --queue/);
    const worker = await startWorker(url);
    assert.deepEqual((await result).twice, Float32Array.of(2));
    await first.close();

    const second = open(t, url);
    await assert.rejects(second.compute({ value: 1, fail: "input" }), { code: "bad-input", message: "Bad unit 1." });
    await assert.rejects(second.compute({ value: "1" }), /Invalid unit of work/);
    assert.deepEqual((await second.compute({ value: 4 })).twice, Float32Array.of(8));
    assert.equal(worker.stderr.match(/^loaded/gm).length, 1);
    assert.equal((await worker.kill("SIGTERM")).status, 0);
  });

  test("has a worker choose the precision, and a worker that cannot match it refuses", async (t) => {
    const { url } = await startRedis();
    const worker = await startWorker(url, { SAFE_PRECISION: "mixed" });
    const choose = () => askWorkers(parseQueueAddress(url), timedWait.kind, TASK, {});
    const setup = { ...TASK, engine: await choose() };
    assert.equal(setup.engine.precision, "mixed");
    await open(t, url, setup).compute({ value: 1 });
    await assert.rejects(
      open(t, url).compute({ value: 1 }),
      /No worker .* can do this work.\n.*int8 is not exact enough/,
    );
    await worker.kill();
    assert.deepEqual(await choose(), setup.engine, "the choice is remembered");
  });

  test("refuses another build, another revision and a model that the worker lacks", async (t) => {
    const redis = await startRedis();
    const worker = await startWorker(redis.url);
    const run = (model) => open(t, redis.url, { ...SETUP, model }).compute({ value: 1 });
    await assert.rejects(run({ name: "test/wait", revision: "2" }), /has revision 2, and the run needs 1/);
    await assert.rejects(run({ name: "test/absent", revision: "1" }), /There is no such model/);

    const client = inspect(t, redis);
    await client.set(
      "lingrank:runs:old",
      encodeData({ version: `${VERSION}+00000000`, queue: "0".repeat(32), assignment: 1, busy: true }),
    );
    await client.set("lingrank:runs:junk", "junk");
    await client.sadd("lingrank:runs", "old", "junk");
    await worker.says(/Refusing a run. It has lingrank .*, and the run needs .*\+00000000/);
  });

  test("moves units away from a worker that is stopped or whose disk is full", async (t) => {
    const { url } = await startRedis();
    const [stopped, broken] = await Promise.all([startWorker(url), startWorker(url, { BROKEN: "1" })]);
    const run = open(t, url);
    const results = Promise.all([1, 2, 3].map((value) => run.compute({ value, ms: 1000 })));
    await run.says(/A worker refuses this run.*The disk is full/);
    await startWorker(url);
    assert.equal((await stopped.kill("SIGTERM")).status, 0);
    assert.deepEqual(
      (await results).map(({ twice }) => twice[0]),
      [2, 4, 6],
    );
    assert.equal(broken.over, false);
  });

  test("sends units again after a restart, and gives up on a server that stays away", async (t) => {
    const redis = await startRedis();
    const worker = await startWorker(redis.url);
    const run = open(t, redis.url);
    const results = [1, 2, 3, 4].map((value) => run.compute({ value, ms: 200 }));
    await Promise.race(results);
    await redis.stop();
    await run.says(/Lost the connection/);
    await redis.start();
    assert.deepEqual(
      (await Promise.all(results)).map(({ twice }) => twice[0]),
      [2, 4, 6, 8],
    );

    await redis.stop();
    process.env.LINGRANK_QUEUE_PATIENCE = "4";
    await assert.rejects(run.compute({ value: 5 }), { code: "queue", message: /has not answered for 4 s/ });
    assert.equal((await worker.kill("SIGTERM")).status, 0);
  });

  test("works with a password over TLS, and prints the password nowhere", async () => {
    const folder = scratch();
    const tls = { cert: join(folder, "cert.pem"), key: join(folder, "key.pem") };
    const request =
      "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
    execFileSync("openssl", [...request.split(" "), "-out", tls.cert, "-keyout", tls.key], { stdio: "ignore" });
    const { url } = await startRedis({ password: "s3cret/@", tls });
    const trust = { NODE_EXTRA_CA_CERTS: tls.cert };
    const withPassword = (password) => url.replace("//", `//:${encodeURIComponent(password)}@`);

    const worker = await startWorker(url, { ...trust, LINGRANK_QUEUE_PASSWORD: "s3cret/@" });
    const code = `
      const { openWaitingRun } = await import(${JSON.stringify(new URL("../support/waiting-run.js", import.meta.url))});
      const run = openWaitingRun(undefined, { queue: "${withPassword("s3cret/@")}" });
      console.log((await run.compute({ value: 21 })).twice[0]);
      await run.close();`;
    const ended = await startNode(["--input-type=module", "--eval", code], trust).ended;
    assert.deepEqual([ended.stdout, ended.stderr], ["42\n", ""]);
    assert.doesNotMatch(worker.stderr, /s3cret/);

    for (const [queue, env, message] of [
      [withPassword("s3cret-not"), trust, /WRONGPASS/],
      [url, trust, /NOAUTH.*LINGRANK_QUEUE_PASSWORD/],
      [withPassword("s3cret/@"), {}, /certificate.*NODE_EXTRA_CA_CERTS/],
      [withPassword("s3cret/@"), trust, /is serving/],
    ]) {
      const { stderr } = await startNode([CLI, "worker", "--queue", queue, "--exit-when-idle", "1"], env).ended;
      assert.match(stderr, message);
      assert.doesNotMatch(stderr, /s3cret/);
    }
  });

  test("refuses a server in cluster mode, and warns of one that evicts keys", async () => {
    for (const [settings, message] of [
      [["--cluster-enabled", "yes", "--cluster-port", await freePort(), "--dir", scratch()], /it is in cluster mode/],
      [["--maxmemory", "1gb", "--maxmemory-policy", "allkeys-lru"], /drops keys when it is full \(allkeys-lru\)/],
    ]) {
      const { url } = await startRedis({ settings });
      assert.match((await startNode([CLI, "worker", "--queue", url, "--exit-when-idle", "1"]).ended).stderr, message);
    }
  });

  test("sends a large field that units share only once, and again if it lapses", async (t) => {
    const redis = await startRedis();
    const client = inspect(t, redis);
    const table = Float32Array.from({ length: 1e6 }, (_, index) => -index);
    const run = open(t, redis.url);
    const values = [1, 2, 3, 4, 5, 6, 7, 999_999];
    const results = Promise.all(values.map((value) => run.compute({ value, table })));
    await until(async () => (await client.keys("lingrank:*:u*")).length === values.length);
    assert.equal(await client.del(await client.keys("lingrank:attachment:*")), 1);
    await startWorker(redis.url);
    assert.deepEqual(
      (await results).map(({ entry }) => -entry),
      values,
    );
    const received = Number(/total_net_input_bytes:(\d+)/.exec(await client.info("stats"))[1]);
    assert.ok(received < 3 * table.byteLength, `${received} bytes`);
  });

  test("keeps nothing of an abandoned run", async (t) => {
    const redis = await startRedis();
    const client = inspect(t, redis);
    const run = open(t, redis.url);
    const unit = assert.rejects(run.compute({ value: 1 }), /closed/);
    await until(
      async () => (await client.keys("lingrank:*:wait")).length + (await client.keys("lingrank:*:keep")).length === 2,
    );
    await run.close();
    await unit;
    await client.del(await client.keys("lingrank:*:keep"));
    await startWorker(redis.url);
    await until(async () => (await client.keys("*")).every((key) => key.startsWith("lingrank:workers")));
  });
});
