// Damages one valid file in many ways. Each result must be refused with a message, or stay inside the file.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { workerData } from "node:worker_threads";
import fc from "fast-check";
import { readPyTorchCheckpoint } from "../../dist/formats/weights/pytorch/checkpoint.js";
import { readSafetensors } from "../../dist/formats/weights/safetensors.js";
import { ELEMENT_BYTES } from "../../dist/formats/weights/stored-tensor.js";
import { encodeWithSentencePiece } from "../support/sentencepiece.js";

const { format, sample, path, runs } = workerData;
const original = readFileSync(sample);

const tensorsOf = {
  pytorch: async () => (await readPyTorchCheckpoint(path)).tensors.values(),
  safetensors: async () => (await readSafetensors(path)).values(),
  sentencepiece: () => encodeWithSentencePiece(path, "tokenizer.model", ["Ａ ﬁne\tcafe\u0301 東京"]).then(() => []),
}[format];

// Only the header of a safetensors file is parsed.
const parsedBytes = format === "safetensors" ? 8 + original.readUInt32LE() : original.length;
const place = fc.noBias(fc.nat(parsedBytes - 1));
const byte = fc.oneof(fc.noBias(fc.nat(255)), fc.constantFrom(0, 0x7f, 0x80, 0xff, ...Buffer.from("9-e")));
const damage = fc.oneof(
  fc.tuple(place, fc.array(byte, { minLength: 1, maxLength: 4 })).map(([at, bytes]) => (file) => {
    Buffer.from(bytes).copy(file, Math.min(at, file.length));
    return file;
  }),
  fc.tuple(place, place).map(([from, to]) => (file) => {
    Buffer.from(file.subarray(from, from + 24)).copy(file, Math.min(to, file.length));
    return file;
  }),
  fc.tuple(place, place).map(
    ([from, to]) =>
      (file) =>
        Buffer.concat([file.subarray(0, from), file.subarray(to)]),
  ),
);

const readsOrRefuses = fc.asyncProperty(fc.array(damage, { minLength: 1, maxLength: 3 }), async (damages) => {
  const file = damages.reduce((bytes, apply) => apply(bytes), Buffer.from(original));
  writeFileSync(path, file);
  const tensors = await tensorsOf().catch((error) => {
    assert.equal(error.name, "LingrankError", error.stack);
    return [];
  });
  for (const { offset, type, shape } of tensors) {
    assert.ok([offset, ...shape].every((count) => Number.isSafeInteger(count) && count >= 0));
    assert.ok(offset + shape.reduce((a, b) => a * b, ELEMENT_BYTES[type]) <= file.length);
  }
});

await fc.assert(readsOrRefuses, { numRuns: runs, seed: 1, endOnFailure: true });
