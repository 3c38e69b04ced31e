import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { GGUF_TYPES, ggufTensor } from "../../dist/formats/weights/gguf/tensor.js";
import { assertLikeTransformers, ggufIds, headerOf } from "../support/gguf.js";
import { fixture } from "../support/paths.js";
import { refuses } from "../support/refuses.js";

const BLOCKS = fixture("gguf/blocks.gguf");

test("every type equals PyPI's gguf (test/oracles/gguf_blocks.py), whole and by rows", async () => {
  const { tensors } = await headerOf(readFileSync(BLOCKS));
  // Adding 0 takes the sign off a zero.
  const read = (name, rows) =>
    ggufTensor(BLOCKS, tensors.get(name))
      .read(rows)
      .map((value) => value + 0);
  for (const { name } of [...GGUF_TYPES.values()].slice(1)) {
    const expected = read(`${name}.values`);
    const row = (index) => expected.subarray((index * expected.length) / 3, ((index + 1) * expected.length) / 3);
    assert.ok(new Set(expected).size > 5, name);
    assert.deepEqual(read(name), expected, name);
    assert.deepEqual([...read(name, [2, 0])], [...row(2), ...row(0)], name);
  }
});

test("a file that is cut anywhere is refused, and no damage to a header causes another error", async () => {
  const bytes = readFileSync(BLOCKS);
  const { offset } = (await headerOf(bytes)).tensors.get("F16");
  for (const length of [0, 3, 20, 50, offset - 100, offset, bytes.length - 1]) {
    await refuses(headerOf(bytes.subarray(0, length)), /not a whole GGUF file/);
  }
  let refused = 0;
  for (let at = 0; at < 300; at++) {
    const error = await headerOf(Buffer.from(bytes).fill(0xff, at, at + 1)).catch((error) => error);
    if (!(error instanceof Error)) continue;
    assert.equal(error.name, "LingrankError", error.stack);
    refused++;
  }
  assert.ok(refused > 100);
});

const { texts, cases } = JSON.parse(readFileSync(fixture("gguf/tokens.json"), "utf8"));
for (const { kind, pre, ids } of cases) {
  test(`ids equal llama-tokenize's or the original pattern's (test/oracles/gguf_tokens.py): ${pre ?? kind}`, async () => {
    assert.equal(cases.filter((other) => String(other.ids) === String(ids)).length, 1, "the texts tell it apart");
    assert.deepEqual(await ggufIds(fixture(`gguf/vocabulary-${kind}.gguf`), texts, pre), ids);
  });
}

for (const file of readdirSync(fixture("gguf/models")).filter((name) => name.endsWith(".gguf"))) {
  test(`${file}, from llama.cpp's converter, against transformers`, () =>
    assertLikeTransformers(fixture(`gguf/models/${file}`)));
}
