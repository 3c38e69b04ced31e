// Real vocabularies against the real sentencepiece library, on every sixth paragraph of all the UDHR's translations.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { openRepository } from "../../dist/hub/repository.js";
import { needs, PYTHON } from "../support/needs.js";
import { asFairseq, encodeWithSentencePiece } from "../support/sentencepiece.js";
import "../support/scratch.js";

const ORACLE = fileURLToPath(new URL("../oracles/sentencepiece_ids.py", import.meta.url));
const PAGES = new URL("declaration/", import.meta.resolve("udhr"));
const texts = readdirSync(PAGES)
  .flatMap((page) => readFileSync(new URL(page, PAGES), "utf8").match(/(?<=<p>).*?(?=<\/p>)/g) ?? [])
  .filter((_, index) => index % 6 === 0)
  // MetricX's tokenizer keeps a last space, which sentencepiece drops.
  .map((text) => text.replace(/[\s\u200b]+$/, ""));

for (const [model, file, frame] of [
  ["FacebookAI/xlm-roberta-base", "sentencepiece.bpe.model", asFairseq],
  ["google/flan-t5-base", "spiece.model", (ids) => [...ids, 1]],
]) {
  test(model, needs("python"), async (context) => {
    const path = await (await openRepository(model)).fetch(file);
    const expected = JSON.parse(execFileSync(PYTHON, [ORACLE, path], { input: JSON.stringify(texts), maxBuffer: 1e8 }));
    const actual = await encodeWithSentencePiece(path, file, texts);
    const differing = texts.filter((_, at) => String(actual[at]) !== String(frame(expected[at])));
    context.diagnostic(`${differing.length} of ${texts.length} paragraphs differ`);
    // The tokenizers library, which COMET and MetricX use too, loses the second of two marks on one letter.
    assert.ok(differing.length <= 1 && differing.every((text) => /\p{M}{2}/u.test(text)), differing[0]);
  });
}
