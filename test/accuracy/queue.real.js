import assert from "node:assert/strict";
import { test } from "node:test";
import { measureAccuracy } from "../../dist/index.js";
import { startNode } from "../support/child.js";
import { needs } from "../support/needs.js";
import { CLI, fixture } from "../support/paths.js";
import { startRedis } from "../support/redis.js";
import { scratch } from "../support/scratch.js";

test("a queue's worker gives the answers of a local run", needs("redis"), async (t) => {
  const redis = await startRedis();
  const worker = startNode([CLI, "worker", "--queue", redis.url], { LINGRANK_CACHE: scratch() });
  t.after(() => worker.kill().then(redis.stop));
  const measure = (options) =>
    measureAccuracy(fixture("models/llama"), { task: fixture("accuracy/m_arc"), cache: false, ...options });
  const [queued, local] = [await measure({ queue: redis.url }), await measure()];
  assert.deepEqual([queued.languages, queued.signature], [local.languages, local.signature]);
  assert.ok(queued.timing.tokens > 0);
});
