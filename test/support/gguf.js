import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { openModel } from "../../dist/engine/model/model.js";
import { loadTokenizer } from "../../dist/engine/model/tokenizer.js";
import { hiddenStatesProgram } from "../../dist/engine/programs/hidden-states.js";
import { logitsProgram } from "../../dist/engine/programs/logits.js";
import { runReference } from "../../dist/engine/runtime/reference.js";
import { readGgufHeader } from "../../dist/formats/weights/gguf/header.js";
import { GgufMetadata } from "../../dist/formats/weights/gguf/metadata.js";
import { ggufTokenizer } from "../../dist/formats/weights/gguf/vocabulary.js";
import { readSafetensors } from "../../dist/formats/weights/safetensors.js";
import { readValues } from "../../dist/formats/weights/stored-tensor.js";
import { openRepository } from "../../dist/hub/repository.js";
import { fixture } from "./paths.js";
import { scratch } from "./scratch.js";
import { worstError } from "./tiny-models.js";

export const headerOf = (bytes) =>
  readGgufHeader({
    label: "x",
    size: bytes.length,
    read: async (start, length) => bytes.subarray(start, start + length),
  });

/** The ids that the vocabulary in a file gives, with its pre-tokenizer or with `pre`. */
export async function ggufIds(path, texts, pre) {
  const metadata = new GgufMetadata(path, (await headerOf(readFileSync(path))).metadata);
  if (pre) metadata.set("tokenizer.ggml.pre", pre);
  const tokenizer = await loadTokenizer(await openRepository(scratch({ "tokenizer.json": ggufTokenizer(metadata)() })));
  return (await tokenizer.encode(texts, { maxTokens: Infinity })).ids;
}

/** The model `name` gives what transformers gave for the file at `path`, which test/oracles/gguf_models.py wrote. */
export async function assertLikeTransformers(path, name = path) {
  const original = fixture(`models/${basename(path).split(/[+.]/)[0]}/expected`);
  const own = path.replace(/gguf$/, "safetensors");
  const stored = await readSafetensors(existsSync(own) ? own : `${original}/states.safetensors`);
  const { texts, ids, logitTokens } = JSON.parse(readFileSync(`${original}/texts.json`, "utf8"));
  const model = await openModel(name);
  const tokenizer = await loadTokenizer(model.repository);
  assert.deepEqual((await tokenizer.encode(texts, { maxTokens: model.maxTokens })).ids, ids);

  const layers = Array.from({ length: model.blocks }, (_, index) => index + 1);
  for (const [key, program, width] of [
    ["states", hiddenStatesProgram(model, layers), model.width],
    ["logits", logitsProgram(model, logitTokens), logitTokens.length],
  ]) {
    const expected = ids.map((_, row) => readValues(stored.get(key), [row]));
    const error = worstError(await runReference(program, ids, {}), expected, width);
    assert.ok(error <= 0.0001, `relative error ${error} in the ${key}`);
  }
}
