// The queue's throughput with the model replaced by a timed wait: node bench/queue.js [workers] [milliseconds a unit]
// It starts its own redis-server and worker processes. Every unit carries text, and its result goes to the score cache.
import { fileURLToPath } from "node:url";
import { killChildren, startNode } from "../test/support/child.js";
import { startRedis } from "../test/support/redis.js";
import { SETUP } from "../test/support/timed-wait.js";
import { openWaitingRun } from "../test/support/waiting-run.js";
import "../test/support/scratch.js";

const WORKER = fileURLToPath(new URL("../test/support/timed-worker.js", import.meta.url));
const UNITS_PER_WORKER = 20;
const TEXT = "x".repeat(30_000);
const [workerCount = 32, ms = 1000] = process.argv.slice(2).map(Number);

const { url } = await startRedis();
const workers = Array.from({ length: workerCount }, () => startNode([WORKER, url]));
const run = openWaitingRun(SETUP, { queue: url });
// Starting and loading are left out.
await Promise.all(workers.map((worker) => worker.says(/is serving/)));
await Promise.all([(await run.backend()).ready(), ...workers.map((worker) => worker.says(/Working on/))]);

const items = [...Array(UNITS_PER_WORKER * workerCount).keys()];
const started = performance.now();
await run.cached({
  items,
  key: (item) => item,
  bytes: () => TEXT.length,
  compute: async ([value]) => ({ values: (await run.compute({ value, ms, text: TEXT })).twice }),
  onValue(value, index) {
    if (value !== 2 * index) throw new Error(`Unit ${index} came back as ${value}.`);
  },
});
const seconds = (performance.now() - started) / 1000;
await run.close();
killChildren();

const share = (UNITS_PER_WORKER * ms) / 1000 / seconds;
console.log(
  `${workerCount} workers, ${items.length} units of ${ms} ms: ${seconds.toFixed(2)} s, ${(100 * share).toFixed(1)}% of ideal`,
);
process.exitCode = share >= 0.9 ? 0 : 1;
