import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openModel } from "../../dist/engine/model/model.js";
import { hiddenStatesProgram } from "../../dist/engine/programs/hidden-states.js";
import { compareRuns, rankLanguages } from "../../dist/index.js";
import { openProbedModel } from "../../dist/languages/scores/handler.js";
import { bitsOf } from "../../dist/languages/scores/states.js";
import { sum } from "../../dist/stats/descriptive.js";
import { startNode } from "../support/child.js";
import { assertClose } from "../support/close.js";
import { corpusFolder, madeUpTexts } from "../support/made-up-corpus.js";
import { withNoise } from "../support/noisy-model.js";
import { oneFile } from "../support/one-file.js";
import { CLI, fixture } from "../support/paths.js";
import { stored } from "../support/records.js";
import { scratch } from "../support/scratch.js";
import { DEVICE, runOnce } from "../support/tiny-models.js";

/** From transformers, by test/oracles/tiny_losses.py. */
const EXPECTED = JSON.parse(readFileSync(fixture("languages/losses.json"), "utf8"));
const MODEL = fixture("models/llama");
const { eng, deu, swh } = madeUpTexts(40);
const rank = (options, model = MODEL) =>
  rankLanguages(model, { corpus: { eng, deu, swh }, device: DEVICE, precision: "float32", ...options });
const scoresOf = ({ languages }) =>
  languages.map(({ id, pairs, alignment, parity, bitsPerByte }) => ({ id, pairs, alignment, parity, bitsPerByte }));

test("each text's bits and bytes equal transformers'", async () => {
  const record = await rank({ corpus: { de: EXPECTED.texts }, monolingual: true });
  const { ids, bits, bytes } = record.languages[0].perPair;
  const inOrder = (values) => EXPECTED.texts.map((_, row) => values[ids.indexOf(row + 1)]);
  assertClose({ bits: inOrder(bits), bytes: inOrder(bytes) }, EXPECTED.models.llama, 2e-3);
});

async function bitsBy(name, precision) {
  const { program, openEncoder } = await openProbedModel(fixture(`models/${name}`));
  const { ids } = await (await openEncoder())(EXPECTED.texts);
  return (await runOnce(program, { device: precision === "int8" ? "cpu" : DEVICE, precision }, ids)).map(bitsOf);
}

for (const [name, { bits }] of Object.entries(EXPECTED.models)) {
  test(`${name}: each text's bits equal transformers'`, async () => {
    const actual = await bitsBy(name, "float32");
    assertClose(actual, bits, 2e-3);
    assertClose(
      actual.map((own, text) => own / bits[text]),
      [1, 1, 1, 1],
      1e-4,
    );
  });
}

// Experts skip smoothing, Gemma 4 carries values between blocks, and Qwen 4 has projections before its head.
for (const name of ["gpt-oss", "gemma4", "qwen4-moe"]) {
  test(`${name}: smoothed int8 gives the loss within 2%`, async () => {
    assertClose(sum(await bitsBy(name, "int8")) / sum(EXPECTED.models[name].bits), 1, 0.02);
  });
}

test("a vocabulary of several slices gives transformers' loss", async () => {
  const { config, weights, ids, likelihoods } = EXPECTED.wide;
  const folder = scratch({
    "config.json": JSON.stringify(config),
    "model.safetensors": Buffer.from(weights, "base64"),
  });
  const program = hiddenStatesProgram(await openModel(folder), [1], config.vocab_size);
  const rows = await runOnce(program, { device: DEVICE, precision: "float32" }, ids);
  assertClose(
    rows.map((row) => row.at(-1)),
    likelihoods,
    1e-3,
  );
});

test("texts in memory give their files' scores, and pairs given twice count once", async () => {
  const once = await rank({});
  assert.deepEqual(scoresOf(await rank({ corpus: corpusFolder({ eng, deu, swh }) })), scoresOf(once));
  const twice = await rank({ corpus: { eng: [...eng, ...eng], deu: [...deu, ...deu], swh: [...swh, ...swh] } });
  assertClose(scoresOf(twice), scoresOf(once), 1e-5);
  assert.match(twice.warnings.join(), /Repeated pairs count once: \w+ \(40\)/);
});

test("without the loss, the other scores are the same", async () => {
  const [[whole], [short]] = [scoresOf(await rank({})), scoresOf(await rank({ loss: false }))];
  assertClose(short.alignment, whole.alignment, 1e-5);
  assert.deepEqual([short.parity, short.bitsPerByte], [null, null]);
});

test("a table of language and text is scored, and pairs.csv leads back to its rows", async () => {
  const rows = [...deu.map((text, row) => `T${row},de,${text}`), ...swh.map((text, row) => `S${row},sw,${text}`)];
  const [table, out] = [oneFile("messages.csv", ["id,language,text", ...rows].join("\n")), scratch()];
  const flags = ["--corpus", table, "--monolingual", "--precision", "float32", "--out", out];
  const { status, stdout, stderr } = await startNode([CLI, "languages", MODEL, ...flags]).ended;
  assert.equal(status, 0, stderr);
  assert.match(stdout, /Bits per byte/);
  const german = JSON.parse(readFileSync(join(out, "run.json"), "utf8")).languages.find(({ id }) => id === "de");
  assertClose(german.bitsPerByte, scoresOf(await rank({})).find(({ id }) => id === "deu").bitsPerByte, 1e-4);
  assert.equal(
    german.tokensPerWord,
    german.tokensPerCharacter * (deu.join("").length / deu.join(" ").split(" ").length),
  );

  const [alone] = (await rank({ corpus: { de: [deu[7]] }, monolingual: true })).languages;
  assertClose(german.perPair.bits[german.perPair.ids.indexOf("T7")], alone.perPair.bits[0], 1e-3);
  assert.match(readFileSync(join(out, "pairs.csv"), "utf8"), /^de,T7,,,[\d.]+,.*llama$/m);
});

test("damage after the last probed layer fails the gate, in the baseline too, and monolingual runs name the better", async () => {
  const whole = fixture("models/mistral");
  const [base, damaged] = [await rank({}, whole), await withNoise(whole, /lm_head/, 2)];
  const gate = (run) => compareRuns([base, run], { maxDrop: 0 }).maxDrop.exceeded.map(({ id }) => id);
  assert.deepEqual(gate(await rank({}, damaged)).sort(), ["deu", "eng", "swh"]);
  assert.deepEqual(gate(await rank({ cache: false }, whole)), []);
  const short = await rank({ loss: false, layers: [1] }, damaged);
  assert.throws(() => gate(short), /read only 1 of its \d blocks/);

  const runs = [await rank({ monolingual: true }, damaged), await rank({ monolingual: true }, whole)];
  const { score, languages } = compareRuns(runs, { labels: ["damaged", "whole"] });
  assert.deepEqual([score, ...languages.map(({ winners }) => winners)], ["bitsPerByte", ...Array(3).fill(["whole"])]);
});

test("an encoder's gate reads its last block", async () => {
  const encoder = fixture("models/bert");
  const runs = [
    await rank({ layers: [1] }, encoder),
    await rank({ layers: [1] }, await withNoise(encoder, /layer\.[1-9]\./, 2)),
  ];
  const [{ languages, others }] = compareRuns(runs, { maxDrop: 0 }).changes;
  const changed = (changes) => changes.map(({ difference }) => Math.abs(difference.value) > 1e-4);
  assert.deepEqual(
    [changed(languages), others[0].score, changed(others[0].languages)],
    [[false, false], "lastBlock", [true, true]],
  );
});

test("the alignment of a released record is never set against today's", async () => {
  const [old, today] = [stored("languages"), await rank({})];
  assert.throws(() => compareRuns([old, today]), /older score that rewarded shared spelling/);
  assert.equal(compareRuns([old, old]).score, "alignment");
  assert.equal(compareRuns([old, today], { by: "similarity" }).score, "similarity");
});
