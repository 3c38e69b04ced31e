// Wrote test/fixtures/records/format-1 from the tiny random-weight model and made-up scores.
// Run it for a new format only: the records of earlier formats must stay as they are.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import * as lingrank from "../../dist/index.js";
import { RECORD_FORMAT } from "../../dist/record/common.js";
import { fixture } from "../support/paths.js";
import { scratch } from "../support/scratch.js";
import { madeUpRows, tableFile } from "../support/translation-tables.js";

const model = fixture("models/llama");
const question = (language, number) =>
  JSON.stringify({
    language,
    id: `q${number}`,
    question: `${number} + 1?`,
    A: "1",
    B: "2",
    C: "3",
    D: "4",
    answer: "ABCD"[number % 4],
  });
const questions = ["en", "de"].flatMap((language) =>
  Array.from({ length: 12 }, (_, number) => question(language, number)),
);
const files = scratch({
  "shares.csv": "language,share\nde,0.17\nfr,0.16\nth,0.001\nsw,0\n",
  "quiz.jsonl": questions.join("\n"),
});
const options = { languages: ["de", "fr", "th", "sw"], limit: 20, precision: "float32" };
const languages = await lingrank.rankLanguages(model, { ...options, against: `${files}/shares.csv` });
const rows = [...madeUpRows({ segments: 24 }), ...madeUpRows({ language: "ar", segments: 4 })];

const records = [
  languages,
  lingrank.compareRuns([languages, await lingrank.rankLanguages(fixture("models/llama-sharded"), options)]),
  await lingrank.measureAccuracy(model, { task: `${files}/quiz.jsonl`, precision: "float32" }),
  await lingrank.rankTranslations(tableFile(rows)),
  await lingrank.scoreTranslations(tableFile(rows.slice(0, 10)), {
    metrics: ["tiny"],
    models: { tiny: fixture("models/bert") },
  }),
  await lingrank.calibrate(tableFile(rows)),
];

const folder = fixture(`records/format-${RECORD_FORMAT}`);
mkdirSync(folder, { recursive: true });
for (const record of records) {
  const withoutPaths = JSON.stringify(record)
    .replaceAll(fixture(""), "")
    .replace(new RegExp(`${dirname(files)}/[^/]+/`, "g"), "");
  writeFileSync(`${folder}/${record.kind}.json`, `${withoutPaths}\n`);
}
