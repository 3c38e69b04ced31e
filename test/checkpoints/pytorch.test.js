// The files come from torch.save: test/oracles/pytorch_files.py.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readPyTorchCheckpoint } from "../../dist/formats/weights/pytorch/checkpoint.js";
import { readValues } from "../../dist/formats/weights/stored-tensor.js";
import { fixture } from "../support/paths.js";
import { scratch } from "../support/scratch.js";

function floats({ path, offset, shape }) {
  const bytes = readFileSync(path);
  const count = shape.reduce((a, b) => a * b, 1);
  return Array.from({ length: count }, (_, at) => bytes.readFloatLE(offset + 4 * at));
}

const lastHalf = ({ path, offset }) => readFileSync(path).readUInt16LE(offset + 2 * 11);
const readBytes = (bytes) => readPyTorchCheckpoint(join(scratch({ "model.bin": bytes }), "model.bin"));

for (const name of ["zip.bin", "protocol-4.bin", "legacy.bin", "lightning.ckpt"]) {
  test(`finds the floating-point tensors of ${name}`, async () => {
    const tensors = Object.fromEntries((await readPyTorchCheckpoint(fixture(`pytorch/${name}`))).tensors);
    assert.deepEqual(Object.keys(tensors), ["whole", "last_rows", "parameter", "half", "brain", "scalar"]);
    assert.deepEqual(floats(tensors.whole), [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
    assert.deepEqual(tensors.last_rows.shape, [2, 4]);
    assert.deepEqual(floats(tensors.last_rows), [4, 5, 6, 7, 8, 9, 10, 11]);
    assert.deepEqual(floats(tensors.parameter), [0.5, -2]);
    assert.deepEqual(floats(tensors.scalar), [7]);
    assert.deepEqual([tensors.half.type, lastHalf(tensors.half)], ["float16", 0x4980]);
    assert.deepEqual([tensors.brain.type, lastHalf(tensors.brain)], ["bfloat16", 0x4130]);
  });
}

test("reads a Lightning checkpoint's settings", async () => {
  const { settings } = await readPyTorchCheckpoint(fixture("pytorch/lightning.ckpt"));
  assert.deepEqual(settings, { layer_norm: true, rate: 1e-5, sizes: [3, -70000, 2 ** 40], final: null, name: "größe" });
});

test("refuses a pickle that would call Python, and names the call", async () => {
  await assert.rejects(readPyTorchCheckpoint(fixture("pytorch/calls-python.bin")), {
    code: "bad-input",
    message: /calls-python\.bin.*"posix\.getcwd"/,
  });
});

test("reads transposed and sliced tensors as PyTorch does, whole and by rows", async () => {
  const { tensors } = await readPyTorchCheckpoint(fixture("pytorch/transposed.bin"));
  for (const [name, rows] of Object.entries(JSON.parse(readFileSync(fixture("pytorch/transposed.json"))))) {
    assert.deepEqual([...readValues(tensors.get(name))], rows.flat(2), name);
    assert.deepEqual([...readValues(tensors.get(name), [1, 0, 1])], [rows[1], rows[0], rows[1]].flat(2), name);
  }
});

test("refuses a tensor that reaches past its storage", async () => {
  const bytes = readFileSync(fixture("pytorch/zip.bin"));
  const offsetAndShapeOfLastRows = Buffer.from("QK\x04K\x02K\x04", "latin1");
  bytes[bytes.indexOf(offsetAndShapeOfLastRows) + 2] = 5;
  await assert.rejects(readBytes(bytes), /"last_rows" reaches past the end/);
});

test("refuses unfinished downloads and files of other kinds", async () => {
  await assert.rejects(readBytes(readFileSync(fixture("pytorch/legacy.bin")).subarray(0, -1)), /cut short/);
  await assert.rejects(readBytes(readFileSync(fixture("pytorch/zip.bin")).subarray(0, 2000)), { code: "bad-input" });
  await assert.rejects(readBytes("version https://git-lfs.github.com/spec/v1\n"), /does not start as one does/);
});
