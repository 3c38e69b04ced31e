import { readdirSync, readFileSync } from "node:fs";
import { loadEngine } from "../../dist/engine/engine.js";
import { openModel } from "../../dist/engine/model.js";
import { probeProgram } from "../../dist/engine/probe.js";
import { readSafetensors } from "../../dist/formats/safetensors.js";
import { readValues } from "../../dist/formats/tensor-values.js";
import { fixture } from "./paths.js";
import "./scratch.js";

export const TINY_MODELS = readdirSync(fixture("models"));
export const SEAT = { threads: 1, gpu: 0, memoryBytes: 2 ** 32 };
/** The device that the fidelity tests run on. */
export const DEVICE = process.env.DEVICE ?? "cpu";

/** A model that test/oracles/tiny_models.py wrote, with the pooled states that transformers gave for its texts. */
export async function openTinyModel(name, folder = fixture(`models/${name}`)) {
  const model = await openModel(folder);
  const { texts, ids } = JSON.parse(readFileSync(fixture(`models/${name}/expected/texts.json`), "utf8"));
  const states = (await readSafetensors(fixture(`models/${name}/expected/states.safetensors`))).get("states");
  const layers = Array.from({ length: model.blocks }, (_, index) => index + 1);
  const expected = ids.map((_, row) => readValues(states, [row]));
  return { model, program: probeProgram(model, layers), texts, ids, expected };
}

export async function runOnce(program, target, sequences, seat = SEAT) {
  const engine = await loadEngine(program, target, seat);
  try {
    return await engine.run(sequences);
  } finally {
    await engine.release();
  }
}

/** The largest error of any vector of `width` values, relative to that vector's length. */
export function worstError(actual, expected, width) {
  const errors = expected.flatMap((row, index) =>
    Array.from({ length: row.length / width }, (_, part) => {
      const wanted = row.subarray(part * width, (part + 1) * width);
      return Math.hypot(...wanted.map((value, i) => value - actual[index][part * width + i])) / Math.hypot(...wanted);
    }),
  );
  return Math.max(...errors);
}
