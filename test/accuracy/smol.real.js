import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { measureAccuracy } from "../../dist/index.js";
import { dataPath, needs } from "../support/needs.js";
import { SMOL } from "../support/ntrex.js";
import { fixture } from "../support/paths.js";
import "../support/scratch.js";

/** From transformers: bench/peers/accuracy.py MODEL TASK --limit 25 --languages ca da hr id nl pt ro sv */
const { picked, tokens } = JSON.parse(readFileSync(fixture("accuracy/smollm2.json"), "utf8"));

test("in float32, SmolLM2 picks transformers' letters on 200 ARC questions", needs("mcq/okapi"), async () => {
  const task = dataPath("mcq/okapi/datasets/m_arc");
  const record = await measureAccuracy(SMOL, { task, languages: Object.keys(picked), limit: 25, precision: "float32" });
  const ours = Object.fromEntries(record.languages.map(({ id, perQuestion }) => [id, perQuestion.picked]));
  assert.equal(Object.values(ours).join("").length, 200);
  assert.deepEqual([ours, record.timing.tokens], [picked, tokens]);
});
