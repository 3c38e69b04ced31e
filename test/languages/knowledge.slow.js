import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { describeLanguage } from "../../dist/catalog/describe.js";
import { compareRuns, rankLanguages } from "../../dist/index.js";
import { languageFindings } from "../../dist/present/languages.js";
import { spearman } from "../../dist/stats/correlation.js";
import { groupBy, mean } from "../../dist/stats/descriptive.js";
import { assertClose } from "../support/close.js";
import { needs } from "../support/needs.js";
import { withNoise } from "../support/noisy-model.js";
import { NTREX, SMOL } from "../support/ntrex.js";

const byScript = () => {
  const ids = readdirSync(NTREX).flatMap((file) => (file.includes(".eng") ? [] : file.split(".")[1]));
  return groupBy(ids, (id) => describeLanguage(id).script);
};

test(
  "a model whose last five blocks are noise fails the gate, and an unchanged one passes",
  needs("ntrex"),
  async (t) => {
    const options = { corpus: NTREX, languages: ["deu", "fra"], limit: 50 };
    const base = await rankLanguages(SMOL, options);
    const gate = async (model) => compareRuns([base, await rankLanguages(model, options)], { maxDrop: 0 });
    const destroyed = await gate(await withNoise(SMOL, /layers\.2[5-9]\./));
    t.diagnostic(destroyed.bitsPerByte.map(({ id, scores }) => `${id} ${scores.map(({ value }) => value)}`).join("; "));
    assert.deepEqual(destroyed.maxDrop.exceeded.map(({ id }) => id).sort(), ["deu", "eng", "fra"]);
    assert.deepEqual((await gate(await withNoise(SMOL, /^$/))).maxDrop.exceeded, []);
  },
);

test("SmolLM2's alignment follows its parity", needs("ntrex"), async (t) => {
  const latin = "deu fra spa por ita nld swe pol ces tur fin hun ind vie cym swa som hau zul eus";
  const languages = `${latin} rus ell arb hin kor jpn zho-CN heb`.split(" ");
  const record = await rankLanguages(SMOL, { corpus: NTREX, languages, limit: 100 });
  const found = spearman(...["alignment", "parity"].map((score) => record.languages.map((own) => own[score].value)));
  t.diagnostic(`Spearman ${found} over ${record.languages.length} languages`);
  assert.ok(found >= 0.85);
});

test("random weights score 0 in the Latin script, and claim no knowledge", needs("ntrex"), async (t) => {
  const options = { corpus: NTREX, languages: byScript().get("Latn"), limit: 100, loss: false };
  const record = await rankLanguages(await withNoise(SMOL, /./), options);
  const values = (read) => record.languages.map(({ alignment }) => read(alignment));
  const [scores, lows] = [values(({ value }) => value), values(({ low }) => low)];
  t.diagnostic(`${scores.length} languages: mean ${mean(scores)}, highest lower bound ${Math.max(...lows)}`);
  assertClose(mean(scores), 0, 0.04);
  assert.match(languageFindings(record)[0], /^In no language can the alignment be told from an untrained model's/);
});

test("the default precision keeps its limits in one language of every script", needs("ntrex"), async (t) => {
  const options = { corpus: NTREX, languages: [...byScript().values()].map(([id]) => id), limit: 16 };
  const exact = await rankLanguages(SMOL, { ...options, precision: "float32" });
  const errors = (await rankLanguages(SMOL, options)).languages.map(({ id, precision, similarity, bitsPerByte }) => {
    const wanted = exact.languages.find((language) => language.id === id);
    const loss = bitsPerByte.value / wanted.bitsPerByte.value - 1;
    return { id, precision, similarity: similarity.value - wanted.similarity.value, loss };
  });
  for (const error of errors) t.diagnostic(JSON.stringify(error));
  for (const { similarity, loss } of errors) {
    assertClose(similarity, 0, 0.003);
    assertClose(loss, 0, 0.005);
  }
});

test("bits per byte name the larger SmolLM2 the better in German", needs("ntrex"), async (t) => {
  const [larger, options] = [SMOL.replace("135M", "360M"), { corpus: NTREX, languages: ["deu"], limit: 50 }];
  const { bitsPerByte } = compareRuns([await rankLanguages(SMOL, options), await rankLanguages(larger, options)]);
  const german = bitsPerByte.find(({ id }) => id === "deu");
  t.diagnostic(JSON.stringify(german.scores));
  assert.deepEqual(german.winners, [larger]);
});
