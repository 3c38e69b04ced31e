// Inputs that once went wrong. Their texts and scores are model-written.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openCorpus, openTexts } from "../../dist/formats/corpus/open.js";
import { csvPieces } from "../../dist/formats/table/csv-writer.js";
import { readTranslations } from "../../dist/formats/translations/read.js";
import { rankTranslations, saveRun, scoreTranslations } from "../../dist/index.js";
import { cutGroups } from "../../dist/languages/input.js";
import { FAULT_KINDS } from "../../dist/record/translations.js";
import { startNode } from "../support/child.js";
import { cohereServer } from "../support/cohere-server.js";
import { oneFile } from "../support/one-file.js";
import { CLI, fixture } from "../support/paths.js";
import { contents, rowsOf } from "../support/read-back.js";
import { scratch } from "../support/scratch.js";

const at = (path) => fixture(`cases/files/${path}`);
const tree = (name, extension) => at(`${name}/{solution}/{language}.${extension}`);

/** By language, how many pairs would be scored. */
async function sizes(path) {
  const found = {};
  for (const { id, pairs } of (await openCorpus(at(path))).languages)
    found[id] = cutGroups(await pairs()).groups.flatMap(({ translation }) => translation.filter(Boolean)).length;
  return found;
}

/** By solution, the kinds of fault that it has. */
async function faultsOf(name) {
  const [{ solutions }] = (await rankTranslations(at(`checks/${name}`), { pairs: ["open"] })).languages;
  return Object.fromEntries(solutions.map((own) => [own.solution, FAULT_KINDS.filter((kind) => own[kind] > 0)]));
}

test("text that a reviewer deleted is no part of the translation", async () => {
  assert.deepEqual(await rowsOf(tree("tracked-changes/out", "sdlxliff")), [
    "de|1|trados|Close the valve.|Das Ventil schließen.|0",
  ]);
});

test("a paragraph's sentences are segments of their own", async () => {
  const [{ segments, translations }] = (await readTranslations(tree("segmented-paragraph/out", "sdlxliff"))).languages;
  assert.deepEqual(segments, ["p1", "p1/2", "p1/3"]);
  assert.deepEqual(translations.map(Boolean), [true, true, true, false, true, false]);
});

test("ids that differ from job to job give the same grid as ids that do not", async () => {
  const grid = async (name) => {
    const [{ segments, ...rest }] = (await readTranslations(tree(`ids-differ-by-job/${name}`, "mxliff"))).languages;
    return rest;
  };
  assert.deepEqual(await grid("out"), await grid("same-ids"));
});

test("Phrase's tags are no words", async () => {
  assert.deepEqual(await rowsOf(tree("tags-as-text", "mxliff")), [
    "de|j:0|kept|Press the red button twice.|Die rote Taste zweimal drücken.|0",
    "de|j:0|lost|Press the red button twice.|Die rote Taste zweimal drücken.|4",
  ]);
});

test("the checks find what breaks an app, and pass a loanword", async () => {
  assert.deepEqual(await faultsOf("dashboard.csv"), { A: [], B: [], C: [] });
  const broken = ["lostPlaceholders", "brokenMessages"];
  assert.deepEqual(await faultsOf("icu-keywords.csv"), { A: [], B: broken, C: broken });
  const added = ["addedPlaceholders"];
  assert.deepEqual(await faultsOf("added-placeholder.csv"), { A: [], B: added, C: added });
});

test("Angular's placeholders stay, and needs-translation is no output", async () => {
  assert.deepEqual((await rowsOf(at("checks/inline.xlf"))).slice(0, 2), [
    "de|angular|inline|Hello {{ name }}, you have {{ n }} messages.|Hallo {{ name }}, Sie haben {{ n }} Nachrichten.|0",
    "de|untranslated|inline|Not yet done.||0",
  ]);
});

test("PO files need no source, and take one", async () => {
  const rows = await rowsOf(tree("gettext/out", "po"));
  assert.equal(rows.length, 72);
  assert.equal(rows[0], "de|The baker opens the gate.|alpha|The baker opens the gate.|Der Bäcker öffnet das Tor.|0");
  assert.deepEqual(await rowsOf(tree("gettext/out", "po"), { source: at("gettext/messages.pot") }), rows);
});

test("nested JSON is matched by its keys", async () => {
  const rows = await rowsOf(tree("nested-json/out", "json"), { source: at("nested-json/en.json") });
  assert.deepEqual(
    rows.map((row) => row.split("|")[1]),
    Array(3).fill(["village.s0", "village.s1", "village.s2"]).flat(),
  );
});

test("six locale formats give the same nine translations", async () => {
  const texts = async (extension, source = extension) =>
    (await rowsOf(tree("locale-files/out", extension), { source: at(`locale-files/locales/en.${source}`) })).map(
      (row) => row.split("|").slice(-4).join("|"),
    );
  const expected = await texts("xlf");
  assert.deepEqual([expected.length, expected[1]], [9, "deepl|Hello, %s!|Hallo, %s!|0"]);
  for (const extension of ["json", "po", "properties", "strings", "xml"]) {
    assert.deepEqual(await texts(extension), expected, extension);
    assert.deepEqual(await texts(extension, "*"), expected, extension);
  }
});

test("COMET's JSON names a solution after each file", async () => {
  const rows = await rowsOf(at("comet-json/kiwi.json"), { language: "de", columns: { "comet-kiwi": "COMET" } });
  assert.deepEqual([rows.length, new Set(rows.map((row) => row.split("|")[2])).size], [9, 3]);
  assert.equal(rows[0], "de|1|alpha|The baker opens the gate.|Der Bäcker öffnet das Tor.|0|comet-kiwi=0.85");
});

test("two labels for one language are both named", async () => {
  for (const options of [{}, { languages: ["de"] }])
    assert.match(
      (await readTranslations(at("two-labels/locale.csv"), options)).warnings[0],
      /"de-DE" \(Alpha\) and "de" \(Beta/,
    );
});

test("translations on score's output equals translations on its input, which --out never replaces", async (t) => {
  await cohereServer(t);
  const [input, out] = [at("through-score/tags.csv"), scratch()];
  const record = await scoreTranslations(input, { metrics: ["cohere"] });
  assert.deepEqual([record.rows[0].xcomet, record.rows[0].document], [0.5, "d1"]);
  await saveRun(record, out);
  const scores = join(out, "scores.csv");
  const ranked = async (path) => (await rankTranslations(path, { pairs: ["quality"] })).languages;
  const expected = await ranked(input);
  assert.ok(expected[0].faults.length > 0);
  assert.deepEqual(await ranked(scores), expected);

  const { status, stderr } = await startNode([CLI, "score", scores, "--metrics", "cohere", "--out", out]).ended;
  assert.match(stderr, /--out would replace the input/);
  assert.deepEqual([status > 0, readFileSync(scores, "utf8")], [true, [...csvPieces(record.rows)].join("")]);
});

test("score passes on the references, and the version of an imported metric", async (t) => {
  await cohereServer(t);
  const row = (solution, translation) => ({ language: "de", solution, source: "Yes", translation, "MetricX-23": 1 });
  const { rows } = await scoreTranslations([row("A", "Jo"), row("refA", "Ja")], { metrics: ["cohere"] });
  const { languages, importedAs } = await readTranslations(rows);
  assert.deepEqual([languages[0].translations, importedAs.get("metricx")], [["Jo", "Ja"], "MetricX-23"]);
  const again = await scoreTranslations(rows, { metrics: ["cohere"] });
  assert.deepEqual(again.rows, rows);
});

test("carriage returns end the rows although the file has a line feed", async () => {
  for (const name of ["lf-in-cell.csv", "final-lf.csv"])
    assert.equal((await rowsOf(at(`mac-line-ends/${name}`))).length, 240, name);
  assert.match((await rowsOf(at("mac-line-ends/lf-in-cell.csv")))[5], /\|Zeile eins\nZeile zwei\|/);
});

test("Symfony's keys give way to the English file's texts", async () => {
  assert.deepEqual(
    await contents(at("keys-as-source/translations")),
    await contents(at("keys-as-source/same-as-text")),
  );
});

test("verses that were translated together are gaps", async () => {
  const bible = await contents(at("verse-ranges/corpus"));
  assert.equal(bible["eng-engxyz>deu-deuxyz"], (await contents(at("verse-ranges/same-with-gaps")))["eng>deu"]);
  assert.equal((await sizes("verse-ranges/corpus"))["deu-deuxyz"], 16);
});

test("corpora are read as they are published", async () => {
  assert.deepEqual(await sizes("opus-ids/de-en"), { de: 24 });
  assert.deepEqual(await sizes("opus-two-pairs"), { de: 18, fr: 18 });
  assert.deepEqual(await sizes("wmt24pp/corpus"), { de_DE: 24, fr_FR: 24 });
  assert.deepEqual(await sizes("wmt24pp/corpus/en-de_DE.jsonl"), { de_DE: 24 });
  assert.deepEqual(await sizes("control-character/memory.tmx"), { "de-DE": 24 });
  assert.deepEqual(Object.keys(await sizes("columns-no-and-id/corpus.csv")), ["de", "no", "id", "fr"]);
});

test("a monolingual table is read by its columns, whatever its name", async () => {
  const table = 'ticket_id,language,text\n1,de,"Hallo, Welt"\n2,fr,Salut\n3,de,Danke\n';
  for (const path of [oneFile("tickets.csv", table), oneFile("tickets.txt", table), scratch({ "a.csv": table })]) {
    const found = (await openTexts(path)).map(async ({ id, texts }) => `${id}: ${(await texts()).lines.join("|")}`);
    assert.deepEqual(await Promise.all(found), ["de: Hallo, Welt|Danke", "fr: Salut"]);
  }
});
