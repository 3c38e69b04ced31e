// A cache as an older huggingface_hub leaves it: the files that some program asked for, and no listing of the others.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { loadTokenizer } from "../../dist/engine/model/tokenizer.js";
import { openRepository } from "../../dist/hub/repository.js";
import { embeddingMetric } from "../../dist/metrics/embedding/metric.js";
import { assertClose } from "../support/close.js";
import { metered } from "../support/metered.js";
import { useHub } from "../support/mock-hub.js";
import { fixture } from "../support/paths.js";
import { refuses } from "../support/refuses.js";
import { filesIn, scratch } from "../support/scratch.js";

const FILES = filesIn(fixture("models/bert"), fixture("sentence/like-labse"));
/** With the cosines of sentence-transformers (test/oracles/tiny_sentence_model.py). */
const PAIRS = JSON.parse(FILES["expected.json"]);

async function cacheWith(t, files, kept) {
  const hub = await useHub(t, files);
  const commit = hub.commit();
  const stored = Object.entries(files).flatMap(([name, bytes]) =>
    kept(name) ? [[`snapshots/${commit}/${name}`, bytes]] : [],
  );
  const folder = join(process.env.HF_HUB_CACHE, "models--org--tiny");
  cpSync(scratch({ "refs/main": commit, ...Object.fromEntries(stored) }), folder, { recursive: true });
  process.env.LINGRANK_CACHE = scratch();
  const markAbsent = (name) => cpSync(scratch({ [name]: "" }), join(folder, ".no_exist", commit), { recursive: true });
  return { hub, markAbsent };
}

async function assertRightCosines() {
  const { values } = await metered(embeddingMetric("org/tiny")).score(PAIRS, { device: "cpu", precision: "float32" });
  assertClose(
    [...values],
    PAIRS.map(({ cosine }) => cosine),
    0.0002,
  );
}

test("part of a model is refused offline, and is completed once the hub answers, however slowly", async (t) => {
  const { hub } = await cacheWith(t, FILES, (name) => !/modules|^\d_|sentence/.test(name));
  process.env.HF_HUB_OFFLINE = "1";
  await refuses(assertRightCosines(), /only part of org\/tiny: it lacks modules\.json/, /name its folder: .*snapshots/);
  process.env.HF_HUB_OFFLINE = "0";
  hub.intercept = ({ url }) => url.includes("/revision/");
  await assertRightCosines();
});

test("a whole download needs no listing", async (t) => {
  const { markAbsent } = await cacheWith(t, FILES, () => true);
  for (const name of ["config_sentence_transformers.json", "sentence_bert_config.json"])
    if (!FILES[name]) markAbsent(name);
  process.env.HF_HUB_OFFLINE = "1";
  await assertRightCosines();
});

test("an older tokenizer is used only once the files that would change it are known to be absent", async (t) => {
  const { markAbsent } = await cacheWith(t, { "vocab.txt": "[UNK]\n[CLS]\n[SEP]\nhello\n" }, () => true);
  process.env.HF_HUB_OFFLINE = "1";
  const open = async () => loadTokenizer(await openRepository("org/tiny"));
  for (const name of ["tokenizer.json", "tokenizer_config.json", "added_tokens.json"]) {
    await refuses(open(), new RegExp(`it lacks ${name}`));
    markAbsent(name);
  }
  assert.deepEqual((await (await open()).encode(["Hello"], { maxTokens: 9 })).ids, [[1, 3, 2]]);
});
