// test/oracles/quantised_blocks.py wrote the arrays, their settings and their values, with each method's own library.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { openStoredWeights } from "../../dist/engine/model/quantised.js";
import { openRepository } from "../../dist/hub/repository.js";
import { assertClose } from "../support/close.js";
import { mockHub } from "../support/mock-hub.js";
import { fixture } from "../support/paths.js";
import { refuses } from "../support/refuses.js";
import { packSafetensors, unpackSafetensors } from "../support/safetensors.js";
import { scratch } from "../support/scratch.js";

const SETTINGS = JSON.parse(readFileSync(fixture("quantised/settings.json"), "utf8"));
const MODULE = "model.layers.0.self_attn.k_proj";
const NAME = `${MODULE}.weight`;

function block(name) {
  const { expected, ...arrays } = unpackSafetensors(fixture(`quantised/blocks/${name}.safetensors`));
  const values = new Float32Array(new Uint8Array(expected.bytes).buffer);
  return { settings: structuredClone(SETTINGS[name]), arrays, shape: expected.shape, values };
}

const asJson = (files) => Object.fromEntries(Object.entries(files).map(([file, json]) => [file, JSON.stringify(json)]));
const checkpointOf = async (model, settings) =>
  openStoredWeights(await openRepository(model), settings["config.json"], (name) => [name], {});

async function open({ settings, arrays }, weights = { "model.safetensors": packSafetensors(arrays) }) {
  const checkpoint = await checkpointOf(scratch({ ...asJson(settings), ...weights }), settings);
  return checkpoint.open([NAME], {});
}

function assertValues(tensors, { shape, values }) {
  const tolerance = 2e-7 * Math.max(...values.map(Math.abs));
  assertClose(tensors.read(NAME, shape), values, tolerance);
  const rows = [13, 3, 13, 0, 15];
  const wanted = rows.flatMap((row) => [...values.subarray(row * shape[1], (row + 1) * shape[1])]);
  assertClose(tensors.read(NAME, shape, Int32Array.from(rows)), wanted, tolerance);
}

/** These only round activations, or confirm a default. */
const OPTIONAL = /input_scale|weight_format/;

for (const name of Object.keys(SETTINGS)) {
  const stored = block(name);

  test(`${name} equals its library's reading, whole and by rows`, async () => assertValues(await open(stored), stored));

  test(`${name} is never read wrongly when an array is missing or cut short`, async () => {
    for (const [key, array] of Object.entries(stored.arrays).filter(([key]) => !OPTIONAL.test(key))) {
      const { [key]: _, ...others } = stored.arrays;
      const [length, ...rest] = array.shape;
      const bytes = array.bytes.subarray(array.bytes.length / length);
      const cut = length > 2 ? [{ ...others, [key]: { ...array, shape: [length - 1, ...rest], bytes } }] : [];
      for (const arrays of [others, ...cut]) {
        // Without desc_act, a missing g_idx loses nothing.
        const read = open({ ...stored, arrays }).then((tensors) => assertValues(tensors, stored));
        await read.catch((error) => refuses(Promise.reject(error), /k_proj/));
      }
    }
  });
}

test("a module that was left unquantised is read as it is", async () => {
  const { shape, values } = block("awq");
  const arrays = { [NAME]: { dtype: "F32", shape, bytes: Buffer.from(values.buffer) } };
  for (const settings of Object.values(SETTINGS)) assertValues(await open({ settings, arrays }), { shape, values });
});

test("FP8 is not read where the configuration is silent, nor floats beside a scale", async () => {
  const { settings, arrays, shape, values } = block("fp8-vllm");
  const silent = { "config.json": { model_type: "llama" } };
  await refuses(
    open({ settings: silent, arrays }),
    /is stored as F8_E4M3, but the configuration names no quantisation/,
  );
  arrays[NAME] = { dtype: "F32", shape, bytes: Buffer.from(values.buffer) };
  await refuses(open({ settings, arrays }), /k_proj.weight is float32, not F8_E4M3/);
});

test("the shards of a table share its scale", async () => {
  const { settings, arrays, shape, values } = block("fp8-vllm");
  const weights = packSafetensors({
    "table.shard_1.weight": arrays[NAME],
    "table.weight_scale": arrays[`${NAME}_scale`],
  });
  const checkpoint = await checkpointOf(scratch({ "model.safetensors": weights }), settings);
  const tensors = await checkpoint.open(["table.shard_1.weight"], {});
  assertClose(tensors.read("table.shard_1.weight", shape), values, 1e-7);
});

test("ModelOpt's scales for the inputs are refused, not left out", async () => {
  const stored = block("modelopt-fp8");
  stored.arrays[`${MODULE}.pre_quant_scale`] = stored.arrays[`${NAME}_scale`];
  await refuses(open(stored), /k_proj.pre_quant_scale is not implemented/);
});

test("a g_idx that names a group too many is refused", async () => {
  const stored = block("gptq-4");
  stored.arrays[`${MODULE}.g_idx`].bytes.writeInt32LE(4);
  const tensors = await open(stored);
  assert.throws(() => tensors.read(NAME, stored.shape), /does not give each of 64 columns one of 4 groups/);
});

test("AutoGPTQ's and AutoAWQ's own files serve where config.json is silent", async () => {
  const silent = { "config.json": { model_type: "llama" } };
  const gptq = block("gptq-4");
  const stated = { bits: 4, group_size: 16, desc_act: true, model_file_base_name: "gptq_model-4bit-16g" };
  const weights = { "gptq_model-4bit-16g.safetensors": packSafetensors(gptq.arrays) };
  assertValues(await open({ settings: { ...silent, "quantize_config.json": stated } }, weights), gptq);

  const awq = block("awq");
  const settings = { ...silent, "quant_config.json": { w_bit: 4, q_group_size: 32, version: "GEMM" } };
  assertValues(await open({ ...awq, settings }), awq);
});

/** Each array in a shard of its own, under the name that `rename` gives it. */
function sharded(arrays, rename = (name) => name) {
  const entries = Object.entries(arrays).map(([name, array], at) => [
    rename(name),
    array,
    `model-${at}-of-9.safetensors`,
  ]);
  return {
    ...Object.fromEntries(entries.map(([name, array, file]) => [file, packSafetensors({ [name]: array })])),
    ...asJson({
      "model.safetensors.index.json": { weight_map: Object.fromEntries(entries.map(([name, , file]) => [name, file])) },
    }),
  };
}

test("a tensor's companions are counted and fetched from other shards, and nothing else is", async (t) => {
  const stored = block("gptq-4");
  const files = sharded({
    ...stored.arrays,
    "model.layers.1.self_attn.k_proj.scales": stored.arrays[`${MODULE}.scales`],
  });
  const hub = await mockHub(files);
  t.after(hub.close);
  Object.assign(process.env, { HF_ENDPOINT: hub.url, HF_HOME: scratch(), HF_HUB_CACHE: scratch(), HF_HUB_OFFLINE: "" });
  const needed = [0, 1, 2, 3].map((at) => `model-${at}-of-9.safetensors`);

  const checkpoint = await checkpointOf("tiny/model", stored.settings);
  assert.equal(await checkpoint.missingBytes([NAME]), Buffer.concat(needed.map((file) => files[file])).length);
  assertValues(await checkpoint.open([NAME], {}), stored);
  assert.deepEqual(
    hub
      .downloads()
      .flatMap(({ url }) => /[^/]+\.safetensors$/.exec(url) ?? [])
      .sort(),
    needed,
  );
});

test("torch.compile's wrappers are left out of names", async () => {
  const stored = block("awq");
  const compiled = (name) => `_orig_mod.${name.replace(".self_attn", "._orig_mod.self_attn")}`;
  assertValues(await open(stored, sharded(stored.arrays, compiled)), stored);
});

test("an index of shards that do not exist gives way to those that do", async () => {
  const stored = block("mlx-4");
  const stale = asJson({ "model.safetensors.index.json": { weight_map: { [NAME]: "model-1-of-30.safetensors" } } });
  assertValues(await open(stored, { ...sharded(stored.arrays), ...stale }), stored);
});
