import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { loadTokenizer } from "../../dist/engine/model/tokenizer.js";
import { runReference } from "../../dist/engine/runtime/reference.js";
import { openRepository } from "../../dist/hub/repository.js";
import { rankLanguages } from "../../dist/index.js";
import { assertClose } from "../support/close.js";
import { corpusFolder } from "../support/made-up-corpus.js";
import { needs } from "../support/needs.js";
import { linesOf, NTREX, ntrex, python, XLMR } from "../support/ntrex.js";
import { fixture, oracle, peerScript } from "../support/paths.js";
import { scratch } from "../support/scratch.js";
import { openTinyModel, reconfigured, worstError } from "../support/tiny-models.js";

const GPT2 = "distilbert/distilgpt2";

/** Short sentences from all over NTREX, in English and three other languages. */
function smallCorpus(count) {
  const rows = ntrex("eng").flatMap((text, row) => (text.length < 90 && row % 15 === 0 ? row : []));
  const sample = (lines) => rows.slice(0, count).map((row) => lines[row]);
  return corpusFolder(Object.fromEntries(["eng", "deu", "fra", "rus"].map((id) => [id, sample(ntrex(id))])));
}

test("distilgpt2's similarity equals the PyTorch peer's", needs("ntrex", "python"), async (t) => {
  const corpus = smallCorpus(20);
  const flags = "--dtype float32 --layers 1 2 3 4 5".split(" ");
  const peer = python([peerScript("language_scores.py"), GPT2, corpus, ...flags]).similarity;
  for (const [precision, limit] of Object.entries({ auto: 0.003, float32: 0.0001 })) {
    const { settings, languages } = await rankLanguages(GPT2, { corpus, precision, loss: false });
    assert.equal(languages.length, 3);
    for (const { id, similarity } of languages) {
      t.diagnostic(`${settings.precision} ${id}: error ${(similarity.value - peer[id]).toFixed(6)}`);
      assertClose(similarity.value, peer[id], limit);
    }
  }
});

test("XLM-R base's scores equal those from transformers' states", needs("ntrex", "python"), async (t) => {
  const corpus = smallCorpus(12);
  const expected = python([oracle("language_statistics.py"), XLMR, corpus, ..."--layers 2 4 6 8 9".split(" ")]);
  const { settings, languages } = await rankLanguages(XLMR, { corpus });
  assert.equal(languages.length, 3);
  for (const language of languages) {
    for (const [score, limit] of Object.entries({ similarity: 0.003, alignment: 0.005 })) {
      const [actual, wanted] = [language[score].value, expected[language.id][score].value];
      t.diagnostic(`${settings.precision} ${language.id} ${score}: error ${(actual - wanted).toFixed(6)}`);
      assertClose(actual, wanted, limit);
    }
  }
});

test("shards of PyTorch pickles give transformers' states", needs("python"), async () => {
  const folder = reconfigured("models/llama-sharded", (config) => config);
  python([oracle("pickled_shards.py"), folder]);
  const { model, program, ids, expected } = await openTinyModel("llama-sharded", folder);
  assert.ok(worstError(await runReference(program, ids, {}), expected, model.width) <= 0.0001);
});

test("older tokenizer files give the ids that transformers gives", needs("ntrex", "python"), async () => {
  const fetch = async (name, file) => readFileSync(await (await openRepository(name)).fetch(file));
  const pieces = { "tokenizer.model": readFileSync(fixture("sentencepiece/llama.model")) };
  const words = { "vocab.txt": await fetch("google-bert/bert-base-multilingual-cased", "vocab.txt") };
  const pairs = { "vocab.json": await fetch(GPT2, "vocab.json"), "merges.txt": await fetch(GPT2, "merges.txt") };
  const folders = [
    [pieces, { tokenizer_class: "LlamaTokenizer", add_bos_token: true, add_eos_token: false }],
    [pieces, { tokenizer_class: "LlamaTokenizer", add_bos_token: false, add_eos_token: true }],
    [words, { tokenizer_class: "BertTokenizer" }],
    [words, { tokenizer_class: "BertTokenizer", do_lower_case: false }],
    [pairs, { tokenizer_class: "GPT2Tokenizer", add_prefix_space: true }],
    [{ ...pairs, "added_tokens.json": '{"Wales ": 50258, "AM’s": 50257}' }, { tokenizer_class: "GPT2Tokenizer" }],
  ].map(([files, settings]) => scratch({ ...files, "tokenizer_config.json": JSON.stringify(settings) }));

  // This SentencePiece model normalises text, as Llama's own does not, and transformers leaves that step out.
  const lines = readdirSync(NTREX).flatMap((file) => linesOf(file).slice(0, 3));
  const texts = [
    "In Wales AM’s vote.",
    ...lines.filter((line) => line === line.normalize("NFKC") && !/\p{Cf}| {2}|^ | $/u.test(line)),
  ];
  const expected = python([oracle("token_ids.py"), "auto", ...folders], JSON.stringify(texts));
  for (const [index, folder] of folders.entries()) {
    const { ids } = await (await loadTokenizer(await openRepository(folder))).encode(texts, { maxTokens: Infinity });
    const differing = texts.filter((_, row) => String(ids[row]) !== String(expected[folder].auto[row]));
    assert.deepEqual(differing.slice(0, 3), [], `tokenizer ${index}: ${differing.length} differ`);
  }
});
