import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openAnswerModel } from "../../dist/accuracy/handler.js";
import { ask, encodePrompts, example, findAlphabet } from "../../dist/accuracy/prompt.js";
import { measureAccuracy } from "../../dist/index.js";
import { isAboveChance } from "../../dist/present/languages.js";
import { fixture } from "../support/paths.js";
import { scratch } from "../support/scratch.js";
import { DEVICE } from "../support/tiny-models.js";

/** From transformers, one whole prompt at a time, by test/oracles/accuracy_answers.py. */
const EXPECTED = JSON.parse(readFileSync(fixture("accuracy/expected.json"), "utf8"));

async function assertAnswers(model, { picked, tokens }) {
  const options = { task: fixture("accuracy/m_arc"), device: DEVICE, precision: "float32" };
  const { languages, timing } = await measureAccuracy(model, options);
  assert.deepEqual(Object.fromEntries(languages.map(({ id, perQuestion }) => [id, perQuestion.picked])), picked);
  assert.equal(timing.tokens, tokens);
}

for (const [name, expected] of Object.entries(EXPECTED.models)) {
  test(`${name} picks the letters that transformers picks`, () => assertAnswers(fixture(`models/${name}`), expected));
}

for (const [name, expected] of Object.entries(EXPECTED.tokenizers)) {
  test(`so does a model with a ${name} tokenizer`, () => {
    const own = (file) => [file, readFileSync(join(fixture("models/llama"), file))];
    const files = Object.fromEntries(["config.json", "model.safetensors"].map(own));
    return assertAnswers(
      scratch({ ...files, "tokenizer.json": readFileSync(fixture(`accuracy/${name}.json`)) }),
      expected,
    );
  });
}

test("the prompt is the paper's", () => {
  const question = { passage: "", text: "Wer?", options: ["ich", "du", "er", "sie"], answer: 2 };
  assert.equal(
    example(question) + ask({ ...question, passage: "Er kam." }),
    "Question: Wer? A: ich B: du C: er D: sie\nAnswer:C\n\nPassage: Er kam.\nQuestion: Wer? A: ich B: du C: er D: sie\nAnswer:",
  );
});

test("a prompt that the tokenizer cut is left too long to ask, and is no error", async () => {
  const { alphabet, maxTokens, openEncoder } = await openAnswerModel(fixture("models/llama"), {});
  const [tokens] = await encodePrompts(["Which one? ".repeat(1e5)], alphabet, await openEncoder());
  assert.ok(tokens.length > maxTokens && tokens.length < 1e5);
});

test("a tokenizer that does not know the letters is refused", async () => {
  const encode = async (texts) => ({ ids: texts.map(() => [1, 0, 0]) });
  await assert.rejects(findAlphabet("m", encode), { code: "unsupported-model", message: /cannot tell the letters/ });
});

test("where the colon merges with only some letters, a space makes each letter one token", async () => {
  const pieces = (text) => text.match(/:[AC]| [A-J]$|./gs);
  const encode = async (texts) => ({
    ids: texts.map((text) => pieces(text).map((piece) => Buffer.from(piece).readUIntBE(0, piece.length))),
  });
  const { gap, spellings } = await findAlphabet("m", encode);
  assert.deepEqual([gap, spellings.map(({ length }) => length)], [" ", Array(10).fill(1)]);
});

test("one letter throughout is not above chance, however often it is right", () => {
  const result = (picked) => ({
    accuracy: { value: 0.5, low: 0.404, high: 0.596 },
    chance: 0.25,
    questions: 100,
    perQuestion: { answers: "AAABCD".repeat(17).slice(0, 100), picked },
  });
  assert.deepEqual(["A".repeat(100), "ABCD".repeat(25)].map(result).map(isAboveChance), [false, true]);
});
