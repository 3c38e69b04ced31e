import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { rankLanguages } from "../../dist/index.js";
import { openProbedModel } from "../../dist/languages/scores/handler.js";
import { startNode } from "../support/child.js";
import { assertClose } from "../support/close.js";
import { corpusFolder } from "../support/made-up-corpus.js";
import { needs } from "../support/needs.js";
import { linesOf, NTREX, ntrex, python, SMOL, XLMR } from "../support/ntrex.js";
import { fixture, oracle, peerScript } from "../support/paths.js";

/** Sentences of modest length from all over the corpus, which keeps the Python side quick. */
function sample(id, count) {
  const rows = ntrex("eng").flatMap((text, row) => (text.length > 40 && text.length < 100 ? row : []));
  const lines = ntrex(id);
  return rows.flatMap((row, index) => (index % 9 === 0 ? lines[row] : [])).slice(0, count);
}
const byId = ({ languages }) => Object.fromEntries(languages.map((language) => [language.id, language]));

test(
  "scores equal the PyTorch peer's and the NumPy oracle's, by default and in float32",
  needs("ntrex", "python"),
  async (t) => {
    const corpus = corpusFolder(Object.fromEntries(["eng", "deu", "rus", "zho-CN"].map((id) => [id, sample(id, 30)])));
    const peer = python([peerScript("language_scores.py"), SMOL, corpus, "--dtype", "float32"]).similarity;
    const losses = python([peerScript("text_loss.py"), SMOL, corpus, "--dtype", "float32"]).bitsPerByte;
    const expected = python([oracle("language_statistics.py"), SMOL, corpus]);

    for (const [precision, similarityLimit, alignmentLimit, lossLimit] of [
      ["auto", 0.003, 0.005, 0.005],
      ["float32", 0.0001, 0.0001, 0.0001],
    ]) {
      const record = await rankLanguages(SMOL, { corpus, precision });
      assert.equal(record.languages.length, 3);
      for (const { id, bitsPerByte } of [...record.languages, ...record.baselines]) {
        t.diagnostic(
          `${record.settings.precision} ${id}: bits per byte ${bitsPerByte.value / losses[id]} of the peer's`,
        );
        assertClose(bitsPerByte.value / losses[id], 1, lossLimit);
      }
      for (const language of record.languages) {
        const { id, similarity, alignment } = language;
        const errors = [similarity.value - peer[id], alignment.value - expected[id].alignment.value];
        t.diagnostic(`${record.settings.precision} ${id}: errors ${errors.map((error) => error.toFixed(6))}`);
        assertClose(similarity.value, peer[id], similarityLimit);
        assertClose(alignment, expected[id].alignment, alignmentLimit);
        if (precision !== "float32") continue;
        const { shuffled, mexa, tokenRatio, doubleVariance } = expected[id];
        assertClose(language, { shuffled, mexa, tokenRatio, doubleVariance }, 0.001);
      }
    }
  },
);

test(
  "alignment ignores the closing mark, and is near 0 for unrelated sentences of the same lengths",
  needs("ntrex"),
  async (t) => {
    const [eng, deu, hin] = ["eng", "deu", "hin"].map((id) => sample(id, 60));
    const others = new Set(ntrex("deu").filter((text) => !deu.includes(text)));
    const unrelated = deu.map(({ length }) => {
      const nearest = [...others]
        .reverse()
        .sort((a, b) => Math.abs(a.length - length) - Math.abs(b.length - length))[0];
      others.delete(nearest);
      return nearest;
    });
    const danda = deu.map((text) => text.replace(/\.$/, "।"));
    const stop = hin.map((text) => text.replace(/।$/, "."));
    const corpus = corpusFolder({ eng, deu, hin, "deu-danda": danda, "hin-stop": stop, "deu-unrelated": unrelated });
    const scores = byId(await rankLanguages(SMOL, { corpus, loss: false }));
    for (const { id, similarity, alignment } of Object.values(scores)) {
      t.diagnostic(`${id}: similarity ${similarity.value.toFixed(3)}, alignment ${alignment.value.toFixed(3)}`);
    }

    for (const [usual, changed] of [
      ["deu", "deu-danda"],
      ["hin", "hin-stop"],
    ]) {
      assertClose(scores[changed].alignment.value, scores[usual].alignment.value, 0.02);
      assert.ok(Math.abs(scores[changed].similarity.value - scores[usual].similarity.value) > 0.05);
    }
    assertClose(scores["deu-unrelated"].alignment.value, 0, 0.04);
    assert.ok(scores.deu.alignment.low > 0.1);
  },
);

test("token ids equal those of transformers in every NTREX file", needs("ntrex", "python"), async () => {
  const files = readdirSync(NTREX);
  assert.equal(files.length, 129);
  const texts = files.flatMap((file) => linesOf(file).filter((_, row) => row % 100 === 0));
  const expected = python([oracle("token_ids.py"), "published,auto", SMOL, XLMR], JSON.stringify(texts));
  for (const model of [SMOL, XLMR]) {
    const encode = await (await openProbedModel(model)).openEncoder();
    const { ids } = await encode(texts);
    const differing = (loader) =>
      texts.filter((_, index) => String(ids[index]) !== String(expected[model][loader][index]));
    assert.deepEqual(differing("published"), []);
    // AutoTokenizer drops the step of SmolLM2's tokenizer.json that splits digits, which shows with non-ASCII digits.
    const explained = (text) => model === SMOL && /(?![0-9])\p{N}/u.test(text);
    assert.deepEqual(
      differing("auto").filter((text) => !explained(text)),
      [],
    );
  }
});

test("the check against the paper reads both sets of layers from one run", needs("ntrex"), async () => {
  const ids = { en: "eng", de: "deu", fr: "fra", sv: "swe", zh: "zho-CN", cy: "cym", fa: "fas", ur: "urd", kn: "kan" };
  const corpus = corpusFolder(Object.fromEntries(Object.entries(ids).map(([code, id]) => [code, sample(id, 2)])));
  const flags = ["--corpus", corpus, "--precision", "float32"];
  const { stdout, stderr } = await startNode([fixture("../../scripts/check-paper.js"), SMOL, ...flags]).ended;
  const [german] = (await rankLanguages(SMOL, { corpus, languages: ["de"], precision: "float32", loss: false }))
    .languages;
  assert.match(stdout, new RegExp(`German +0.723 +${german.similarity.value.toFixed(3)} +0\\.\\d{3}\n`), stderr);
  assert.match(stdout, /Counted from 0: largest difference 0\.\d+, over 0.01/);
});
