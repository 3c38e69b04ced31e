import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { countLost, withoutMarkup } from "../../dist/formats/translations/markup.js";
import { readHumanRatings } from "../../dist/formats/translations/ratings.js";
import { readTranslations } from "../../dist/formats/translations/read.js";
import { oneFile } from "../support/one-file.js";
import { fixture } from "../support/paths.js";
import { rowsOf } from "../support/read-back.js";
import { refuses } from "../support/refuses.js";
import { scratch } from "../support/scratch.js";

const csv = (...lines) => oneFile("a.csv", lines.join("\n"));

test("a long table keeps its order, its gaps and its distinct labels", async () => {
  const path = csv(
    "language,segment,solution,labse,metricx",
    "de,1,B,0.5,2",
    "en-de,1,A,0.25,",
    "de,2,A,n/a,3",
    "de,1,A,1e-1,0",
  );
  assert.deepEqual(await rowsOf(path), [
    "de|1|B|labse=0.5|metricx=2",
    "en-de|1|A|labse=0.25",
    "de|2|A|labse=NaN|metricx=3",
    "de|1|A|labse=0.1|metricx=0",
  ]);
  assert.deepEqual(await rowsOf(path, { languages: ["en-de"] }), ["en-de|1|A|labse=0.25"]);
});

test("without ids, the source identifies a segment, and a repeated one is not lost", async () => {
  const path = csv("Locale,Engine,Source text,Target", "de,A,OK,Gut", "de,A,OK,Ja", "de,B,OK ,Okay");
  assert.deepEqual(await rowsOf(path), ["de|OK|A|OK|Gut|0", "de|OK #2|A|OK|Ja|0", "de|OK|B|OK|Okay|0"]);
});

test("columns and metrics can have the user's own names", async () => {
  const path = csv("Nr;Anbieter;CometKiwi;CometKiwi-XL;Fehler;xcomet", "1;A;0,1;0,2;-3;0,4");
  const options = { language: "de", columns: { solution: "anbieter", metricx: "-Fehler" }, metrics: ["xcomet"] };
  assert.deepEqual(await rowsOf(path, options), ["de|1|A|comet-kiwi=0.2|metricx=3|xcomet=0.4"]);
  assert.equal((await readTranslations(path, options)).importedAs.get("comet-kiwi"), "CometKiwi-XL");
  await refuses(rowsOf(path, { ...options, columns: { solution: "Anbieter", labse: "cos" } }), /no scores named "cos"/);
  await refuses(
    rowsOf(csv("language,segment,solution,MetricX-23-XL,MetricX-23-XXL", "de,1,A,1,2")),
    /metricx could be any of/,
  );
});

test("a wide table has a column per solution, with scores beside it", async () => {
  const path = csv(
    "id,language,source,GPT-4,GPT-4 mini,GPT-4 mini: labse,labse (GPT-4),notes",
    "k,de,Hi,Hallo,Tag,0.5,0.25,x",
    "k,fr,Hi,Salut,,,0.75,y",
  );
  assert.deepEqual(await rowsOf(path), [
    "de|k|GPT-4|Hi|Hallo|0|labse=0.25",
    "de|k|GPT-4 mini|Hi|Tag|0|labse=0.5",
    "fr|k|GPT-4|Hi|Salut|0|labse=0.75",
  ]);
  const { warnings } = await readTranslations(path);
  assert.match(warnings.join("\n"), /left out: "notes".*fr: left out for having no output: GPT-4 mini/s);
});

test("a workbook may have a sheet per language, and sheets of notes", async () => {
  assert.deepEqual(await rowsOf(fixture("formats/sheet-per-language.xlsx")), [
    "German|Good night|Alpha|Good night|Gute Nacht|0",
    "German|Good night|Beta|Good night|Schöne Nacht|0",
    "fr-CA|Good night|Beta|Good night|Belle nuit|0",
    "fr-CA|Good night|Alpha|Good night|Bonne nuit|0",
  ]);
  const { languages, warnings } = await readTranslations(fixture("formats/long.xlsx"));
  assert.deepEqual([...languages[0].scores.get("metricx")], [1.5, 2.25, Number.NaN, 25]);
  assert.match(warnings[0], /"About"/);
});

test("a table that could be misread is refused", async () => {
  const header = "language,segment,solution,source,translation,labse";
  await refuses(rowsOf(csv(header, "de,1,A,a,b,1", "de,1,A,a,c,1")), /line 3: "A" already has a row for segment "1"/);
  await refuses(
    rowsOf(csv(header, "de,1,A,a,b,1", "de,1,B,z,c,1")),
    /line 3: segment "1" of de has the source "z" here/,
  );
  await refuses(rowsOf(csv(header, "de,1,A,a,b,high")), /line 2: "high" in column "labse" is not a number/);
  await refuses(rowsOf(csv(header, "de,1,,a,b,1")), /line 2: the cell in column "solution" is empty/);
  await refuses(rowsOf(csv(header, "de,1,DeepL,a,b,1", "de,2,deepl,c,d,1")), /look like one solution/);
  await refuses(rowsOf(csv("source,A,B", "a,b,c")), /no column "language".*--language/);
  await refuses(rowsOf(csv("language,source,Anbieter,Ziel", "de,a,A,b", "de,a,B,c")), /--columns solution=/);
  await refuses(rowsOf(csv("language,source,A,B,A labse", "de,a,b,c,high")), /"high" in column "A labse"/);
});

test("tags leave the text, and lost tags and placeholders are counted", () => {
  const text = (markup) => withoutMarkup(markup).text;
  const lost = (source, translation) => countLost(withoutMarkup(source).codes, withoutMarkup(translation).codes);
  assert.equal(text('Press <a href="x>y">Save</a>.<br/>Then wait.'), "Press Save. Then wait.");
  for (const plain of ["a <b and c> d", "Enter <your name>", "Hi {name},  50% off"]) assert.equal(text(plain), plain);
  assert.equal(lost("<b>{n}</b> of %s in {{ place }}", "<b>{Zahl}</b> von %1$s in {{place}}"), 1);
  assert.equal(lost("<b>Go</b> %d %d", "Geh %d"), 3);
  assert.equal(lost("50% discount, 100%sure", "Rabatt"), 0);
  assert.equal(lost("{n, plural, one {file} other {files}}", "{n, plural, one {Datei} other {Dateien}}"), 0);
});

const XLIFF_1 = `<xliff version="1.2"><file source-language="en" target-language="de"><body><group>
  <trans-unit id="a"><source>Press <g id="1">Save</g><x id="2"/>now</source>
    <target>Jetzt <bpt id="3">&lt;b></bpt>speichern<ept id="3">&lt;/b></ept><x id="2"/></target>
    <alt-trans><source>Other</source><target>Anderes</target></alt-trans></trans-unit>
  <trans-unit id="b"><source><![CDATA[<i>Bye</i> %s]]></source></trans-unit></group>
  <group translate="no"><trans-unit id="c"><source>Logo</source></trans-unit></group>
</body></file></xliff>`;
const XLIFF_2 = `<x:xliff xmlns:x="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="de"><x:file id="f"><x:unit id="a">
  <x:matches><x:match><x:source>Other</x:source><x:target>Anderes</x:target></x:match></x:matches>
  <x:segment><x:source>Press <x:pc id="1">Save</x:pc>
    now</x:source><x:target><x:pc id="1"><x:mrk id="m">Sichern</x:mrk></x:pc></x:target></x:segment>
  <x:ignorable><x:source> </x:source></x:ignorable>
  <x:segment><x:source>Wait<x:ph id="2"/>.</x:source><x:target>Warten.</x:target></x:segment>
</x:unit></x:file></x:xliff>`;

test("a tree of XLIFF files is read by its pattern", async () => {
  const folder = scratch({ "A-1.2/de.xlf": XLIFF_1, "B/de.xlf": XLIFF_2, "B/._de.xlf": "x" });
  assert.deepEqual(await rowsOf(join(folder, "{solution}/{language}.xlf")), [
    "de|a|A-1.2|Press Save now|Jetzt speichern|2",
    "de|b|A-1.2|Bye %s||3",
    "de|a|B|Press Save now|Sichern|0",
    "de|a/2|B|Wait.|Warten.|1",
  ]);
  await refuses(rowsOf(join(folder, "*/de.xlf")), /needs a \{solution\}/);
  await refuses(rowsOf(join(folder, "{engine}/de.xlf")), /not \{engine\}/);
  await refuses(rowsOf(join(folder, "{solution}/de.tmx")), /No file fits/);
  await refuses(rowsOf(folder), /give a pattern/);
});

test("TMX units match by their source, whatever their order", async () => {
  const unit = (source, target) =>
    `<tu><tuv lang="DE"><seg>${target}</seg></tuv><tuv lang="en"><note>x</note><seg>${source}</seg></tuv></tu>`;
  const tmx = (...units) =>
    `<!DOCTYPE tmx SYSTEM "tmx14.dtd"><tmx><header srclang="en"/><body>${units.join("")}</body></tmx>`;
  const go = 'Go<ph x="1">&lt;img/></ph>';
  const folder = scratch({
    "A.tmx": tmx(unit(go, "Geh"), unit("No", "Nein")),
    "B.tmx": Buffer.from(`\uFEFF${tmx(unit("No", "Nö"))}`, "utf16le"),
  });
  assert.deepEqual(await rowsOf(join(folder, "{solution}.tmx")), [
    "de|Go|A|Go|Geh|1",
    "de|No|A|No|Nein|0",
    "de|No|B|No|Nö|0",
  ]);
});

test("XML entities are not expanded, and deep nesting is refused", async () => {
  const folder = scratch({
    "other.txt": "text",
    "a.xlf": `<!DOCTYPE xliff [<!ENTITY e SYSTEM "other.txt">]>${XLIFF_1.replace("Save", "&e;")}`,
  });
  await refuses(rowsOf(join(folder, "a.xlf")), /line 2: .*undefined entity/);
  await refuses(rowsOf(oneFile("a.xlf", `<xliff>${"<group>".repeat(200)}`)), /nesting is over the limit/);
});

test("a tree of text files takes its source from a folder called source, or by name", async () => {
  const files = { "A/de.txt": "Ja\n\n", "B/de.txt": "Jo\nNö\n", "C/de.txt": "" };
  const expected = ["de|1|A|Yes|Ja|0", "de|2|A|No||0", "de|1|B|Yes|Jo|0", "de|2|B|No|Nö|0"];
  const pattern = (more) => join(scratch({ ...files, ...more }), "{solution}/{language}.txt");
  assert.deepEqual(await rowsOf(pattern({ "source/en.txt": "Yes\nNo\n" })), expected);
  assert.deepEqual(await rowsOf(pattern(), { source: oneFile("en.txt", "Yes\nNo") }), expected);
  await refuses(rowsOf(pattern()), /--source/);
  await refuses(rowsOf(pattern({ "source/de.txt": "Yes\nNo\nMaybe\n" })), /it has 2 lines, but .* has 3/);
});

const WMT = {
  "wmt/sources/en-de.txt": "CANARY GUID 1\nYes\n",
  "wmt/references/en-de.refA.txt": "CANARY GUID 1\nJa\n",
  "wmt/system-outputs/en-de/A-3.5.txt": "CANARY GUID 1\nJo\n",
  "wmt/system-outputs/en-de/Empty.txt": "CANARY GUID 1\n\n",
  "wmt/metric-scores/en-de/CometKiwi-src.seg.score": "A-3.5\t0\nA-3.5\t0.1\n",
  "wmt/metric-scores/en-de/CometKiwi-XL-src.seg.score": "A-3.5\t0\nA-3.5\t0.2\n",
  "wmt/metric-scores/en-de/MetricX-23-QE-src.seg.score": "A-3.5\tNone\nA-3.5\t-3\n",
  "wmt/metric-scores/en-de/MetricX-24-refA.seg.score": "A-3.5\t0\nA-3.5\t-4\n",
  "wmt/human-scores/en-de.da-sqm.seg.score": "A-3.5\t1\nA-3.5\t80\n",
  "wmt/human-scores/en-de.mqm.seg.score": "A-3.5\tNone\nA-3.5\t-5\n",
  "wmt/human-scores/en-de.mqm.sys.score": "A-3.5\t-2\n",
};

test("a WMT folder loses its canary and empty systems, and its MetricX is turned back", async () => {
  const folder = scratch(WMT);
  assert.deepEqual(await rowsOf(folder), [
    "en-de|1|A-3.5|Yes|Jo|0|comet-kiwi=0.2|metricx=3",
    "en-de|1|refA|Yes|Ja|0|comet-kiwi=NaN|metricx=NaN",
  ]);
  const { languages, importedAs } = await readTranslations(folder);
  assert.deepEqual([languages[0].references, importedAs.get("metricx")], [["refA"], "MetricX-23-QE"]);
  const [chosen] = await rowsOf(folder, { columns: { "comet-kiwi": "CometKiwi", metricx: "MetricX-24-refA" } });
  assert.match(chosen, /comet-kiwi=0.1\|metricx=4$/);
  await refuses(
    rowsOf(scratch({ ...WMT, "wmt/metric-scores/en-de/CometKiwi-XL-src.seg.score": "A-3.5\t0\n" })),
    /1 scores for 2 segments/,
  );
});

test("WMT25's score files give a segment per paragraph", async () => {
  const line = (scores) =>
    JSON.stringify({
      language_pair: "en-de_DE",
      domain: "news",
      document_id: "d",
      metric_scores: { "MetricX-24-Hybrid-XL": scores },
    });
  assert.deepEqual(await rowsOf(scratch({ "data/automatic_scores/GPT-4.1.jsonl": line([-2, null]) })), [
    "en-de_DE|news/d/0|GPT-4.1|metricx=2",
    "en-de_DE|news/d/1|GPT-4.1|metricx=NaN",
  ]);
  await refuses(
    rowsOf(scratch({ "automatic_scores/A.jsonl": line([-1]), "automatic_scores/B.jsonl": line([-1, -2]) })),
    /B\.jsonl, line 1: .* has 2 scores/,
  );
});

const ratingsOf = async (path) =>
  (await readHumanRatings(path)).files
    .flat()
    .map((rating) => [rating.language, rating.segment, rating.solution, rating.rating].join("|"));

test("ratings come from score files, MQM first, and from tables", async () => {
  const folder = scratch(WMT);
  assert.deepEqual(await ratingsOf(folder), ["en-de|1|A-3.5|-5"]);
  assert.deepEqual(await ratingsOf(join(folder, "wmt/human-scores/en-de.mqm.sys.score")), ["en-de||A-3.5|-2"]);
  assert.deepEqual(await ratingsOf(csv("Language;Segment;System;Rating", "de;1;A;4,5", "de;1;B;", "de;1;A;0")), [
    "de|1|A|4.5",
    "de|1|A|0",
  ]);
  await refuses(ratingsOf(csv("language,segment,solution,rating", "de,1,A,good")), /line 2: "good"/);
});

test("ESA files keep each annotator's latest real rating", async () => {
  const row = (annotator, system, kind, score, document, time) =>
    `${annotator},${system},7,${kind},eng,ces,${score},${document},False,"[{""a"":1,""b"":2}]",0,${time}`;
  const rows = [
    row("p", "A", "TGT", 60, "d", 2),
    row("p", "A", "TGT", 50, "d", 1),
    row("q", "A", "TGT", 70, "d", 1),
    row("p", "A", "BAD", 5, "d", 3),
    row("p", "B", "TGT", 9, "d#dup", 3),
    row("p", "ende-tutorial1", "TGT", 0, "d", 3),
  ];
  assert.deepEqual(await ratingsOf(csv(...rows)), ["en-cs|7|A|60", "en-cs|7|A|70"]);

  const fromExcel = ["sep=;", "p;A;7;TGT;eng;ces;60;d;FALSE;[];0;2,5;", "p;A;7;tgt;eng;ces;50;d;FALSE;[];0;2,25;"];
  assert.deepEqual(await ratingsOf(csv(...fromExcel)), ["en-cs|7|A|60"]);
  await refuses(ratingsOf(csv("Ratings of March", ...rows)), /line 1: expected 12 cells, as in WMT24's ESA files/);
  await refuses(ratingsOf(csv(rows[0], row("p", "A", "TGT", 50, "d", "1.7E+09"))), /line 2: cell 12 should be a time/);
});

test("WMT's text folders are read in each year's layout", async () => {
  const years = [
    ["newstest2020-ende-src.en.txt", "newstestB2020-ende-ref.de.txt", "en-de/newstest2020.en-de.A.7.txt"],
    ["newstest2021.en-de.src.en", "newstest2021.en-de.ref.B.de", "newstest2021.en-de.hyp.A.7.de"],
    ["generaltest2023.en-de.src.en", "generaltest2023.en-de.ref.refB.de", "generaltest2023.en-de.hyp.A.7.de"],
  ];
  for (const [source, reference, output] of years) {
    const folder = scratch({
      [`txt/sources/${source}`]: "Yes\n",
      [`txt/references/${reference}`]: "Ja\n",
      [`txt/system-outputs/${output}`]: "Jo\n",
      [`txt/system-outputs/${output.replace(/\w+test/, "testsuites")}`]: "x\ny\n",
      "txt/metainfo/generaltest2023.en-de.meta.jsonl": '{"domain": "news", "docid": "d"}\n',
    });
    assert.deepEqual(await rowsOf(folder), ["en-de|1|A.7|Yes|Jo|0", "en-de|1|refB|Yes|Ja|0"], source);
    const [{ documents }] = (await readTranslations(folder)).languages;
    assert.deepEqual(documents, source.includes("2023") ? ["news/d"] : null);
  }
});

test("a long table's reference column is the solution of that name, and domain is a role", async () => {
  const path = csv("language,solution,source,translation,Gold,Topic", "de,A,Yes,Jo,Ja,x", "de,B,Yes,Jep,Ja,x");
  const options = { columns: { reference: "Gold", domain: "Topic" }, passesOn: true };
  assert.deepEqual(await rowsOf(path, options), [
    "de|Yes|A|Yes|Jo|0",
    "de|Yes|reference|Yes|Ja|0",
    "de|Yes|B|Yes|Jep|0",
  ]);
  const [{ references, passedOn }] = (await readTranslations(path, options)).languages;
  assert.deepEqual([references, passedOn[0]], [["reference"], { domain: "x", reference: "Ja" }]);
  const wide = csv("language,source,A,B,Topic,A xcomet", "de,Yes,Jo,Jep,x,-1");
  const [table] = (await readTranslations(wide, { columns: { domain: "Topic" }, passesOn: true })).languages;
  assert.deepEqual(table.passedOn, [{ xcomet: -1, domain: "x" }, { domain: "x" }]);
});

test("a separator that the lines leave open must be named", async () => {
  const path = csv("source;A, new;B, old", "Yes, sir;Ja, Herr;Jawohl");
  await refuses(rowsOf(path, { language: "de" }), /",", ";" part every line.*--delimiter/);
  assert.equal((await rowsOf(path, { language: "de", delimiter: ";" }))[1], "de|Yes, sir|B, old|Yes, sir|Jawohl|0");
});

test("a folder with translations.csv is that table, whose costs are no scores", async () => {
  const table = "language,segment,solution,source,translation,characters,tokens,seconds\nde,1,A,Yes,Ja,3,,0.1";
  const folder = scratch({ "translations.csv": table });
  assert.deepEqual([await rowsOf(folder), (await readTranslations(folder)).warnings], [["de|1|A|Yes|Ja|0"], []]);
});
