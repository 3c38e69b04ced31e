import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Tokenizer, templateProcessing } from "tokenizers";
import { sufficientStart } from "../../dist/engine/model/long-text.js";
import { loadTokenizer } from "../../dist/engine/model/tokenizer.js";
import { readSentencePiece } from "../../dist/formats/tokenizers/sentencepiece/tokenizer.js";
import { readQwenVocabulary } from "../../dist/formats/tokenizers/vocabularies/tiktoken.js";
import { openRepository } from "../../dist/hub/repository.js";
import { fixture } from "../support/paths.js";
import { scratch } from "../support/scratch.js";

/** From transformers 4: test/oracles/framing_ids.py. */
const { text, cases } = JSON.parse(readFileSync(fixture("framing.json"), "utf8"));

async function frame({ template, settings }, { kind, files, ...options } = {}) {
  const native = Tokenizer.fromFile(fixture("models/llama/tokenizer.json"));
  const tokens = ["<s>", "<pad>", "</s>"].map((token) => [token, native.tokenToId(token)]);
  native.setPostProcessor(templateProcessing(template, null, tokens));
  const folder = scratch({ "tokenizer_config.json": JSON.stringify(settings), ...files });
  native.save(`${folder}/tokenizer.json`);
  const tokenizer = await loadTokenizer(await openRepository(folder), {}, kind);
  const { ids, reading } = await tokenizer.encode([text], { maxTokens: Infinity, ...options });
  return { ids: ids[0], ...reading(0) };
}

const BARE = cases["no start token"].ids;

for (const [name, wanted] of Object.entries(cases)) {
  test(`tokenizer_config.json gives a text ${name}`, async () => {
    assert.deepEqual(await frame(wanted), { ids: wanted.ids, content: BARE, bytesAfterFirst: wanted.bytes });
  });
}

test("a start token may be named by special_tokens_map.json, and is added in any class", async () => {
  const settings = { tokenizer_class: "PreTrainedTokenizerFast", add_bos_token: true };
  const files = { "special_tokens_map.json": '{"bos_token": "<pad>"}' };
  assert.deepEqual((await frame({ template: "$A", settings }, { files })).ids, cases["a token named as an object"].ids);
});

test("the flags leave alone an encoder, and a text without special tokens", async () => {
  const settings = { add_bos_token: false, add_eos_token: false };
  const framed = cases["an end token"];
  assert.deepEqual((await frame({ template: "<s> $A </s>", settings }, { kind: "encoder" })).ids, framed.ids);
  assert.deepEqual((await frame(framed, { specials: false })).ids, BARE);
  assert.deepEqual((await frame(framed, { maxTokens: 4 })).ids, [...framed.ids.slice(0, 3), framed.ids.at(-1)]);
});

const MAX_TOKENS = 24;
const LENGTH = 7000;
const repeated = (unit, more = 0) => unit.repeat(Math.ceil(LENGTH / unit.length) + more);
const PROSE = ["Alle Menschen sind frei. ", "人人生而自由，", "เราทุกคนเกิดมาอย่างอิสระ", "सभी मनुष्यों को ", "😀👍🏽 "];
/** In these, the first tokens may depend on the far end. */
const RUNS = ["a", "1", " ", "\u0301\u0323"].flatMap((unit) => [0, 1, 2].map((more) => `\n${repeated(unit, more)}\n.`));

const custom = (model, pre_tokenizer) => JSON.stringify({ version: "1.0", model, pre_tokenizer });
const DEFINITIONS = {
  "byte-level BPE": () => readQwenVocabulary(fixture("models/qwen/qwen.tiktoken")),
  "SentencePiece's BPE": () => readSentencePiece(fixture("sentencepiece/llama.model"), "tokenizer.model"),
  "a unigram model": () => readSentencePiece(fixture("sentencepiece/mt5.model"), "spiece.model"),
  "a unigram model that spends a run's remainder first": () =>
    custom({ type: "Unigram", unk_id: 0, vocab: ["?", "a", "aa", "aaa"].map((piece) => [piece, -1]) }),
  "digits grouped from the right": () =>
    custom(
      { type: "WordLevel", unk_token: "?", vocab: { "?": 0, 1: 1, 11: 2, 111: 3 } },
      {
        type: "Split",
        pattern: { Regex: String.raw`\A\s+\K\d{1,3}(?=(?:\d{3})*\b)|\G\d{3}` },
        behavior: "Isolated",
        invert: false,
      },
    ),
};

for (const [name, define] of Object.entries(DEFINITIONS)) {
  test(`a long text is read as the tokenizers library reads all of it: ${name}`, async () => {
    const definition = await define();
    const tokenizer = await loadTokenizer(await openRepository(scratch({ "tokenizer.json": definition })));
    const texts = [...PROSE.map((unit) => repeated(unit)), ...RUNS];
    const { ids, cut, reading } = await tokenizer.encode(texts, { maxTokens: MAX_TOKENS, specials: false });
    const wholes = await Tokenizer.fromString(definition).encodeBatch(texts, { addSpecialTokens: false });
    for (const [at, whole] of wholes.entries()) {
      const [offsets, isCut] = [whole.getOffsets(), whole.getLength() > MAX_TOKENS];
      const letters = [...texts[at]].slice(offsets[0][1], isCut ? offsets[MAX_TOKENS - 1][1] : undefined);
      assert.deepEqual(
        [ids[at], cut[at], reading(at).bytesAfterFirst],
        [whole.getIds().slice(0, MAX_TOKENS), isCut, Buffer.byteLength(letters.join(""))],
        `text ${at}`,
      );
    }
  });
}

test("only the start of a huge text is tokenised, with or without spaces", async () => {
  const native = Tokenizer.fromString(await DEFINITIONS["byte-level BPE"]());
  for (const unit of PROSE) assert.ok((await sufficientStart(native, unit.repeat(1e5), MAX_TOKENS)).length < 2000);
});
