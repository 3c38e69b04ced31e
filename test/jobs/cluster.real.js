// The command line, a real redis-server and the real engine. The oracle is the same run without a queue.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { after, test } from "node:test";
import { Redis } from "ioredis";
import { killChildren, startNode, until } from "../support/child.js";
import { needs } from "../support/needs.js";
import { CLI } from "../support/paths.js";
import { startRedis } from "../support/redis.js";
import { newMachine, resultOf, startTinyRun, tinyHub } from "../support/tiny-run.js";

const RUN = ["--languages", "de,fr,es,it,pt,nl,pl,cs,sv,tr,fi,hu,ro,da,id,sw,et,lt,lv,sl", "--limit", "30"];
after(killChildren);

test(
  "three workers give the local run's numbers, though a worker, the server and the run are killed",
  needs("redis"),
  async (t) => {
    const hub = await tinyHub();
    const local = await resultOf(startTinyRun(newMachine(hub), ...RUN));

    const redis = await startRedis({ password: "s3cret" });
    const queue = redis.url.replace("//", "//:s3cret@");
    const workers = [1, 2, 3].map(() => startNode([CLI, "worker", "--queue", queue], newMachine(hub)));
    const options = {
      host: "127.0.0.1",
      port: redis.port,
      password: "s3cret",
      maxRetriesPerRequest: null,
      retryStrategy: () => 20,
    };
    const listener = new Redis(options).on("error", () => {});
    t.after(() => listener.disconnect());
    let finished = 0;
    await listener.on("pmessage", () => finished++).psubscribe("lingrank:*:finished");
    const unitsFinish = (count, from = finished) => until(() => finished >= from + count);

    const coordinator = newMachine(hub);
    const first = startTinyRun(coordinator, ...RUN, "--queue", queue);
    // The run is held still until all three have loaded the model, or the first would do it all alone.
    const loaded = workers.map((worker) => worker.says(/Working on org\/tiny/));
    await Promise.race(loaded);
    first.kill("SIGSTOP");
    await Promise.all(loaded);
    first.kill("SIGCONT");
    await unitsFinish(6);
    await redis.stop();
    await first.says(/Lost the connection/);
    await redis.start();
    await unitsFinish(2);
    await workers[0].kill();
    await unitsFinish(1);
    assert.equal((await first.kill()).signal, "SIGKILL", "the run was still going");

    const second = startTinyRun(coordinator, ...RUN, "--queue", queue);
    const resumed = await resultOf(second);
    assert.deepEqual(resumed.result, local.result);
    assert.ok(resumed.tokens > 0 && resumed.tokens < local.tokens, "it resumed part of the way through");
    assert.equal(
      existsSync(`${coordinator.HF_HUB_CACHE}/models--org--tiny/snapshots/${hub.commit()}/model.safetensors`),
      false,
    );
    for (const { stdout, stderr } of [first, second, ...workers]) assert.doesNotMatch(stdout + stderr, /s3cret/);
    for (const worker of workers.filter(({ over }) => !over)) assert.equal((await worker.kill("SIGTERM")).status, 0);
  },
);
