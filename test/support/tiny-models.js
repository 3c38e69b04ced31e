import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { openModel } from "../../dist/engine/model/model.js";
import { hiddenStatesProgram } from "../../dist/engine/programs/hidden-states.js";
import { loadEngine } from "../../dist/engine/runtime/engine.js";
import { readSafetensors } from "../../dist/formats/weights/safetensors.js";
import { readValues } from "../../dist/formats/weights/stored-tensor.js";
import { fixture } from "./paths.js";
import { scratch } from "./scratch.js";

export const TINY_MODELS = readdirSync(fixture("models"));
export const SLOT = { threads: 1, gpu: 0, memoryBytes: 2 ** 32 };
/** The device that the fidelity tests run on. */
export const DEVICE = process.env.DEVICE ?? "cpu";

/** A copy of a fixture's folder in which `change` has rewritten one JSON file. */
export function reconfigured(source, change, file = "config.json") {
  const folder = scratch();
  cpSync(fixture(source), folder, { recursive: true });
  const path = join(folder, file);
  writeFileSync(path, JSON.stringify(change(JSON.parse(readFileSync(path, "utf8")))));
  return folder;
}

/**
 * A model that test/oracles/tiny_models.py wrote, with the pooled states that transformers gave for its texts,
 * and a decoder's logits. `variant` names the results of another configuration.
 */
export async function openTinyModel(name, folder = fixture(`models/${name}`), variant = "") {
  const model = await openModel(folder);
  const { texts, ids, logitTokens } = JSON.parse(readFileSync(join(folder, "expected/texts.json"), "utf8"));
  const stored = await readSafetensors(join(folder, "expected/states.safetensors"));
  const [expected, logits] = ["states", "logits"]
    .map((key) => stored.get(posix.join(variant, key)))
    .map((tensor) => tensor && ids.map((_, row) => readValues(tensor, [row])));
  const layers = Array.from({ length: model.blocks }, (_, index) => index + 1);
  return { model, program: hiddenStatesProgram(model, layers), texts, ids, expected, logits, logitTokens };
}

/** Other configurations of a tiny model's weights, by name. */
export function variantsOf(name) {
  const path = fixture(`models/${name}/expected/variants.json`);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {};
}

export const openVariant = (name, variant) =>
  openTinyModel(
    name,
    reconfigured(`models/${name}`, () => variantsOf(name)[variant]),
    variant,
  );

/**
 * The model as `precision` can be judged on it. Rounding may send a token to another expert, which with random weights
 * changes everything, so then each token goes to all of them.
 */
export const openTinyModelFor = (name, precision) =>
  precision !== "float32" && variantsOf(name)["every expert"] ? openVariant(name, "every expert") : openTinyModel(name);

export async function runOnce(program, target, sequences, slot = SLOT) {
  const engine = await loadEngine(program, target, slot);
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
