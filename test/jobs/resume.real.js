// The command line and the real engine. The oracle is a run that nothing disturbed.

import assert from "node:assert/strict";
import { statSync, truncateSync } from "node:fs";
import { test } from "node:test";
import { start } from "../support/child.js";
import { filesUnder, killAndResume } from "../support/kills.js";
import { newMachine, resultOf, startTinyRun, tinyArguments, tinyHub } from "../support/tiny-run.js";

const RUN = ["--languages", "de,fr,es,ru,hi,sw,fi,tr", "--limit", "20", "--precision", "float32"];
const hub = await tinyHub();
const expected = await resultOf(startTinyRun(newMachine(hub), ...RUN));

test("a kill in each phase is resumed to the same result", (t) => killAndResume(t, 1, 1));

test("a full disk and Ctrl-C stop a run with a message, and it goes on from there", async () => {
  const machine = newMachine(hub);
  // A limit on the size of files, in blocks of 512 bytes, makes writes fail as they do on a full disk.
  const stopsAt = async (blocks, path) => {
    const limited = ["-c", `ulimit -f ${blocks}; exec "$0" "$@"`, process.execPath, ...tinyArguments(...RUN)];
    const { status, stdout, stderr } = await start("sh", limited, machine).ended;
    assert.deepEqual([status, stdout.length], [1, 0]);
    assert.match(stderr, new RegExp(`error: The disk is full: cannot write \\S+${path}`));
  };
  await stopsAt(100, "model.safetensors");
  await resultOf(startTinyRun(machine, ...RUN.with(1, "de")));
  assert.equal(hub.downloads().at(-1).headers.range, "bytes=51200-");
  await stopsAt(statSync(filesUnder(machine.LINGRANK_CACHE, /\.db$/)[0]).size / 512 + 16, "scores-v1.db");

  const interrupted = startTinyRun(machine, ...RUN.with(1, "all"));
  await interrupted.says(/Scoring/);
  const { status, signal, stderr } = await interrupted.kill("SIGINT");
  assert.ok(status === 130 || signal === "SIGINT", stderr);
  assert.match(stderr, /Interrupted/);

  const resumed = await resultOf(startTinyRun(machine, ...RUN));
  assert.deepEqual(resumed.result, expected.result);
  assert.ok(resumed.tokens < expected.tokens);
});

test("two runs share one cache, and damaged weights and scores are rebuilt", async () => {
  const machine = newMachine(hub);
  const run = async () => assert.deepEqual((await resultOf(startTinyRun(machine, ...RUN))).result, expected.result);
  await Promise.all([run(), run()]);
  const files = filesUnder(machine.LINGRANK_CACHE, /\.(bin|db)$/);
  assert.ok(files.length > 1);
  for (const file of files) truncateSync(file, 100);
  await run();
});
