import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { rankLanguages } from "../../dist/index.js";
import { languagesRecordSchema } from "../../dist/record/languages.js";
import { assertClose } from "../support/close.js";
import { corpusFolder, untidyTexts } from "../support/made-up-corpus.js";
import { fixture } from "../support/paths.js";

const expected = JSON.parse(readFileSync(fixture("languages/expected.json"), "utf8"));
const corpus = corpusFolder(untidyTexts());
const record = await rankLanguages(fixture("models/llama"), {
  corpus,
  layers: "all",
  by: "similarity",
  precision: "float32",
});

for (const language of record.languages) {
  const { eigenvalues, absolutePoints, similarityBox, ...scores } = expected[language.id];

  test(`${language.id}: scores and intervals equal those of transformers, NumPy and SciPy`, () => {
    assertClose(language, scores, 1e-4);
    assertClose(Object.values(language.boxes.similarity), similarityBox, 1e-4);
  });

  test(`${language.id}: eigenvalues and coordinates equal NumPy's SVD`, () => {
    assertClose(language.geometry.eigenvalues, eigenvalues, 1e-5);
    const points = language.geometry.points.slice(0, 3).map((point) => point.map(Math.abs));
    assertClose(points, absolutePoints, 1e-3);
  });
}

test("the record fits its schema and survives JSON", () => {
  assert.deepEqual(languagesRecordSchema.parse(JSON.parse(JSON.stringify(record))), record);
});

test("languages come best first, and clear gaps give exact ranks", () => {
  assert.deepEqual(
    record.languages.map(({ id, rank }) => [id, rank.best, rank.worst]),
    [
      ["deu", 1, 1],
      ["fra", 2, 2],
      ["swh", 3, 3],
    ],
  );
});

test("empty pairs are dropped, identical ones stay out of alignment, and both are counted", () => {
  const { pairs, dropped, identical, repeats, perPair } = record.languages[1];
  assert.deepEqual({ pairs, dropped, identical, repeats }, { pairs: 252, dropped: 3, identical: 4, repeats: 5 });
  const kept = (values) => values.filter((value) => value !== null).length;
  assert.deepEqual([kept(perPair.similarity), kept(perPair.alignment)], [252, 248]);
  assert.match(
    record.warnings.join("\n"),
    /empty side were dropped: fra \(3\).*count once.*identical sides.*fra \(4\)/s,
  );
});
