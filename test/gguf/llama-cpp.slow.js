import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { openModel } from "../../dist/engine/model/model.js";
import { loadTokenizer } from "../../dist/engine/model/tokenizer.js";
import { openRepository } from "../../dist/hub/repository.js";
import { compareRuns, rankLanguages } from "../../dist/index.js";
import { assertLikeTransformers, ggufIds } from "../support/gguf.js";
import { LLAMA_CPP, needs, PYTHON } from "../support/needs.js";
import { linesOf, NTREX, ntrex, python, SMOL } from "../support/ntrex.js";
import { assertNear } from "../support/numbers.js";
import { oracle, peerScript } from "../support/paths.js";
import { scratch } from "../support/scratch.js";

const run = (program, args, input) =>
  execFileSync(program, args, { input, encoding: "utf8", maxBuffer: 2 ** 28, stdio: "pipe" });
const llamaIds = (path, text) =>
  JSON.parse(run("llama-tokenize", ["-m", path, "--stdin", "--ids", "--no-escape", "--log-disable"], text));

/** 20 sentences of each of NTREX's files, as one text. */
const everyScript = () =>
  readdirSync(NTREX)
    .flatMap((file) => linesOf(file).filter((_, row) => row % 100 === 7))
    .join("\n");

function assertSameIds(actual, expected) {
  const at = expected.findIndex((id, index) => id !== actual[index]);
  assert.equal(at, -1, `from token ${at}: ${actual.slice(at, at + 8)}, not ${expected.slice(at, at + 8)}`);
  assert.equal(actual.length, expected.length);
}

test("every family, from llama.cpp's converter, equals transformers", needs("converter"), async (t) => {
  const folder = scratch();
  run(PYTHON, [oracle("gguf_models.py"), LLAMA_CPP, folder]);
  const files = readdirSync(folder).filter((name) => name.endsWith(".gguf"));
  assert.ok(files.length > 10);
  for (const file of files) await t.test(file, () => assertLikeTransformers(join(folder, file)));
});

for (const name of "command-r gemma-4 gpt-2 llama-bpe llama-spm mpt phi-3 qwen2 qwen35 refact starcoder".split(" ")) {
  test(
    `${name}'s vocabulary gives llama-tokenize's ids in every NTREX script`,
    needs("llama.cpp", "converter", "ntrex"),
    async () => {
      const [path, text] = [join(LLAMA_CPP, `models/ggml-vocab-${name}.gguf`), everyScript()];
      assertSameIds((await ggufIds(path, [text]))[0], llamaIds(path, text));
    },
  );
}

describe("SmolLM2, converted and quantised by llama.cpp", needs("llama.cpp", "converter", "ntrex"), async () => {
  const original = await openRepository(SMOL);
  const [config] = await original.fetchAll([
    "config.json",
    "model.safetensors",
    "tokenizer.json",
    "tokenizer_config.json",
  ]);
  const folder = scratch();
  const file = (type) => join(folder, `${type}.gguf`);
  run(PYTHON, [
    join(LLAMA_CPP, "convert_hf_to_gguf.py"),
    dirname(config),
    "--outfile",
    file("F16"),
    "--outtype",
    "f16",
  ]);
  for (const type of ["Q8_0", "Q4_K_M"]) run("llama-quantize", [file("F16"), file(type), type]);

  const corpusOf = (ids, every) =>
    scratch(
      Object.fromEntries(
        ids.map((id) => [
          `${id}.txt`,
          ntrex(id)
            .filter((_, row) => row % every === 6)
            .join("\n"),
        ]),
      ),
    );
  const few = corpusOf(["eng", "deu", "kor", "swa"], 100);
  const peerLoss = (model, corpus) =>
    python([peerScript("text_loss.py"), model, corpus, "--dtype", "float32"]).bitsPerByte;
  const lossesOf = ({ languages, baselines }) =>
    Object.fromEntries([...languages, ...baselines].map(({ id, bitsPerByte }) => [id, bitsPerByte.value]));

  test("token ids equal llama-tokenize's in every NTREX script", async () => {
    const [tokenizer, text] = [await loadTokenizer((await openModel(file("Q4_K_M"))).repository), everyScript()];
    assertSameIds((await tokenizer.encode([text], { maxTokens: Infinity })).ids[0], llamaIds(file("Q4_K_M"), text));
  });

  test("F16 gives the original's scores", async (t) => {
    const rank = (model) => rankLanguages(model, { corpus: few, precision: "float32" });
    const [expected, actual] = [await rank(SMOL), await rank(file("F16"))];
    assert.equal(expected.languages.length, 3);
    for (const language of expected.languages) {
      const own = actual.languages.find(({ id }) => id === language.id);
      for (const score of ["alignment", "similarity", "bitsPerByte"]) {
        t.diagnostic(`${language.id} ${score}: ${own[score].value - language[score].value} from the original's`);
        assertNear(own[score].value, language[score].value, 0.0001, `${language.id} ${score}`);
      }
    }
  });

  for (const type of ["Q8_0", "Q4_K_M"]) {
    test(`${type} gives text_loss.py's bits per byte within 0.5%`, async (t) => {
      const expected = Object.entries(peerLoss(file(type), few));
      assert.equal(expected.length, 4);
      for (const precision of ["float32", "auto"]) {
        const actual = lossesOf(await rankLanguages(file(type), { corpus: few, precision }));
        for (const [id, loss] of expected) {
          t.diagnostic(`${precision} ${id}: ${actual[id]} against ${loss}`);
          assertNear(actual[id] / loss, 1, 0.005, `${precision} ${id}`);
        }
      }
    });
  }

  test("compare reports what Q4_K_M loses in German and Korean, within half a point of text_loss.py", async (t) => {
    const corpus = corpusOf(["eng", "deu", "kor"], 10);
    const comparison = compareRuns([
      await rankLanguages(SMOL, { corpus }),
      await rankLanguages(file("Q4_K_M"), { corpus }),
    ]);
    const [before, after] = [SMOL, file("Q4_K_M")].map((model) => peerLoss(model, corpus));
    const [{ validated, others }] = comparison.changes;
    assert.ok(validated);
    for (const id of ["deu", "kor"]) {
      const { verdict, share } = others
        .find(({ score }) => score === "bitsPerByte")
        .languages.find((change) => change.id === id);
      const expected = after[id] / before[id] - 1;
      t.diagnostic(`${id}: ${JSON.stringify(share)} against ${expected}`);
      assert.equal(verdict, "loss", id);
      assertNear(share.value, expected, 0.005, id);
    }
  });
});
