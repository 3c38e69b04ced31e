// Needs 2 GB of disk.

import assert from "node:assert/strict";
import { constants } from "node:buffer";
import { statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { loadRun } from "../../dist/runs/load.js";
import { start } from "../support/child.js";
import { cohereServer } from "../support/cohere-server.js";
import { oneFile } from "../support/one-file.js";
import { CLI } from "../support/paths.js";
import { scratch } from "../support/scratch.js";

test("a score run that is longer than any string is printed, saved and read again", async (t) => {
  await cohereServer(t);
  // Every solution's row repeats the source.
  const source = "The ferry leaves at seven. ".repeat(20_000).trim();
  const solutions = Array.from({ length: 1000 }, (_, at) => `s${at}`);
  const input = oneFile("wide.csv", `language,source,${solutions}\nde,${source},${solutions.map(() => "Die Fähre")}\n`);
  const folder = scratch();
  const command = '"$0" "$1" score "$2" --metrics cohere --out "$3/run" > "$3/printed.csv"';
  const { status, stderr } = await start("sh", ["-c", command, process.execPath, CLI, input, folder]).ended;
  assert.equal(status, 0, stderr);

  const [printed, saved] = ["printed.csv", "run/scores.csv"].map((name) => statSync(join(folder, name)).size);
  assert.ok(printed > constants.MAX_STRING_LENGTH);
  assert.equal(printed, saved);
  const { rows } = await loadRun(join(folder, "run"), ["score"]);
  assert.deepEqual(rows.map(({ solution }) => solution).sort(), solutions.sort());
  assert.ok(rows.every((row) => row.source === source && row.translation === "Die Fähre"));
});
