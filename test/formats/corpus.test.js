import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { packTar } from "modern-tar";
import { openCorpus, openTexts } from "../../dist/formats/corpus/open.js";
import { useHub } from "../support/mock-hub.js";
import { oneFile } from "../support/one-file.js";
import { fixture } from "../support/paths.js";
import { contents } from "../support/read-back.js";
import { refuses } from "../support/refuses.js";
import { scratch } from "../support/scratch.js";

const NUMBERS = { aligned: true, "en>de": "one=eins two=zwei", "en>fr": "one=un two=" };

test("udhr has 49 aligned paragraphs in about 400 languages", async () => {
  const { aligned, languages } = await openCorpus("udhr");
  const ids = languages.map(({ id }) => id);
  assert.ok(aligned && ids.length > 390 && !ids.includes("eng"));
  for (const { id, pairs } of languages) {
    const { translation } = await pairs();
    assert.equal(translation.length, 49, id);
    assert.ok(
      translation.every((text) => text === text.normalize("NFC") && !/&#|<\/|\n/.test(text)),
      id,
    );
  }
  const { baseline, translation } = await languages[ids.indexOf("deu")].pairs();
  assert.match(baseline[2], /^Everyone has the right to life/);
  assert.match(translation[2], /^Jeder hat das Recht auf Leben/);
});

test("udhr takes any baseline, and says when a translation does not line up", async () => {
  const { languages } = await openCorpus("udhr", { baseline: "French", languages: ["zh-TW", "pt-BR", "fr"] });
  assert.deepEqual(
    languages.map(({ id, baseline }) => `${baseline}>${id}`),
    ["fra>cmn_Hant", "fra>por_BR"],
  );
  await refuses(openCorpus("udhr", { languages: ["de", "chv"] }), /chv does not line up/);
  await refuses(openCorpus("udhr", { baseline: "zh" }), /could be cmn_Hans or cmn_Hant/);
});

test("line-aligned files are found under their usual names", async () => {
  const texts = { en: "\uFEFFone\r\ntwo\r\n\r\n", de: "eins\nzwei", fr: "un\n\n" };
  for (const name of ["#.txt", "news.#.txt", "news_#.txt", "test.#", "devtest/#.devtest"]) {
    const files = Object.entries(texts).map(([language, text]) => [name.replace("#", language), text]);
    const folder = scratch({ ...Object.fromEntries(files), "README.txt": "x", "._de.txt": "x", "dev/it.dev": "x" });
    assert.deepEqual(await contents(folder), NUMBERS, name);
  }
});

test("a second reference and an unknown label keep ids of their own", async () => {
  const folder = scratch({
    "n-src.eng.txt": "a",
    "n-ref.spa.txt": "b",
    "n-ref-2.spa.txt": "c",
    "house.txt": "d\u2028e\rf\n",
  });
  assert.deepEqual(await contents(folder), {
    aligned: true,
    "eng>house": "a=d\u2028e\rf",
    "eng>spa": "a=b",
    "eng>spa-2": "a=c",
  });
  await refuses(openCorpus(scratch({ "en.txt": "a", "dev.de.txt": "b", "test.de.txt": "c" })), /are both de/);
});

test("any two languages of an aligned corpus make a pair", async () => {
  const folder = scratch({ "en.txt": "one", "de.txt": "eins", "fr.txt": "un" });
  assert.deepEqual(await contents(folder, { languages: ["de", "fra-deu"] }), {
    aligned: false,
    "en>de": "one=eins",
    "fr>fr-de": "un=eins",
  });
});

test("faults in a folder are named", async () => {
  await refuses(
    contents(scratch({ "en.txt": "a\nb\nc\n", "de.txt": "a\nb\n" })),
    /de\.txt: it has 2 lines, but .*en\.txt has 3/,
  );
  await refuses(openCorpus(scratch({ "fr.txt": "a", "de.txt": "a" })), /no English.*--baseline/);
  await refuses(openCorpus(scratch({ "en.txt": "a", "de.txt": "a" }), { languages: ["en"] }), /besides the baseline/);
  await refuses(openCorpus(scratch()), /there is no corpus here/);
  await refuses(openCorpus("udrh"), /Give udhr, opus100, flores/);
});

test("tables hold a column per language, a row per pair or a row per sentence", async () => {
  const tables = {
    "a.csv": "id,en,de,fr,notes\nk1,one,eins,un,x\nk2,two,zwei,,y\n",
    "b.tsv": "Language\tSource\tTarget\nde\tone\teins\nfr\tone\tun\nde\ttwo\tzwei\nfr\ttwo\t\n",
    "c.csv": "id,lang,text\n1,en,one\n2,en,two\n2,de,zwei\n1,de,eins\n1,fr,un\n",
    "d.jsonl": '{"translation":{"en":"one","de":"eins","fr":"un"}}\n{"translation":{"de":"zwei","en":"two"}}\n',
  };
  for (const [name, table] of Object.entries(tables))
    assert.deepEqual(await contents(oneFile(name, table)), NUMBERS, name);
  assert.deepEqual(await contents(oneFile("a.csv", "en,id\nthank you,terima kasih\n")), {
    aligned: true,
    "en>id": "thank you=terima kasih",
  });
  assert.deepEqual(await contents(oneFile("a.csv", "language,source,translation\nde-en,eins,one\nfr-it,due,deux\n")), {
    aligned: false,
    "en>de": "one=eins",
    "fr>fr-it": "due=deux",
  });
  await refuses(openCorpus(oneFile("a.csv", "left,right\na,b\n")), /a column per language.*"left", "right"/);
});

test("a TMX file pairs the baseline with each other language of a unit", async () => {
  const unit = (variants) =>
    `<tu>${Object.entries(variants)
      .map(([lang, text]) => `<tuv xml:lang="${lang}"><seg>${text}</seg></tuv>`)
      .join("")}</tu>`;
  const units = unit({ "DE-de": "eins", en: "one", fr: "un" }) + unit({ EN: "two", "de-DE": "zwei" });
  const path = oneFile("a.tmx", `<tmx><header srclang="de-DE"/><body>${units}</body></tmx>`);
  assert.deepEqual(await contents(path), { aligned: false, "en>de-DE": "one=eins two=zwei", "en>fr": "one=un" });
  assert.deepEqual(await contents(path, { baseline: "fr" }), {
    aligned: true,
    "fr>de-DE": "un=eins",
    "fr>en": "un=one",
  });
});

test("a Tatoeba file gives the same pairs after a spreadsheet, or says which line is foreign", async () => {
  const folderOf = (text) => scratch({ "deu-eng/test.txt": text });
  const read = (text) => contents(folderOf(text));
  for (const text of [
    'deu\teng\tSag "ja"\tSay "yes"\ndeu\teng\tNein\tNo\n',
    'deu\teng\t"Sag ""ja"""\t"Say ""yes"""\t\r\n\t\t\t\t\r\ndeu\teng\tNein\tNo\t\r\n',
    'deu\teng\tSag "ja"\tSay "yes"\neng\tdeu\tNo\tNein\n',
  ]) {
    const [{ pairs }] = (await openCorpus(folderOf(text))).languages;
    const { baseline, translation } = await pairs();
    assert.deepEqual({ baseline, translation }, { baseline: ['Say "yes"', "No"], translation: ['Sag "ja"', "Nein"] });
  }
  await refuses(read("My sentences\t\t\t\ndeu\teng\tNein\tNo\n"), /line 1: "My sentences" is no language code/);
  await refuses(read("Nein\tNo\tdeu\teng\n"), /line 1: "Nein" is no language code/);
});

test("a FLORES+ file with a gap in its ids is refused", async () => {
  const file = (...ids) => ids.map((id) => JSON.stringify({ id, text: `Sentence ${id}` })).join("\n");
  const folder = scratch({ "devtest/eng_Latn.jsonl": file(0, 1, 2), "devtest/deu_Latn.jsonl": file(0, 2, 3) });
  await refuses(contents(folder), /deu_Latn.jsonl, line 2: the ids have a gap/);
});

test("folders of pairs turn to the baseline, and keep Tatoeba's other pairs", async () => {
  const folder = scratch({
    "data/test/deu-eng/test.txt": 'deu\teng\t"Geh\t"Go\n',
    "data/test/fra-ita/test.txt": "fra\tita\tVa\tVai\n",
    "data/dev/fra-ita/dev.txt": "fra\tita\tNon\tNo\n",
  });
  const other = { aligned: false, "fra>fra-ita": "Va=Vai" };
  assert.deepEqual(await contents(folder), { ...other, "eng>deu": '"Go="Geh' });
  assert.deepEqual(await contents(folder, { languages: ["it-fr"] }), other);
  assert.deepEqual(await contents(join(folder, "data/test/fra-ita")), other);
  assert.deepEqual(await contents(folder, { baseline: "it" }), { aligned: false, "ita>fra": "Vai=Va" });
  await refuses(contents(scratch({ "deu-eng/test.txt": "deu\teng\ta\tb\nc\td\n" })), /line 2: expected 4/);
  const opus = scratch({
    "en-fr/opus.en-fr-test.en": "one\n",
    "en-fr/opus.en-fr-test.fr": "un\n",
    "en-fr/opus.en-fr-dev.en": "x\n",
  });
  assert.deepEqual(await contents(opus), { aligned: false, "en>fr": "one=un" });
});

test("opus100 downloads only the test sets that are used", async (context) => {
  // Written by pyarrow with snappy, zstd and gzip: test/oracles/table_fixtures.py.
  const tests = ["de-en", "en-zh", "de-fr"].map((pair) => [
    `${pair}/test-00000-of-00001.parquet`,
    readFileSync(fixture(`formats/${pair}.parquet`)),
  ]);
  const hub = await useHub(context, {
    ...Object.fromEntries(tests),
    "de-en/train-00000-of-00001.parquet": "x",
    "en-yo/train-00000-of-00001.parquet": "x",
  });
  assert.deepEqual(await contents("opus100"), {
    aligned: false,
    "en>de": "Good night=Gute Nacht The end=Das Ende Thank you=Danke",
    "en>zh": "Thank you=谢谢 The end=结束 Good night=晚安",
  });
  assert.equal(hub.downloads().length, 2);
  assert.match(hub.downloads()[0].url, /^\/datasets\/Helsinki-NLP\/opus-100\//);
  assert.deepEqual(await contents("opus100", { languages: ["de-fr"] }), { aligned: false, "de>de-fr": "Danke=Merci" });
});

test("flores is FLORES+'s devtest, aligned by sentence id", async (context) => {
  const lines = (...rows) => rows.map(([id, text]) => `${JSON.stringify({ id, text })}\n`).join("");
  const hub = await useHub(context, {
    "dev/deu_Latn.jsonl": lines([0, "drei"]),
    "devtest/eng_Latn.jsonl": lines([0, "one"], [1, "two"]),
    "devtest/deu_Latn.jsonl": lines([1, "zwei"], [0, "eins"]),
    "devtest/fra_Latn.jsonl": lines([0, "un"], [1, "deux"]),
  });
  assert.deepEqual(await contents("flores", { languages: ["de"] }), {
    aligned: true,
    "eng_Latn>deu_Latn": "one=eins two=zwei",
  });
  assert.equal(hub.downloads().length, 2);
});

test("the FLORES-200 archive is read without unpacking it to disk", async () => {
  const archive = (files) =>
    packTar(Object.entries(files).map(([name, body]) => ({ header: { name, size: body.length }, body })));
  const tar = await archive({
    "./f/devtest/eng_Latn.devtest": "one\n",
    "./f/dev/fra_Latn.dev": "un\n",
    [`./${"long/".repeat(60)}deu_Latn.devtest`]: "eins\n",
  });
  assert.deepEqual(await contents(oneFile("f.tar.gz", gzipSync(tar))), {
    aligned: true,
    "eng_Latn>deu_Latn": "one=eins",
  });
  await refuses(openCorpus(oneFile("f.tar.gz", gzipSync(tar).subarray(0, 40))), /cannot read this archive/);
  for (const damaged of [tar.subarray(0, 514), tar.with(3, 0)]) {
    await refuses(openCorpus(oneFile("f.tar.gz", gzipSync(damaged))), /cannot read this archive/);
  }
  const latin1 = await archive({ "eng.devtest": "one\n", "deu.devtest": Buffer.from("süß\n", "latin1") });
  await refuses(contents(oneFile("f.tar.gz", gzipSync(latin1))), /deu\.devtest\): this is not UTF-8/);
});

test("plain texts need no baseline and no equal lengths", async () => {
  const texts = await openTexts(scratch({ "de.txt": "a\n\nb\n", "fr.txt": "c\n", "it.txt": "d" }), {
    languages: ["German", "fr"],
  });
  assert.deepEqual(await Promise.all(texts.map(async (text) => [text.id, ...(await text.texts()).lines])), [
    ["de", "a", "", "b"],
    ["fr", "c"],
  ]);
});

test("OPUS's downloads of one pair are joined, and files that are no corpus are passed over", async () => {
  const folder = scratch({
    "Books.de-en.de": "eins\n",
    "Books.de-en.en": "one\n",
    "Books.de-en.xml": "<cesAlign/>",
    "de-en.txt/Films.de-en.de": "zwei\n",
    "de-en.txt/Films.de-en.en": "two\n",
  });
  assert.deepEqual(await contents(folder), { aligned: false, "en>de": "one=eins two=zwei" });
  const files = { "en.txt": "one", "de.txt": "eins", "doc_ids.txt": "1", "vref.txt": "x", "README_de.txt": "x" };
  assert.deepEqual(await contents(scratch(files)), { aligned: true, "en>de": "one=eins" });
  assert.deepEqual(await contents(scratch({ "test.eng": "a", "test.arb": "b" })), { aligned: true, "eng>arb": "a=b" });
});

test("a WMT folder is a corpus of its sources and references", async () => {
  const texts = {
    "sources/en-de.txt": "one",
    "references/en-de.refA.txt": "eins",
    "system-outputs/en-de/A.txt": "x",
    "sources/de-en.txt": "zwei",
    "references/de-en.refA.txt": "two",
    "system-outputs/de-en/A.txt": "x",
  };
  const files = Object.entries(texts).map(([name, text]) => [`txt/${name}`, `CANARY GUID 1\n${text}\n`]);
  assert.deepEqual(await contents(scratch(Object.fromEntries(files))), {
    aligned: false,
    "en>de": "= two=zwei = one=eins",
  });
});
