import assert from "node:assert/strict";
import { test } from "node:test";
import { ProgressDisplay } from "../../dist/cli/progress.js";
import { table } from "../../dist/cli/terminal.js";
import { countColumn, estimateColumn, textColumn } from "../../dist/present/columns.js";

const names = (rows) =>
  table([textColumn("Name", (name) => name), countColumn("N", () => 1)], rows)
    .split("\n")
    .slice(2);

test("columns line up with wide characters and combining marks", () => {
  assert.deepEqual(names(["日本語", "e\u0301", "plain"]), ["日本語  1", "e\u0301       1", "plain   1"]);
});

test("right-to-left text is fenced in, and controls never reach the terminal", () => {
  assert.deepEqual(names(["עברית"]), ["\u200eעברית\u200e  1"]);
  assert.deepEqual(names(["a\x1b[2J\u202eb\nc\x9b"]), ["a[2Jb c  1"]);
});

test("a long cell keeps both of its ends", () => {
  assert.match(names([`start${"-".repeat(500)}end`])[0], /^start-{18}…-{20}end {2}1$/);
});

test("what was not measured is a dash, and zero has no sign", () => {
  const estimates = [null, { value: -0.0001, low: -0.1, high: 0.2 }, { value: -0.01, low: -0.11, high: 0.09 }];
  const lines = table([estimateColumn("E", (estimate) => estimate)], estimates)
    .split("\n")
    .slice(2);
  assert.deepEqual(
    lines.map((line) => line.trim()),
    ["-", "0.000 [-0.100, 0.200]", "-0.010 ±0.100"],
  );
});

/** Feeds a display `[seconds since the last event, done]` of 100, and returns what it wrote. */
function watch(t, isTTY, steps) {
  t.mock.timers.enable({ apis: ["Date"] });
  process.env.TERM = "xterm";
  const written = [];
  const display = new ProgressDisplay({ isTTY, write: (text) => written.push(text) });
  for (const [seconds, done] of steps) {
    t.mock.timers.tick(seconds * 1000);
    display.show({ type: "progress", phase: "score", label: "it", done, total: 100 });
  }
  return written;
}

test("a log gets an occasional plain line, and work that was already done does not set the pace", (t) => {
  const written = watch(t, false, [
    [0, 50],
    [1, 51],
    [19, 60],
    [1, 61],
    [1, 100],
  ]);
  assert.deepEqual(written, ["Scoring it: 50%\n", "Scoring it: 60%, 80 s left\n"]);
});

test("a terminal gets one line, which is wiped at the end", (t) => {
  const written = watch(t, true, [
    [0, 0],
    [5, 50],
    [5, 100],
  ]);
  assert.match(written[1], /█{10}░{10} 50%, 5 s left {2}Scoring it/);
  assert.equal(written.at(-1), "\r\x1b[K");
  assert.ok(!written.join("").includes("\n"));
});
