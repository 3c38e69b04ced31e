import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openModel } from "../../dist/engine/model/model.js";
import { openRepository } from "../../dist/hub/repository.js";
import { clearCache, listCache, planLanguages, rankLanguages } from "../../dist/index.js";
import { setEnvironment } from "../support/environment.js";
import { assertLikeTransformers } from "../support/gguf.js";
import { corpusFolder, madeUpTexts } from "../support/made-up-corpus.js";
import { useHub } from "../support/mock-hub.js";
import { fixture } from "../support/paths.js";
import { refuses } from "../support/refuses.js";
import { filesIn, scratch } from "../support/scratch.js";

const LLAMA = fixture("gguf/models/llama.gguf");
const GEMMA = fixture("gguf/models/gemma3+ollama.gguf");
const [llama, gemma] = [LLAMA, GEMMA].map((path) => readFileSync(path));
/** The tiny Phi-3, after `llama-gguf-split --split-max-tensors 9`. */
const PHI = fixture("gguf/split/phi3.gguf");
const parts = filesIn(fixture("gguf/split"));
const [FIRST, SECOND] = Object.keys(parts).sort();
const options = { corpus: corpusFolder(madeUpTexts(8)), device: "cpu", precision: "float32" };

const sourceOf = async (name) => (await openRepository(name)).source;
const wholeDownloads = (hub) => hub.downloads().filter(({ headers }) => !headers.range);

/** A copy in which the first `text` is written over, from `skip` bytes into it. */
function patched(bytes, text, replacement, skip = 0) {
  const copy = Buffer.from(bytes);
  assert.ok(copy.includes(text), text);
  copy.write(replacement, copy.indexOf(text) + skip, "latin1");
  return copy;
}

test("a split model opens by any part or by its folder, and only its own files count", async () => {
  const folder = scratch({ ...parts, "mmproj-F16.gguf": "", "imatrix.gguf": "", "config.json": "{}" });
  await assertLikeTransformers(PHI, folder);
  const source = await sourceOf(folder);
  assert.equal(source.name, join(folder, FIRST));

  writeFileSync(join(folder, "other-Q8_0.gguf"), llama);
  assert.deepEqual(await sourceOf(join(folder, SECOND)), source);
  await refuses(openModel(folder), /holds 2 GGUF models. Name one: .*other-Q8_0.gguf, .*phi3-00001-of-00002.gguf/);
  writeFileSync(join(folder, SECOND), patched(parts[SECOND], "split.tensors.count", "X"));
  await refuses(openModel(source), /not what this run started with/);

  const nested = scratch({ [`Q8_0/${FIRST}`]: parts[FIRST], [`Q8_0/${SECOND}`]: parts[SECOND] });
  assert.deepEqual(await sourceOf(nested), { ...source, name: join(nested, "Q8_0", FIRST) });
  await refuses(openModel(scratch({ [SECOND]: parts[SECOND] })), /lacks phi3-00001-of-00002.gguf/);
  await refuses(openModel(scratch({ "renamed.gguf": parts[FIRST] })), /is part 1 of 2/);
  await refuses(openModel(scratch({ "cut.gguf": llama.subarray(0, 100_000) })), /cut.gguf is not a whole GGUF file/);
  await refuses(openModel(join(folder, "typo.gguf")), /There is no file .*typo.gguf/);
});

test("a folder with the original's weights is that model, whatever GGUF files it has", async () => {
  const folder = scratch({ ...filesIn(fixture("models/qwen3")), "model-F16.gguf": llama });
  assert.equal((await openModel(folder)).family, "qwen3");
});

test("a tag chooses among a repository's models, and the source opens the same one again", async (t) => {
  const names = ["m-Q4_K.gguf", "m-Q4_K_M.gguf", "m-UD-Q4_K_XL.gguf", "m.bf16.gguf", "m.f16.gguf", "mmproj-F16.gguf"];
  names.push("Q8_0/m-00001-of-00002.gguf", "Q8_0/m-00002-of-00002.gguf", "a-Q6_K.gguf", "b c-Q6_K.gguf", "config.json");
  const hub = await useHub(t, Object.fromEntries(names.map((name) => [name, ""])));
  const revisions = new Map();
  for (const [name, tag, ...files] of [
    ["org/m:q4_k", "Q4_K", names[0]],
    ["hf.co/org/m:Q4_K_M", "Q4_K_M", names[1]],
    [`org/m:Q4_K_M@${hub.commit()}`, "Q4_K_M", names[1]],
    ["org/m:Q4_K_XL@v1", "UD-Q4_K_XL", names[2]],
    ["org/m:F16", "F16", names[4]],
    ["org/m:Q8_0", "Q8_0", names[6], names[7]],
    [`https://huggingface.co/org/m/blob/main/${names[7]}`, "Q8_0", names[6], names[7]],
    ["https://huggingface.co/org/m/resolve/main/b%20c-Q6_K.gguf?download=true", names[9], names[9]],
  ]) {
    const { source, ggufParts } = await openRepository(name);
    assert.deepEqual([source.name, ...ggufParts], [`org/m:${tag}`, ...files]);
    assert.deepEqual(await sourceOf(`${source.name}@${source.revision}`), source);
    revisions.set(source.revision, tag);
  }
  assert.equal(revisions.size, 6);
  await refuses(openModel("org/m"), /holds 8 GGUF models. Name one: org\/m:Q4_K, org\/m:Q4_K_M, /);
  await refuses(openModel("org/m:Q6_K"), /Name one: org\/m:a-Q6_K.gguf, org\/m:b c-Q6_K.gguf\./);
  await refuses(openModel("org/m:Q4"), /no GGUF file for Q4. It has org\/m:Q4_K, /);
});

test("two quantisations of a repository are planned from headers, kept apart, and run again offline", async (t) => {
  const hub = await useHub(t, { "m-Q8_0.gguf": llama, "m-Q4_0.gguf": gemma });
  setEnvironment(t, { HF_TOKEN: "secret", LINGRANK_CACHE: scratch() });
  const plan = await planLanguages("org/m:Q8_0", options);
  assert.equal(plan.steps[0].downloadBytes, llama.length);
  assert.deepEqual(wholeDownloads(hub), []);
  assert.ok(hub.downloads().every(({ headers }) => headers.authorization === "Bearer secret"));

  const lossOf = async (name) => (await rankLanguages(name, options)).languages[0].bitsPerByte.value;
  const losses = [await lossOf("org/m:Q8_0"), await lossOf("org/m:Q4_0")];
  assert.notEqual(losses[0], losses[1]);
  assert.equal(wholeDownloads(hub).length, 2);

  process.env.HF_HUB_OFFLINE = "1";
  const stored = async () => (await listCache()).models.filter(({ scores }) => scores > 0).map(({ model }) => model);
  assert.deepEqual((await stored()).sort(), ["org/m:Q4_0", "org/m:Q8_0"]);
  await assert.rejects(clearCache(["org/m:Q8_0"], { parts: ["downloads"] }), /To remove them, clear org\/m\./);
  await clearCache(["org/m:Q8_0"]);
  assert.deepEqual(await stored(), ["org/m:Q4_0"]);
  await assertLikeTransformers(LLAMA, "org/m:Q8_0");
});

test("a header arrives after a dropped connection, and from a server that ignores ranges", async (t) => {
  const hub = await useHub(t, { "only.gguf": llama });
  hub.intercept = (request, response) => {
    if (!request.headers.range) return false;
    return hub.downloads().length === 1 ? response.destroy() : response.end(llama);
  };
  await assertLikeTransformers(LLAMA, "org/ranges");
});

const typeOfEmbeddings = "token_embd.weight".length + 4 + 2 * 8;
for (const [bytes, message] of [
  [patched(llama, "token_embd.weight", "\x10", typeOfEmbeddings), /stores tensors as IQ2_XXS. .*such as Q4_K_M/],
  [patched(llama, "llama", "mamba"), /the architecture "mamba". .* runs: .*llama/],
  [patched(llama, "gpt-2", "other"), /the pre-tokenizer "other"/],
  [patched(llama, "gpt2", "rwkv"), /tokenizer is of the kind "rwkv"/],
  [patched(llama, "model", "other"), /not a model/],
  [patched(llama, "blk.1.ffn_norm", "blk.1.ffn_more"), /does not know \(blk.1.ffn_more.weight\)/],
  [patched(llama, "blk.1.ffn_norm", "blk.9.ffn_norm"), /has no tensor blk.1.ffn_norm.weight/],
  [patched(llama, "llama.attention.key_length", "\x18", 30), /the header of org\/\w+:Q4_K_M: head_dim is 24/],
]) {
  test(`refused before the download: ${message.source}`, async (t) => {
    const hub = await useHub(t, { "m-Q4_K_M.gguf": bytes });
    await refuses(rankLanguages("org/refused", options), message);
    assert.deepEqual(wholeDownloads(hub), []);
  });
}

/** An Ollama store with these manifests, each a list of layers as [kind, contents]. */
function ollamaStore(manifests) {
  const files = {};
  function blob(contents) {
    const hash = createHash("sha256").update(contents).digest("hex");
    files[`blobs/sha256-${hash}`] = contents;
    return { digest: `sha256:${hash}`, size: contents.length };
  }
  for (const [path, layers] of Object.entries(manifests)) {
    const described = layers.map(([kind, contents]) => ({
      mediaType: `application/vnd.ollama.image.${kind}`,
      ...blob(contents),
    }));
    const manifest = JSON.stringify({ layers: described });
    const absent = { digest: `sha256:${"0".repeat(64)}` };
    files[path] = path.startsWith("manifests-v2") ? JSON.stringify({ manifests: [absent, blob(manifest)] }) : manifest;
  }
  return files;
}

test("ollama: finds a model by the name that Ollama lists", async (t) => {
  const weights = (bytes) => [
    ["model", bytes],
    ["template", "{{ .Prompt }}"],
  ];
  const library = "manifests/registry.ollama.ai/library";
  const files = ollamaStore({
    [`${library}/tiny/latest`]: weights(llama),
    [`${library}/tiny/tuned`]: [...weights(llama), ["adapter", "GGUF"]],
    [`${library}/tiny/cloud`]: [],
    "manifests/hf.co/org/m/Q8_0": weights(llama),
    "manifests-v2/ollama.com/me/other/1b": weights(gemma),
  });
  const home = scratch(
    Object.fromEntries(Object.entries(files).map(([path, bytes]) => [`.ollama/models/${path}`, bytes])),
  );
  setEnvironment(t, { HOME: home, USERPROFILE: home, OLLAMA_MODELS: "" });
  const source = await sourceOf("ollama:library/Tiny");
  assert.equal(source.name, "ollama:tiny:latest");

  process.env.OLLAMA_MODELS = scratch(files);
  await assertLikeTransformers(LLAMA, source);
  await assertLikeTransformers(GEMMA, "ollama:me/other:1b");
  assert.equal((await sourceOf("ollama:hf.co/org/m:q8_0")).revision, source.revision);
  await refuses(openModel("ollama:tiny:tuned"), /has an adapter/);
  await refuses(openModel("ollama:tiny:cloud"), /no GGUF weights/);
  await refuses(openModel("ollama:tiny:8b"), /no model tiny:8b .* it has .*tiny:latest.*ollama pull tiny:8b/);

  process.env.OLLAMA_MODELS = scratch(ollamaStore({ [`${library}/tiny/latest`]: weights(gemma) }));
  await refuses(openModel(source), /not what this run started with/);
});
