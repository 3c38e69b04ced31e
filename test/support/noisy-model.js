import { closeSync, cpSync, openSync, writeSync } from "node:fs";
import { basename, join } from "node:path";
import { readSafetensors } from "../../dist/formats/weights/safetensors.js";
import { ELEMENT_BYTES } from "../../dist/formats/weights/stored-tensor.js";
import { openRepository } from "../../dist/hub/repository.js";
import { normals } from "./numbers.js";
import { scratch } from "./scratch.js";

/** A copy of a float32 or bfloat16 model in which the tensors that match `names` are as they were before training. */
export async function withNoise(model, names, spread = 0.04) {
  const [repository, folder, normal] = [await openRepository(model), scratch(), normals(1)];
  const files = [...repository.files.keys()].filter((file) => /^(model\.safetensors|[^/]+\.json)$/.test(file));
  for (const file of files) cpSync(await repository.fetch(file), join(folder, basename(file)), { dereference: true });
  const path = join(folder, "model.safetensors");
  const weights = openSync(path, "r+");
  for (const [name, { offset, shape, type }] of await readSafetensors(path)) {
    if (!names.test(name)) continue;
    const values = new Float32Array(shape.reduce((a, b) => a * b)).map(() => (shape[1] ? spread * normal() : 1));
    const stored = ELEMENT_BYTES[type] === 4 ? values : new Uint16Array(values.buffer).filter((_, at) => at % 2);
    writeSync(weights, stored, 0, stored.byteLength, offset);
  }
  closeSync(weights);
  return folder;
}
