import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { startNode } from "../support/child.js";
import { CLI, fixture } from "../support/paths.js";
import { scratch } from "../support/scratch.js";

// onnxruntime's docs/Privacy.md: its telemetry keeps a device id on disk, and the opt-out prevents both.
// It is also silent wherever a variable says that this is CI, so the command gets a bare environment.
for (const [thread, options] of Object.entries({ "the main thread": [], "a worker": ["--precision", "float32"] })) {
  test(`onnxruntime's telemetry is off when ${thread} is the first to load a model`, async () => {
    const home = scratch();
    const unset = Object.fromEntries(Object.keys(process.env).map((name) => [name, undefined]));
    const environment = { ...unset, HOME: home, XDG_CACHE_HOME: home, LINGRANK_CACHE: scratch() };
    const command = ["languages", fixture("models/llama"), "--languages", "de", "--limit", "8", "--device", "cpu"];
    const { status, stderr } = await startNode([CLI, ...command, ...options], environment).ended;
    assert.equal(status, 0, stderr);
    assert.deepEqual(readdirSync(home), []);
  });
}
