import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openModel } from "../../dist/engine/model/model.js";
import { hiddenStatesProgram } from "../../dist/engine/programs/hidden-states.js";
import { toHalf } from "../../dist/formats/weights/floats.js";
import { readSafetensors } from "../../dist/formats/weights/safetensors.js";
import { readValues } from "../../dist/formats/weights/stored-tensor.js";
import { rankLanguages } from "../../dist/index.js";
import { assertClose } from "../support/close.js";
import { corpusFolder, madeUpTexts } from "../support/made-up-corpus.js";
import { mockHub } from "../support/mock-hub.js";
import { fixture } from "../support/paths.js";
import { scratch } from "../support/scratch.js";
import { reconfigured, runOnce } from "../support/tiny-models.js";

const FLOAT32 = { device: "cpu", precision: "float32" };
const corpus = corpusFolder(madeUpTexts(12));

/** Serves a tiny model, with `fields` changed, on an empty cache. Returns a function that lists the weights fetched. */
async function publish(t, name, fields = {}) {
  const folder = reconfigured(`models/${name}`, (config) => ({ ...config, ...fields }));
  const names = readdirSync(folder).filter((file) => file !== "expected");
  const hub = await mockHub(Object.fromEntries(names.map((file) => [file, readFileSync(join(folder, file))])));
  t.after(hub.close);
  Object.assign(process.env, { HF_ENDPOINT: hub.url, HF_HOME: scratch(), HF_HUB_CACHE: scratch(), HF_HUB_OFFLINE: "" });
  return () => hub.downloads().flatMap(({ url }) => /[^/]+\.safetensors$/.exec(url) ?? []);
}

const quantised = (method, settings) => ({ quantization_config: { quant_method: method, ...settings } });
const compressed = (settings) => quantised("compressed-tensors", settings);

for (const [name, fields, message] of [
  ["llama", { model_type: "mamba" }, /the architecture "mamba"/],
  ["llama", quantised("hqq"), /quant_method is "hqq". Only fp8, .* Name the model that it was made from/],
  ["llama", quantised("exl2", { bits: 4 }), /quant_method is "exl2"/],
  ["llama", quantised("fp8", { weight_scale_semantics: "inverse" }), /GPTQModel's FP8 is not/],
  ["llama", quantised("modelopt", { quant_algo: "W4A16_AWQ" }), /quant_algo is "W4A16_AWQ"/],
  ["llama", quantised("awq", { version: "GEMV" }), /version is "gemv"/],
  ["llama", quantised("gptq", { bits: 4, checkpoint_format: "marlin" }), /checkpoint_format is "marlin"/],
  ["llama", quantised("gptq", { bits: 4, rotation: "hadamard" }), /Online rotations are not/],
  ["llama", compressed({ format: "marlin-24" }), /format is "marlin-24". Only pack-quantized/],
  ["llama", compressed({ format: "dense", config_groups: { all: { weights: {} } } }), /before they were rounded/],
  ["llama", compressed({ sparsity_config: { format: "sparse-24-bitmask" } }), /sparsity_config.format is "sparse/],
  ["llama", compressed({ transform_config: { config_groups: { u: { apply: [{ location: "input" }] } } } }), /Online/],
  ["llama", { quantization: { bits: 4, group_size: 64, lm_head: { bits: 1 } } }, /lm_head.bits is 1/],
  ["qwen4", { quantization: { bits: 4, group_size: 64 } }, /mlx is not read for qwen4_text/],
  ["bloom", quantised("awq"), /awq is not read for bloom/],
  ["gpt2", quantised("gptq", { bits: 4 }), /gptq is not read for gpt2/],
  ["llama", { rope_scaling: { type: "mrope" } }, /rope_scaling.rope_type is .*mrope/],
  ["llama", { rope_scaling: { rope_type: "llama3", factor: 8 } }, /rope_scaling.low_freq_factor is missing/],
  ["llama", { hidden_act: "xielu" }, /hidden_act is "xielu"/],
  ["llama", { head_dim: 100 }, /head_dim is 100/],
  ["llama", { num_key_value_heads: 3 }, /num_key_value_heads is 3/],
  ["llama-sharded", { partial_rotary_factor: 1 / 3 }, /partial_rotary_factor is 0.33/],
  ["llama", { is_causal: false }, /is_causal is false/],
  ["qwen", { use_cache_quantization: true }, /use_cache_quantization is true/],
  ["qwen3", { layer_types: ["linear_attention", "full_attention"] }, /layer_types.0 is "linear_attention"/],
  ["gemma3-text", { use_bidirectional_attention: true }, /use_bidirectional_attention is true/],
  ["gemma3", { text_config: { attn_logit_softcapping: 50 } }, /text_config.attn_logit_softcapping is 50/],
  ["phi3", { rope_scaling: { type: "longrope", short_factor: [1] } }, /rope_scaling is /],
  ["cohere", { use_qk_norm: true }, /use_qk_norm is true/],
  ["bloom", { apply_residual_connection_post_layernorm: true }, /apply_residual_connection_post_layernorm is true/],
]) {
  test(`${name} with ${JSON.stringify(fields)} is refused before any weights are fetched`, async (t) => {
    const fetched = await publish(t, name, fields);
    await assert.rejects(rankLanguages("tiny/model", { corpus }), { code: "unsupported-model", message });
    assert.deepEqual(fetched(), []);
  });
}

test("only the shards that hold the probed blocks are fetched", async (t) => {
  const fetched = await publish(t, "llama-sharded");
  const index = JSON.parse(readFileSync(fixture("models/llama-sharded/model.safetensors.index.json"), "utf8"));
  const shards = (pattern) =>
    new Set(Object.entries(index.weight_map).flatMap(([name, shard]) => (pattern.test(name) ? shard : [])));
  const needed = shards(/embed_tokens|layers\.0\./);
  assert.ok(needed.size < shards(/./).size);

  await runOnce(hiddenStatesProgram(await openModel("tiny/model"), [1]), FLOAT32, [[0, 5]]);
  assert.deepEqual(fetched().sort(), [...needed].sort());
});

test("positions are limited to those for which the rotary frequencies hold", async () => {
  assert.equal((await openModel(fixture("models/phi3"))).maxTokens, 64);
});

/** A copy of the tiny Llama in which each weight is multiplied by `factor(tensor, row, column)`. */
async function rescaledLlama(factor) {
  const folder = reconfigured("models/llama", (config) => config);
  const path = join(folder, "model.safetensors");
  const bytes = readFileSync(path);
  for (const [name, tensor] of await readSafetensors(path)) {
    const columns = tensor.shape.at(-1);
    const values = readValues(tensor).map((value, i) => value * factor(name, Math.floor(i / columns), i % columns));
    bytes.set(new Uint8Array(toHalf(values, tensor.type).buffer), tensor.offset);
  }
  writeFileSync(path, bytes);
  return folder;
}

test("auto keeps int8 for a tame model, and gives it up for the same model with outliers", async () => {
  const tame = (name) => (/o_proj|down_proj/.test(name) ? 2 ** -5 : 1);
  // One channel of each MLP is made huge and then small again, which changes nothing in exact arithmetic.
  const outlier = (name, row, column) => {
    if (name.includes("up_proj") && row === 7) return 2 ** 14;
    return name.includes("down_proj") && column === 7 ? 2 ** -14 : 1;
  };
  const plain = await rescaledLlama(tame);
  const spiky = await rescaledLlama((...at) => tame(...at) * outlier(...at));
  const notices = [];
  const onProgress = (event) => event.type === "notice" && notices.push(event.message);
  // With the loss, smoothing would tame the outlier.
  const rank = (model, precision) =>
    rankLanguages(model, { corpus, device: "cpu", loss: false, precision, onProgress });
  const score = ({ languages }) => languages.find(({ id }) => id === "swh").similarity.value;

  const control = await rank(plain, "auto");
  assert.equal(control.settings.precision, "int8");
  const checked = await rank(spiky, "auto");
  assert.notEqual(checked.settings.precision, "int8");
  assert.match(notices.join(), /int8 is too inexact/);
  assertClose(score(checked), score(control), 0.003);
  assert.ok(Math.abs(score(await rank(spiky, "int8")) - score(checked)) > 0.003);
});
