// The models and the ids come from the real sentencepiece library: test/oracles/sentencepiece_ids.py.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { loadTokenizer } from "../../dist/engine/model/tokenizer.js";
import { readSentencePiece } from "../../dist/formats/tokenizers/sentencepiece/tokenizer.js";
import { openRepository } from "../../dist/hub/repository.js";
import { fixture } from "../support/paths.js";
import { refuses } from "../support/refuses.js";
import { scratch } from "../support/scratch.js";
import { asFairseq, encodeWithSentencePiece } from "../support/sentencepiece.js";

const expected = JSON.parse(readFileSync(fixture("sentencepiece/expected.json"), "utf8"));
const encode = (model, name) => encodeWithSentencePiece(fixture(`sentencepiece/${model}.model`), name, expected.texts);

test("an XLM-R model gets fairseq's numbers and frame", async () => {
  assert.deepEqual(await encode("xlm-r", "sentencepiece.bpe.model"), expected["xlm-r"].map(asFairseq));
});

test("an mT5 model gives the ids of transformers 4.30.2, with <unk> for bytes and a token for a last space", async () => {
  // From test/oracles/metricx_ids.py.
  const { texts, ids } = JSON.parse(readFileSync(fixture("sentencepiece/metricx.json"), "utf8"));
  assert.ok(ids.flat().includes(2));
  assert.deepEqual(await encodeWithSentencePiece(fixture("sentencepiece/mt5.model"), "spiece.model", texts), ids);
});

test("a Llama model merges as BPE, keeps spaces and spells unknown characters in bytes", async () => {
  assert.deepEqual(
    await encode("llama", "tokenizer.model"),
    expected.llama.map((ids) => [1, ...ids]),
  );
});

test("a file of another kind is refused by name", async () => {
  await assert.rejects(encodeWithSentencePiece(fixture("pytorch/zip.bin"), "spiece.model", []), {
    code: "bad-input",
    message: /zip\.bin as a SentencePiece model/,
  });
});

test("a tokenizer.json with a damaged character map is refused, where the library would abort", async () => {
  const text = await readSentencePiece(fixture("sentencepiece/xlm-r.model"), "sentencepiece.bpe.model");
  const load = async (json) => loadTokenizer(await openRepository(scratch({ "tokenizer.json": json })));
  const { ids } = await (await load(text)).encode(expected.texts, { maxTokens: Infinity });
  assert.deepEqual(ids, expected["xlm-r"].map(asFairseq));

  const [, map] = /"precompiled_charsmap":("[^"]+")/.exec(text);
  for (const damaged of ["null", '""', '"!"', `${map.slice(0, 401)}"`]) {
    await refuses(load(text.replace(map, damaged)), /tokenizer.json: its character map .* is damaged/);
  }
  await refuses(load(text.slice(0, 100)), /tokenizer.json: cannot read this tokenizer/);
});
