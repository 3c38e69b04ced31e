// What the manual's commands expect to find: a hub, services, and a folder with the files that they name. All but WMT is made up.

import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { rankLanguages, saveRun } from "../../dist/index.js";
import { formatCsv } from "../support/csv.js";
import { madeUpTexts } from "../support/made-up-corpus.js";
import { mockHub } from "../support/mock-hub.js";
import { dataPath } from "../support/needs.js";
import { fixture, ROOT } from "../support/paths.js";
import { tinyMetricX } from "../support/quality.js";
import { filesIn, scratch } from "../support/scratch.js";
import { deeplServer, googleServer, openaiServer } from "../support/service-servers.js";
import { madeUpRows, tableFile } from "../support/translation-tables.js";

const each = (words, file) => Object.fromEntries(words.split(" ").map(file));
const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, contents]) => [`${folder}/${name}`, contents]));
const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

const { eng } = madeUpTexts(12);
const linesIn = (id) => eng.map((line) => (/^en/.test(id) ? line : `${line} ${id}`));
const FLORES = "eng_Latn deu_Latn fra_Latn tha_Thai swh_Latn yor_Latn kan_Knda";
const OTHERS = "de es fr it ms id zh ig kk kn or tk ne my ps hi hy mr te th sw";
const questionsIn = (id) =>
  jsonLines(
    linesIn(id).map((question, number) => ({
      id: `q${number}`,
      question,
      A: "1",
      B: "2",
      C: "3",
      D: "4",
      answer: "ABCD"[number % 4],
    })),
  );

const DECODER = filesIn(fixture("models/llama"));
// A short context keeps the embedded corpus quick.
DECODER["config.json"] = JSON.stringify({ ...JSON.parse(DECODER["config.json"]), max_position_embeddings: 96 });
const REPOSITORIES = [
  [/flores_plus/, each(FLORES, (id) => [`devtest/${id}.jsonl`, jsonLines(linesIn(id).map((text) => ({ text })))])],
  [
    /opus-100/,
    each(OTHERS, (id) => [
      `en-${id}/test.jsonl`,
      jsonLines(linesIn(id).map((text, line) => ({ en: eng[line], [id]: text }))),
    ]),
  ],
  [/belebele/, each(FLORES, (id) => [`data/${id}.jsonl`, questionsIn(id)])],
  [/m_arc|m_mmlu/, each(`en ${OTHERS}`, (id) => [`data/${id}/test.jsonl`, questionsIn(id)])],
  [/cometkiwi/, filesIn(fixture("quality/kiwi"))],
  [/comet-da/, filesIn(fixture("quality/comet"))],
  [/GGUF/, { "model-Q4_K_M.gguf": readFileSync(fixture("gguf/models/llama.gguf")) }],
  [/metricx/, filesIn(tinyMetricX())],
  [/sentence-transformers|BAAI|intfloat/, filesIn(fixture("models/bert"), fixture("sentence/like-labse"))],
  [/./, DECODER],
];

await deeplServer({ after });
await googleServer({ after });
await openaiServer({ after }, (text, call) =>
  call.response_format ? `{"score": ${text.length % 100}}` : `A: ${text}`,
);

/** Serves a tiny model with random weights, or a few made-up sentences, under every name. */
export async function standInHub() {
  const hub = await mockHub({});
  hub.intercept = ({ url }) => {
    hub.files = REPOSITORIES.find(([name]) => name.test(url))[1];
  };
  return hub;
}

// French has too few segments to qualify, and so gets a review sheet.
const ROWS = Object.entries({ de: 24, fr: 8 }).flatMap(([language, segments]) =>
  madeUpRows({ language, segments, metrics: [] }),
);
const unit = (source, id, solution) =>
  `<trans-unit id="${id}"><source>${source}</source><target>${source} ${solution}</target></trans-unit>`;
const xliff = (solution) =>
  `<xliff><file><body>${eng.map((line, id) => unit(line, id, solution)).join("")}</body></file></xliff>`;
const TATOEBA = "deu-eng fra-ita deu-fra fra-zho deu-szl fra-myv ita-rom ita-uig aze-tuk hun-yid kab-zgh chm-tat";
const tatoeba = (pair) => eng.map((line) => `${pair.replace("-", "\t")}\t${line}\t${line} ${pair}\n`).join("");

/** A folder or file is made only for the pages that name it. */
const FILES = {
  ...each("MODEL my-model my-adapter base-model tuned-model", (name) => [name, DECODER]),
  "support-replies": each("en de th", (id) => [`${id}.txt`, linesIn(id).join("\n")]),
  "locales/en.json": JSON.stringify({ ...eng }),
  "tickets.csv": formatCsv(
    ["language", "text"],
    linesIn("de").map((text) => ["de", text]),
  ),
  "Tatoeba-Challenge": each(TATOEBA, (pair) => [`data/test/${pair}/test.txt`, tatoeba(pair)]),
  ...each("training-share.csv share.csv", (name) => [
    name,
    formatCsv(
      ["language", "share"],
      OTHERS.split(" ").map((id, at) => [id, at]),
    ),
  ]),
  ...each("outputs.csv reference.csv", (name) => [name, readFileSync(tableFile(ROWS))]),
  out: {
    ...each("a b c", (solution) => [`${solution}/de.xlf`, xliff(solution)]),
    ...each("a b c", (solution) => [`de/${solution}.txt`, linesIn(solution).join("\n")]),
  },
  ...each("en.txt source.txt", (name) => [name, eng.join("\n")]),
  ...each("a b reference", (solution) => [`${solution}.txt`, linesIn(solution).join("\n")]),
};
export const WMT = ["mt-metrics-eval-v2", "wmt24-news-systems", "wmt25-general-mt"];
const RUNS = "base tuned llama2 gemma mistral qwen".split(" ").map((name) => `runs/${name}`);

const languagesRun = () => rankLanguages(fixture("models/llama"), { languages: ["de", "th", "sw"], limit: 12 });

/** A working folder for one page, with the package installed in it. */
export async function stageFor(page) {
  const named = Object.entries(FILES).filter(([name]) => page.includes(name));
  const folder = scratch(
    Object.assign(
      {},
      ...named.map(([name, contents]) =>
        contents.length === undefined ? under(name, contents) : { [name]: contents },
      ),
    ),
  );
  for (const run of RUNS.filter((name) => page.includes(name))) await saveRun(await languagesRun(), join(folder, run));
  cpSync(join(ROOT, "examples"), join(folder, "examples"), { recursive: true });
  for (const [link, target] of [
    ["node_modules/lingrank", ROOT],
    ["dist", join(ROOT, "dist")],
    ...WMT.map((name) => [name, dataPath(`wmt/${name}`)]),
  ]) {
    mkdirSync(dirname(join(folder, link)), { recursive: true });
    symlinkSync(target, join(folder, link));
  }
  return folder;
}

/** Does the speakers' part between two commands. */
export function fillReviewSheets(folder) {
  const sheets = join(folder, "run/review");
  for (const name of existsSync(sheets) ? readdirSync(sheets).filter((name) => name.endsWith(".csv")) : []) {
    writeFileSync(
      join(sheets, name),
      readFileSync(join(sheets, name), "utf8").replace(/,$/gm, (_, at) => `,${at % 100}`),
    );
  }
}
