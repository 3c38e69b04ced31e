// The oracle is Python's huggingface_hub, on the real hub's small files.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { openRepository } from "../../dist/hub/repository.js";
import { needs, PYTHON } from "../support/needs.js";
import { scratch } from "../support/scratch.js";

const MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct";
const python = (code, env) =>
  execFileSync(PYTHON, ["-c", `import huggingface_hub as hub\n${code}`], {
    encoding: "utf8",
    env: { ...process.env, ...env },
  }).trim();

test("each side finds, with no network, what the other downloaded", needs("python"), async () => {
  delete process.env.HF_HUB_CACHE;
  process.env.HF_HOME = scratch();
  const ours = await (await openRepository(MODEL)).fetch("config.json");
  const check = `print(hub.hf_hub_download("${MODEL}", "config.json"), hub.scan_cache_dir().warnings)`;
  assert.equal(python(check, { HF_HUB_OFFLINE: "1" }), `${ours} []`);

  process.env.HF_HOME = scratch();
  const theirs = python(`print(hub.hf_hub_download("${MODEL}", "config.json"))`);
  assert.equal(await (await openRepository(MODEL)).missingBytes(["config.json"]), 0);
  process.env.HF_HUB_OFFLINE = "1";
  assert.equal(await (await openRepository(MODEL)).fetch("config.json"), theirs);
});
