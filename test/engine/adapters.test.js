import assert from "node:assert/strict";
import { appendFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openModel } from "../../dist/engine/model/model.js";
import { loadTokenizer } from "../../dist/engine/model/tokenizer.js";
import { hiddenStatesProgram } from "../../dist/engine/programs/hidden-states.js";
import { logitsProgram } from "../../dist/engine/programs/logits.js";
import { runReference } from "../../dist/engine/runtime/reference.js";
import { rankLanguages } from "../../dist/index.js";
import { revisionFolder } from "../../dist/store/folders.js";
import { corpusFolder, madeUpTexts } from "../support/made-up-corpus.js";
import { fixture } from "../support/paths.js";
import { DEVICE, openTinyModel, reconfigured, runOnce, worstError } from "../support/tiny-models.js";

/** An adapter that test/oracles/tiny_adapters.py wrote, pointed at its base model. */
const adapterFolder = (name, fields = {}) =>
  reconfigured(
    `adapters/${name}`,
    (config) => ({ ...config, base_model_name_or_path: fixture(config.base_model_name_or_path), ...fields }),
    "adapter_config.json",
  );

for (const name of readdirSync(fixture("adapters"))) {
  test(`${name}, against peft`, async () => {
    const { model, program, texts, ids, expected, logits, logitTokens } = await openTinyModel(
      name,
      adapterFolder(name),
    );
    const tokenizer = await loadTokenizer(model.repository);
    assert.deepEqual((await tokenizer.encode(texts, { maxTokens: model.maxTokens })).ids, ids);

    const errors = [worstError(await runReference(program, ids, {}), expected, model.width)];
    if (logits) {
      errors.push(
        worstError(await runReference(logitsProgram(model, logitTokens), ids, {}), logits, logitTokens.length),
      );
    }
    assert.ok(Math.max(...errors) <= 0.0001, `relative errors ${errors}`);
  });
}

test("converted weights carry the adapter", async () => {
  const { model, program, ids, expected } = await openTinyModel("added-tokens", adapterFolder("added-tokens"));
  const target = { device: DEVICE, precision: DEVICE === "cpu" ? "int8" : "bfloat16" };
  const error = worstError(await runOnce(program, target, ids), expected, model.width);
  assert.ok(error <= 0.03 * model.blocks, `relative error ${error}`);
});

test("a change to the adapter or to its base gives another signature, other weights and other scores", async () => {
  const base = reconfigured("models/mistral", (config) => config);
  const adapter = adapterFolder("patterns", { base_model_name_or_path: base });
  const options = { corpus: corpusFolder(madeUpTexts(12)), languages: ["deu"], precision: "float32" };
  const [adapted, plain] = [await rankLanguages(adapter, options), await rankLanguages(base, options)];
  assert.notEqual(adapted.languages[0].similarity.value, plain.languages[0].similarity.value);

  const sources = [(await openModel(adapter)).source];
  assert.ok(adapted.signature.includes(sources[0].revision));
  for (const file of [join(base, "config.json"), join(adapter, "adapter_config.json")]) {
    appendFileSync(file, "\n");
    await assert.rejects(openModel(sources.at(-1)), /is not what this run started with/);
    sources.push((await openModel(adapter)).source);
  }
  assert.equal(new Set(sources.map(revisionFolder)).size, 3);
});

for (const [field, value] of [
  ["peft_type", "IA3"],
  ["init_lora_weights", "pissa_niter_4"],
  ["layer_replication", [[0, 2]]],
  ["trainable_token_indices", [3]],
  ["lora_bias", true],
  ["use_qalora", true],
  ["arrow_config", { top_k: 3 }],
  ["alpha_pattern", { "(": 1 }],
  ["base_model_name_or_path", null],
]) {
  test(`an adapter's ${field} is refused by name`, () =>
    assert.rejects(openModel(adapterFolder("patterns", { [field]: value })), {
      code: "unsupported-model",
      message: new RegExp(`adapter_config.json of .*: ${field} is `),
    }));
}

test("a base model that is gone is named, with the field to change", () =>
  assert.rejects(openModel(adapterFolder("patterns", { base_model_name_or_path: "/gone/llama" })), {
    code: "not-found",
    message: /base_model_name_or_path.*gone.llama/,
  }));

test("an adapter for another model is refused, not ignored", async () => {
  for (const [base, message] of [
    ["gpt2", /changes none of the tensors that this run reads/],
    ["qwen3", /the adapter of layers.0.self_attn.q_proj.weight is for the shape \[64,64\]/],
  ]) {
    const model = await openModel(adapterFolder("patterns", { base_model_name_or_path: fixture(`models/${base}`) }));
    await assert.rejects(runReference(hiddenStatesProgram(model, [1]), [[0, 5]], {}), { code: "bad-input", message });
  }
});
