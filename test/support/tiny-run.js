// `lingrank languages` on the tiny Llama, which a mock hub serves.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { startNode } from "./child.js";
import { mockHub } from "./mock-hub.js";
import { CLI, fixture } from "./paths.js";
import { scratch } from "./scratch.js";

export function tinyHub() {
  const names = ["config.json", "tokenizer.json", "model.safetensors"];
  return mockHub(Object.fromEntries(names.map((name) => [name, readFileSync(fixture(`models/llama/${name}`))])));
}

/** The environment of a machine with empty caches of its own. */
export function newMachine(hub, folder = scratch()) {
  const settings = { HF_ENDPOINT: hub.url, HF_HUB_OFFLINE: "", HF_TOKEN: "", no_proxy: "*" };
  return { ...settings, HF_HOME: folder, HF_HUB_CACHE: join(folder, "hub"), LINGRANK_CACHE: join(folder, "lingrank") };
}

export const tinyArguments = (...options) => [CLI, "languages", "org/tiny", "--json", "--device", "cpu", ...options];

export const startTinyRun = (machine, ...options) => startNode(tinyArguments(...options), machine);

/** The record of a run that succeeded, apart from its timing. */
export async function resultOf(run) {
  const { status, stdout, stderr } = await run.ended;
  assert.equal(status, 0, stderr);
  const { timing, ...result } = JSON.parse(stdout);
  return { result, tokens: timing.tokens };
}
