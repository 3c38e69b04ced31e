// The control of privacy.test.js. It has no network, so that onnxruntime can report nothing.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { needs } from "../support/needs.js";
import { CLI, fixture } from "../support/paths.js";
import { scratch } from "../support/scratch.js";

/** Makes lingrank's opt-out do nothing, by keeping it from the real environment. */
const UNDO = "data:text/javascript,process.env = { ...process.env }";

test("without the opt-out, onnxruntime does leave its device id in the home folder", needs("unshare"), () => {
  const home = scratch();
  const env = { PATH: process.env.PATH, HOME: home, XDG_CACHE_HOME: home, LINGRANK_CACHE: scratch() };
  const command = [CLI, "languages", fixture("models/llama"), "--languages", "de", "--limit", "8", "--device", "cpu"];
  execFileSync("unshare", ["--map-root-user", "--net", process.execPath, "--import", UNDO, ...command], {
    env,
    stdio: "pipe",
  });
  assert.notDeepEqual(readdirSync(home), []);
});
