import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { loadTokenizer } from "../../dist/engine/model/tokenizer.js";
import { openRepository } from "../../dist/hub/repository.js";
import { fixture } from "../support/paths.js";
import { scratch } from "../support/scratch.js";

const read = (name) => readFileSync(fixture(`models/qwen/${name}`), "utf8");

test("tekken.json gives tiktoken's ids after the special ones, a start token, and none past its stated size", async () => {
  // From tiktoken, with this pattern, by test/oracles/tiny_models.py.
  const { texts, ids } = JSON.parse(read("expected/texts.json"));
  const pattern = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;
  const vocab = read("qwen.tiktoken")
    .trim()
    .split("\n")
    .map((line) => ({ token_bytes: line.split(" ")[0] }));
  const config = { pattern, default_vocab_size: vocab.length + 10, default_num_special_tokens: 10 };
  const file = JSON.stringify({ config, vocab: [...vocab, { token_bytes: btoa(" harbour") }] });
  const tokenizer = await loadTokenizer(await openRepository(scratch({ "tekken.json": file })));
  assert.deepEqual(
    (await tokenizer.encode(texts.slice(0, -1), { maxTokens: 512 })).ids,
    ids.slice(0, -1).map((own) => [1, ...own.map((id) => id + 10)]),
  );
});
