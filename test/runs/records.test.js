import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import { loadRun, renderReport } from "../../dist/index.js";
import { runRecordSchema } from "../../dist/record/run.js";
import { jsonPieces } from "../../dist/runs/json.js";
import { fixture } from "../support/paths.js";
import { KINDS, stored, storedPath } from "../support/records.js";
import { scratch } from "../support/scratch.js";

const saved = (contents) => scratch({ "run.json": typeof contents === "string" ? contents : JSON.stringify(contents) });

test("the stored records of every format still load and report", async () => {
  assert.deepEqual(runRecordSchema.options.map(({ shape }) => shape.kind.value).sort(), [...KINDS, "translate"].sort());
  for (const format of readdirSync(fixture("records"))) {
    for (const kind of KINDS) {
      const record = await loadRun(fixture(`records/${format}/${kind}.json`));
      assert.equal(record.kind, kind);
      assert.match(await renderReport([record]), /<h1>.+<\/h1>/);
    }
  }
});

test("an older translations record says what qualified its languages, and keeps all that it held", async () => {
  const record = await loadRun(storedPath("translations"));
  assert.deepEqual(
    record.languages.map(({ qualifiedBy }) => qualifiedBy),
    stored("translations").languages.map(({ outcome }) => (outcome === "neither" ? null : "this-run")),
  );
  const kept = (old, now) =>
    Object(old) === old ? Object.keys(old).every((key) => kept(old[key], now[key])) : old === now;
  assert.ok(kept(stored("translations"), record));
});

test("Ajv accepts the stored records under the JSON Schema, and refuses a damaged one", async () => {
  await import("../../scripts/schema.js");
  const schema = JSON.parse(readFileSync(new URL("../../dist/run.schema.json", import.meta.url), "utf8"));
  const validate = new Ajv({ strict: false }).compile(schema);
  for (const kind of KINDS) assert.ok(validate({ ...stored(kind), addedLater: 1 }), kind);
  const damaged = stored("languages");
  damaged.languages[0].alignment = 0.2;
  assert.equal(validate(damaged), false);
});

test("a record is read with a byte-order mark, CRLF and unknown fields", async () => {
  const text = JSON.stringify({ ...stored("compare"), addedLater: 1 }, null, 1).replaceAll("\n", "\r\n");
  assert.deepEqual(await loadRun(saved(`\ufeff${text}`)), await loadRun(storedPath("compare")));
});

test("what cannot be loaded is named", async () => {
  const damaged = stored("languages");
  damaged.languages[1].pairs = "six";
  for (const [path, message] of [
    [saved({ format: 2, kind: "novel" }), /has format 2, and lingrank \S+ reads up to format 1\. Update lingrank/],
    [saved(damaged), /damaged at languages\.1\.pairs/],
    [saved('{"format": 1, "ki'), /cannot read this run record/],
    [saved("null"), /not a run record/],
    [saved({ format: 1, kind: "plan" }), /not a run record/],
    [scratch(), /no file or folder .*run\.json/],
    [join(scratch(), "absent"), /no file or folder .*absent/],
  ]) {
    await assert.rejects(loadRun(path), { name: "LingrankError", message });
  }
  await assert.rejects(loadRun(storedPath("score"), ["languages"]), /expected a run of kind languages, not score/);
});

test("JSON in pieces is the same data, without terminal controls", () => {
  const rows = Array.from({ length: 30_000 }, (_, index) => ({
    text: "a\n  1\u009b\u202e",
    values: [index, null, -1],
  }));
  const data = { none: [], numbers: [1, null], rows, nested: { lists: [[1], []] } };
  const pieces = [...jsonPieces({ skipped: undefined, ...data })];
  assert.ok(pieces.length > 1);
  assert.deepEqual(JSON.parse(pieces.join("")), data);
  assert.doesNotMatch(pieces.join(""), /[\u009b\u202e]/);
});
