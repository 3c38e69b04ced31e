// The samples are model-written, after the tools' own files.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { readTranslations } from "../../dist/formats/translations/read.js";
import { oneFile } from "../support/one-file.js";
import { rowsOf } from "../support/read-back.js";
import { refuses } from "../support/refuses.js";
import { scratch } from "../support/scratch.js";

const xliff = (body, header = "") =>
  `<xliff version="1.2"><file source-language="en" target-language="de"><header>${header}</header><body>${body}</body></file></xliff>`;
const unit = (id, source, target, state = "translated") =>
  `<trans-unit id="${id}"><source>${source}</source><target state="${state}">${target}</target></trans-unit>`;
/** As `source|translation|lost`. */
const texts = async (name, contents) =>
  (await rowsOf(oneFile(name, contents))).map((row) => row.split("|").slice(3).join("|"));

test("Trados's sentences lie inside tags, and its file may carry a large document", async () => {
  const sentence = (id, text) => `<mrk mtype="seg" mid="${id}">${text}</mrk>`;
  const paragraph = `<trans-unit id="u"><source><g id="1">One. Two.</g></source>
    <seg-source><g id="1">${sentence(1, "One.")} ${sentence(2, '<g id="2">Two</g>.')}${sentence(3, '<x id="3"/>')}</g></seg-source>
    <target><g id="1">${sentence(2, '<mrk mtype="x-sdl-deleted"><g id="2">Drei</g></mrk>Zwei.')}${sentence(1, '<mrk mtype="x-sdl-comment">Eins</mrk>.')}</g></target></trans-unit>`;
  const embedded = `<reference><internal-file form="base64">${"QUJD".repeat(3_000_000)}</internal-file></reference>`;
  assert.deepEqual(await texts("a.sdlxliff", xliff(paragraph, embedded)), ["One.|Eins.|0", "Two.|Zwei.|2"]);
  await refuses(texts("a.xlf", xliff(unit(1, "a".repeat(10_000_001), "b"))), /over the limit of 10,000,000/);
});

test("memoQ's deletions go, and its wrapped placeholders stay", async () => {
  const value = '<ph id="1">&lt;mq:rxt displaytext="{0}" val="{0}" /&gt;</ph>';
  const target = `<mrk mtype="x-mq-tc" mq:tctype="del">Tag</mrk><mrk mtype="x-mq-tc" mq:tctype="ins">Hallo</mrk> ${value}`;
  assert.deepEqual(await texts("a.mqxliff", xliff(unit(1, `Hi ${value}`, target))), ["Hi {0}|Hallo {0}|0"]);
});

test("Phrase's numbered tags stand for what its metadata says", async () => {
  const marks = '<m:tunit-metadata><m:mark id="2"><m:content>%s</m:content></m:mark></m:tunit-metadata></trans-unit>';
  const body = unit(1, "Hi{1}dear {2}{j}bye", "Hallo {2}").replace("</trans-unit>", marks);
  assert.deepEqual(await texts("a.mxliff", xliff(body)), ["Hi dear %s bye|Hallo %s|1"]);
});

test("a target's placeholder is known by its id, in both of Angular's versions", async () => {
  const source = 'Hi <x id="INTERPOLATION" equiv-text="{{ a | b }}"/> <x id="PH" equiv-text="this.c"/>';
  const first = xliff(unit(1, source, '<x id="PH"/> <x id="INTERPOLATION"/>'));
  assert.deepEqual(await texts("a.xlf", first), ["Hi {{ a | b }} {PH}|{PH} {{ a | b }}|0"]);
  const second = `<xliff srcLang="en" trgLang="de"><file><unit id="1"><originalData><data id="d">%d</data></originalData>
    <segment state="initial"><source><ph id="0" equiv="INTERPOLATION" disp="{{ a }}"/> has <ph id="1" dataRef="d"/></source>
    <target><ph id="1"/> hat <ph id="0" equiv="INTERPOLATION"/></target></segment></unit></file></xliff>`;
  assert.deepEqual(await texts("a.xlf", second), ["{{ a }} has %d|%d hat {{ a }}|0"]);
});

test("a state says whether a target is an output", async () => {
  const states = [
    ["new", "Yes"],
    ["new", "Ja"],
    ["needs-translation", "Jo"],
    ["needs-review-translation", "Ja"],
    ["final", "Yes"],
  ];
  const body = states.map(([state, target], id) => unit(id, "Yes", target, state)).join("");
  assert.deepEqual(await texts("a.xlf", xliff(body)), ["Yes||0", "Yes|Ja|0", "Yes||0", "Yes|Ja|0", "Yes|Yes|0"]);
});

test("OmegaT's tags and control characters leave a TMX's text", async () => {
  const variant = (language, text) => `<tuv lang="${language}"><seg>${text}</seg></tuv>`;
  const body = variant("en", "&lt;f0>Red&lt;/f0>&lt;br1/>car&#xB;go") + variant("de", "Rotes\x1eAuto");
  assert.deepEqual(await texts("a.tmx", `<tmx><body><tu>${body}</tu></body></tmx>`), ["Red car go|Rotes Auto|3"]);
});

test("segments find each other when ids shift, and a changed source is still refused", async () => {
  const job = (...sources) => xliff(sources.map((source, id) => unit(id, source, "x")).join(""));
  const pattern = (other) => join(scratch({ "A.xlf": job("OK", "Two", "OK"), "B.xlf": other }), "{solution}.xlf");
  const [{ segments, rows }] = (await readTranslations(pattern(job("New", "OK", "Two", "OK")))).languages;
  assert.deepEqual(
    [segments, [...rows].map((row) => row >= 0)],
    [
      ["0", "1", "2", "New"],
      [true, true, true, true, true, true, false, true],
    ],
  );
  await refuses(readTranslations(pattern(job("OK", "Three", "OK"))), /An id must name one source text/);
});

test("Symfony's keys need the English file", async () => {
  const file = (id, text) => xliff(unit(id, "cart.empty", text));
  const folder = scratch({
    "A/de.xlf": file(7, "Leer"),
    "B/de.xlf": file(8, "__cart.empty"),
    "en.xlf": file(1, "Empty").replace('"de"', '"en"'),
  });
  const pattern = join(folder, "{solution}/{language}.xlf");
  assert.deepEqual(await rowsOf(pattern, { source: join(folder, "en.xlf") }), [
    "de|cart.empty|A|Empty|Leer|0",
    "de|cart.empty|B|Empty||0",
  ]);
  await refuses(rowsOf(pattern), /message keys, such as "cart.empty".*--source/);
});

test("the header of a converted PO file is no segment", async () => {
  const header = unit(1, "Language: de", "Language: de").replace(">", ' restype="x-gettext-domain-header">');
  assert.deepEqual(await texts("a.xlf", xliff(header + unit(2, "A", "a"))), ["A|a|0"]);
});

test("a unit whose id comes again is a further segment", async () => {
  const [{ segments }] = (await readTranslations(oneFile("a.xlf", xliff(unit(1, "A", "a") + unit(1, "B", "b")))))
    .languages;
  assert.deepEqual(segments, ["1", "1 #2"]);
});
