// The samples are model-written. test/oracles/locale_files.py writes what other programs read in them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openCorpus, openTexts } from "../../dist/formats/corpus/open.js";
import { localeInPath } from "../../dist/formats/locale/paths.js";
import { formNames } from "../../dist/formats/locale/plural-rule.js";
import { readTranslations } from "../../dist/formats/translations/read.js";
import { readSource } from "../../dist/formats/translations/source.js";
import { oneFile } from "../support/one-file.js";
import { fixture } from "../support/paths.js";
import { contents, messagesOf, rowsOf } from "../support/read-back.js";
import { refuses } from "../support/refuses.js";
import { scratch } from "../support/scratch.js";

const EXPECTED = JSON.parse(readFileSync(fixture("locale/expected.json"), "utf8"));
const json = JSON.stringify;
const read = (name, contents) => messagesOf(oneFile(name, contents));

/** One solution's file beside its source, as `id=source=translation`. */
async function joined(extension, language, source, translation) {
  const folder = scratch({ [`en.${extension}`]: source, [`A/${language}.${extension}`]: translation });
  const pattern = join(folder, `{solution}/{language}.${extension}`);
  const { languages, warnings } = await readTranslations(pattern, { source: join(folder, `en.${extension}`) });
  const [{ segments, sources, translations }] = languages;
  const rows = segments.map((id, at) => `${id}=${sources[at]}=${translations[at]}`);
  return [...rows, ...warnings.map((warning) => warning.replace(/^.*?: /, ""))];
}

test("properties read as in Java, and Android's and Apple's strings as in translate-toolkit", async () => {
  for (const name of ["messages_de.properties", "strings.xml", "Localizable.strings"])
    assert.deepEqual(await messagesOf(fixture(`locale/${name}`)), EXPECTED[name], name);
});

test("a PO file's outputs are what GNU gettext shows", async () => {
  const { languages, warnings } = await readTranslations(fixture("locale/ru.po"));
  const [{ id, segments, sources, translations, lostPlaceholders, addedPlaceholders }] = languages;
  assert.deepEqual([id, translations.filter(Boolean).sort()], ["ru", EXPECTED["ru.po"]]);
  assert.deepEqual(segments.slice(2), [
    ...["One file[one]", "One file[1]", "One file[2]"],
    ...["Clone %s", "constructor", "Not yet", "Bytes", "state|Open"],
  ]);
  assert.deepEqual(sources.slice(2, 5), ["One file", "%d files", "%d files"]);
  assert.deepEqual([lostPlaceholders[2], addedPlaceholders[2]], [0, 0]);
  assert.match(String(warnings), /fuzzy.*1 segment \("Clone %s"\)/);
});

test("the singular is the source of the form that Python's gettext takes for 1", () => {
  for (const [rule, form] of Object.entries(EXPECTED.formOfOne))
    assert.equal(formNames(rule)[form], rule.startsWith("nplurals=1") ? "other" : "one", rule);
  for (const rule of ["nplurals=INTEGER; plural=EXPRESSION;", "nplurals=3; plural=process.exit(1);"])
    assert.deepEqual(formNames(rule), ["one", "other"]);
});

test("a form beyond the header's count is left out with a warning", async () => {
  const header = 'msgid ""\nmsgstr "Plural-Forms: nplurals=1; plural=0;"\n';
  const path = oneFile("ja.po", `${header}msgid "a"\nmsgid_plural "b"\nmsgstr[0] "c"\nmsgstr[1] "d"`);
  assert.deepEqual(await rowsOf(path), ["ja|a[other]|ja|b|c|0"]);
  assert.match((await readTranslations(path)).warnings[0], /never selects them: forms of 1 message \("a"\)/);
});

test("a PO file may state its encoding, be an engine's drafts throughout, or be damaged", async () => {
  const po = (body) => rowsOf(oneFile("de.po", body));
  const header = 'msgid ""\nmsgstr ""\n"Content-Type: text/plain; charset=ISO-8859-1\\n"\n';
  assert.deepEqual(await po(Buffer.from(`${header}#, fuzzy\nmsgid "Sweet"\nmsgstr "Süß"`, "latin1")), [
    "de|Sweet|de|Sweet|Süß|0",
  ]);
  await refuses(po(Buffer.from('msgid "Sweet"\nmsgstr "Süß"', "latin1")), /not UTF-8/);
  await refuses(po('msgid "a"\nmsgstr "b\n\nmsgid "c"\nmsgstr "d"'), /line 2: this is not valid gettext PO/);
  await refuses(po('msgid "a"\nmsgstr "b"\nmsgstr "d"'), /line 3: this is not valid/);
  await refuses(po('msgid "a"\nmsgstr "b"\nmsgid ""\n"a"\nmsgstr "d"'), /line 5: this entry is there twice/);
  await refuses(po('msgid "a"\nmsgstr "b"\nmsgid "c"'), /cut off/);
});

test("JSON and YAML are read in each framework's layout", async () => {
  const layouts = {
    "chrome.json": json({ hi: { message: "Hi", description: "x", placeholders: { a: { content: "$1" } } } }),
    "formatjs.json": json({ hi: { defaultMessage: "Hi", description: "x" } }),
    "angular.json": json({ locale: "en", translations: { hi: "Hi" } }),
    "mediawiki.json": json({ "@metadata": { authors: ["x"] }, hi: "Hi" }),
    "app.arb": json({ "@@locale": "en", hi: "Hi", "@hi": { description: "x" } }),
    "rails.yml": "---\nno:\n  hi: Hi\n  precision: 3\n  order: [:day]\n  strip: true\n",
  };
  for (const [name, text] of Object.entries(layouts)) assert.deepEqual(await read(name, text), { hi: "Hi" }, name);
  assert.deepEqual(await read("a.json", json({ error: { message: "A", description: "B" }, data: ["C"] })), {
    "error.message": "A",
    "error.description": "B",
    "data[0]": "C",
  });
  assert.deepEqual(await read("a.yml", "a: &a\n  yes: >-\n    No\n    way\nb:\n  <<: *a\n"), {
    "a.yes": "No way",
    "b.yes": "No way",
  });
});

test("Android's references, switches and xliff:g are no text, and Java's doubled apostrophe is one", async () => {
  const strings = `<string name="a" translatable="false">X</string><string name="b">@string/a</string>
    <string name="c">Hi <xliff:g id="who">%s</xliff:g></string><string name="c" product="tv"><![CDATA[<i>TV</i>]]></string>
    <string-array name="d"><item>&#55357;&#56832;</item></string-array>`;
  const expected = { a: "", b: "", c: "Hi %s", "c@tv": "<i>TV</i>", "d[0]": "😀" };
  assert.deepEqual(await read("a.xml", `<resources>${strings}</resources>`), expected);
  assert.deepEqual(await read("a.properties", "a=l''ami {0}\nb=''"), { a: "l'ami {0}", b: "''" });
  assert.deepEqual(await read("a.strings", Buffer.from('\uFEFFa = "ü";"b";', "utf16le")), { a: "ü", b: "b" });
  await refuses(read("a.strings", '"a" = "b";\n"c" = "d"\n"e" = "f";'), /line 2: expected "key" = "text"/);
});

test("each language has its own plural forms", async () => {
  const source = json({ n_one: "1", n_other: "N", ok: "OK" });
  const rows = (language, messages) => joined("json", language, source, json({ ...messages, ok: "x" }));
  assert.deepEqual(await rows("ru", { n_one: "a", n_few: "b", n_many: "c" }), [
    "n_one=1=a",
    "n_few=N=b",
    "n_many=N=c",
    "ok=OK=x",
  ]);
  assert.deepEqual(await rows("ja", { n: "a" }), ["n_other=N=a", "ok=OK=x"]);
  assert.deepEqual(await rows("de", { n_other: "a" }), ["n_one=1=", "n_other=N=a", "ok=OK=x"]);
  assert.deepEqual(await rows("ja", { n_one: "a", n_other: "b", old: "c" }), [
    ...["n_other=N=b", "ok=OK=x"],
    'left out for having no source: 1 key ("old").',
    'left out, since ja never shows them: 1 plural form ("n_one").',
  ]);
  const older = joined("json", "pl", json({ n: "1", n_plural: "N" }), json({ n_0: "a", n_1: "b", n_2: "c" }));
  assert.deepEqual(await older, ["n_0=1=a", "n_1=N=b", "n_2=N=c"]);
  // An engine that is given the whole file leaves its first key as it is.
  const rails = (forms) => `en:\n  n: {${forms}}\n`;
  assert.deepEqual(await joined("yml", "cs", rails("zero: Z, one: O, other: N"), rails("one: a, few: b, other: c")), [
    "n.one=O=a",
    "n.other=N=c",
    "n.few=N=b",
  ]);
});

test("a String Catalog holds its sources and all its languages", async () => {
  const text = (value, state = "translated") => ({ stringUnit: { state, value } });
  const plural = (forms) => ({ variations: { plural: forms } });
  const strings = {
    Save: { localizations: { de: text("Sichern"), ja: text("Save", "new") } },
    files: {
      localizations: {
        en: plural({ one: text("1", "new"), other: text("N") }),
        de: plural({ one: text("a"), other: text("b") }),
        ja: text("c"),
      },
    },
    Logo: { shouldTranslate: false },
    Old: { extractionState: "stale" },
  };
  assert.deepEqual(await rowsOf(oneFile("A.xcstrings", json({ sourceLanguage: "en", strings }))), [
    ...["de|Save|A|Save|Sichern|0", "de|files[one]|A|1|a|0", "de|files[other]|A|N|b|0"],
    ...["ja|Save|A|Save||0", "ja|files[other]|A|N|c|0"],
  ]);
  await refuses(rowsOf(oneFile("A.xcstrings", json({ sourceLanguage: "en", strings: { a: 1 } }))), /at "strings.a"/);
});

test("a path gives its language as each platform writes it", () => {
  const paths = {
    "res/values-pt-rBR/strings.xml": "pt-BR",
    "res/values-b+sr+Latn/strings.xml": "sr-Latn",
    "res/values-night/strings.xml": null,
    "de/values/strings.xml": null,
    "zh-Hans.lproj/Main.strings": "zh-Hans",
    "de/LC_MESSAGES/it.po": "de",
    "_locales/fil/messages.json": "fil",
    "de/how_to.json": "de",
    "src/messages_de_CH.properties": "de_CH",
    "mt/devise.de.yml": "de",
    "app/nav.json": null,
  };
  for (const [path, language] of Object.entries(paths)) assert.equal(localeInPath(path).language, language, path);
});

test("a project's folder is a corpus, and its other files are passed over", async () => {
  const android = (text) => `<resources><string name="a">${text}</string></resources>`;
  const others = {
    "package.json": "{}",
    "package-lock.json": "{",
    "README.txt": "x",
    "robots.txt": "x",
    "a.ts": "x",
    "b.ts": "x",
    "c.cs": "x",
    "ci.yml": "[",
  };
  const projects = [
    { "values/strings.xml": android("one"), "values-de/strings.xml": android("eins"), "layout/a.xml": "<View/>" },
    { "Base.lproj/A.strings": 'a="one";', "de.lproj/A.strings": 'a="eins";' },
    { "messages.properties": "a=one", "messages_de.properties": "a=eins" },
    { "en/a.json": '{"a":"one"}', "de/a.json": '{"a":"eins"}', "node_modules/b/fr/a.json": "{" },
    { "app_en.arb": '{"a":"one"}', "app_de.arb": '{"a":"eins"}' },
    { "both.yml": "x: y", "en.yml": "en:\n a: one", "de.yml": "en:\n a: eins" },
    { "a.pot": 'msgid "one"\nmsgstr ""', "de/LC_MESSAGES/a.po": 'msgid "one"\nmsgstr "eins"' },
    { "en.po": 'msgid "n.1"\nmsgstr "one"', "de.po": 'msgid "n.1"\nmsgstr "eins"' },
  ];
  for (const files of projects) {
    const folder = scratch({ ...others, ...files });
    assert.deepEqual(await contents(folder), { aligned: true, "en>de": "one=eins" }, Object.keys(files)[0]);
    const [{ texts }] = await openTexts(folder, { languages: ["de"] });
    assert.deepEqual((await texts()).lines, ["eins"]);
  }
  const several = oneFile("all.json", json({ de: { a: "eins" }, fr: { a: "un" }, it: { a: "uno" } }));
  assert.deepEqual(await contents(several, { baseline: "fr" }), {
    aligned: true,
    "fr>de": "un=eins",
    "fr>it": "un=uno",
  });
  await refuses(openCorpus(oneFile("de.json", '{"a":"eins"}')), /without their sources. Give a folder/);
});

test("a pattern finds Android's folders, and the English file among its own", async () => {
  const android = (text) => `<resources><string name="a">${text}</string></resources>`;
  const folder = scratch({ "A/values-en/s.xml": android("one"), "A/values-pt-rBR/s.xml": android("um") });
  for (const part of ["values-{language}", "{language}"])
    assert.deepEqual(await rowsOf(join(folder, `{solution}/${part}/s.xml`)), ["pt-BR|a|A|one|um|0"]);
  const app = scratch({
    "A/values/s.xml": android("one"),
    "A/values-de/s.xml": android("eins"),
    "A/values-de/c.xml": "<resources/>",
  });
  assert.deepEqual(await rowsOf(join(app, "{solution}/{language}/*.xml")), ["de|s/a|A|one|eins|0"]);
  await refuses(rowsOf(join(folder, "{solution}/values-pt-rBR/s.xml")), /without their sources.*--source/);
  await refuses(joined("json", "de", '{"a":"one"}', '{"b":"eins"}'), /none of its 1 key \("b"\) is in the source/);
});

test("a source file of any kind gives each segment once, with its tags", async () => {
  const files = {
    "en.json": '{"1":"<b>Hi</b> %s"}',
    "en.txt": "<b>Hi</b> %s\n\n",
    "en.csv": "segment,solution,source\n1,A,<b>Hi</b> %s\n1,B,<b>Hi</b> %s",
  };
  for (const [name, text] of Object.entries(files))
    assert.deepEqual((await readSource(oneFile(name, text))).segments, [{ id: "1", text: "<b>Hi</b> %s" }], name);
});

test("what is no plain text is refused by name", async () => {
  const files = {
    "subtitles.*Save its text": ["a.txt", "1\n00:00:01,000 --> 00:00:02,000\nHi\n"],
    "a Qt Linguist file": ["a.ts", '<?xml version="1.0"?>\n<!DOCTYPE TS>\n<TS version="2.1"/>'],
    "a .NET resource file": ["a.resx", "<root/>"],
    "gettext PO.*Name it .po": ["a.txt", '# c\nmsgid "a"\nmsgstr "b"\n'],
    "a list of keys and texts": ["a.txt", "a.b=One\n# c\na.c=Two\na.d=Three\n"],
    "a document": ["a.docx", "PK\x03\x04"],
    "XML of an unknown kind": ["a.xml", "<strings/>"],
    "an archive.*Unpack": ["a.tmx.gz", "\x1f"],
  };
  for (const [name, file] of Object.entries(files)) {
    const [path, message] = [oneFile(...file), new RegExp(`this is ${name}`)];
    await refuses(rowsOf(path, { source: oneFile("en.txt", "a"), language: "de" }), message);
    await refuses(openCorpus(path), message);
    await refuses(
      openTexts(path).then(([{ texts }]) => texts()),
      message,
    );
  }
  await refuses(openCorpus(scratch({ "en.srt": "", "de.srt": "" })), /this is subtitles/);
});

test("locale files past the limits are refused", async () => {
  const bomb = Array.from({ length: 9 }, (_, at) => `k${at + 1}: &k${at + 1} [${Array(9).fill(`*k${at}`)}]`);
  await refuses(read("a.yml", `k0: &k0 [a]\n${bomb.join("\n")}`), /aliases is over the limit/);
  const many = Array.from({ length: 1001 }, (_, at) => `a${at}: &a${at} x\nb${at}: *a${at}`);
  await refuses(read("a.yml", many.join("\n")), /aliases is over the limit/);
  await refuses(read("a.yml", "a: &a\n  b: *a"), /nesting is over the limit/);
  await refuses(read("a.yml", `a: ${"[".repeat(20_000)}${"]".repeat(20_000)}`), /nesting is over the limit/);
  await refuses(read("a.json", `${'{"a":'.repeat(101)}"b"${"}".repeat(101)}`), /nesting is over the limit/);
  await refuses(read("a.json", '{"a":{"__proto__":{"b":"c"}}}'), /"__proto__"/);
  await refuses(read("a.yml", "__proto__: {b: c}"), /"__proto__"/);
  await refuses(read("a.yml", "a: b\n c: d"), /not valid YAML.*line 1/);
});

test("text that only resembles a format is read at once", async () => {
  const source = `${"a_".repeat(60)}!`;
  assert.equal((await rowsOf(oneFile("de.po", `msgid "${source}"\nmsgstr "b"`))).length, 1);
  const lines = [`${"#tag ".repeat(60)}\nb`, `${"// a ".repeat(60)}\nb`, "<b>Hi</b>\nb", "Yes, no, number\nb"];
  for (const text of lines) assert.equal((await readSource(oneFile("en.txt", text))).segments.length, 2);
});
