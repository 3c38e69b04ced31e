import assert from "node:assert/strict";
import { test } from "node:test";
import { describeLanguage } from "../../dist/catalog/describe.js";
import { findLanguages, matchLanguage, selectLanguages } from "../../dist/catalog/find.js";
import { splitPair } from "../../dist/catalog/label.js";

const IDS = [
  "arb",
  "ckb",
  "deu",
  "fra",
  "fra-CA",
  "kmr",
  "nno",
  "nob",
  "srp-Cyrl",
  "srp-Latn",
  "zho-CN",
  "zho-TW",
  "house",
];

test("every common spelling finds a language", () => {
  for (const query of ["de", "deu", "ger", "deu_Latn", "de-DE", "de_de", "German", "german", "German (Germany)"]) {
    assert.deepEqual(findLanguages(query, IDS), ["deu"], query);
  }
  for (const query of ["zh-TW", "zh-tw", "zh-Hant", "cmn_Hant", "Traditional Chinese", "Chinese (Taiwan)"]) {
    assert.deepEqual(findLanguages(query, IDS), ["zho-TW"], query);
  }
});

test("only the closest variants are found", () => {
  const found = (query, ids = IDS) => findLanguages(query, ids).join();
  assert.equal(found("fr"), "fra");
  assert.equal(found("fr-ca"), "fra-CA");
  assert.equal(found("zh"), "zho-CN,zho-TW");
  assert.equal(found("sr"), "srp-Cyrl,srp-Latn");
  assert.equal(found("ku"), "kmr");
  assert.equal(found("fa", ["prs", "pes"]), "pes");
  assert.equal(found("House"), "house");
  assert.equal(found("de-CH", ["de-DE"]), "");
  assert.equal(found("zh-TW", ["zh"]), "");
  assert.equal(found("arz", ["ar"]), "");
});

test("a language finds the pairs into it, else those out of it", () => {
  const pairs = ["cs-de_DE", "en-de_DE", "de-en", "he-en"];
  assert.deepEqual(findLanguages("de", pairs), ["cs-de_DE", "en-de_DE"]);
  assert.deepEqual(findLanguages("eng-deu", pairs), ["en-de_DE"]);
  assert.deepEqual(findLanguages("Hebrew", pairs), ["he-en"]);
});

test("a choice keeps the input's order, and an unknown one names what there is", () => {
  assert.deepEqual(selectLanguages(["fr", "ar"], IDS, "news"), ["arb", "fra"]);
  assert.deepEqual(selectLanguages(["all"], IDS, "news"), IDS);
  assert.throws(() => selectLanguages(["th"], IDS, "news"), /news has no language "th". It has arb, ckb/);
});

test("figures match through macrolanguages, but not across scripts or directions", () => {
  const figures = ["ar", "no", "ku", "fa", "zh-Hans", "zh-Hant", "sr", "ms", "tl", "de-en"];
  const expected = { arb: "ar", nob: "no", kmr: "ku", prs: "fa", "zho-CN": "zh-Hans", "zho-TW": "zh-Hant" };
  const further = { "srp-Latn": "sr", fil: "tl", deu: "de-en", "en-de": null, ckb: null, ind: null, house: null };
  for (const [id, match] of Object.entries({ ...expected, ...further }))
    assert.equal(matchLanguage(id, figures), match, id);
  assert.equal(matchLanguage("pt", ["pt-BR", "pt-PT"]), null);
});

test("a description has the code, script, family and resource level", () => {
  const facts = (id) => {
    const { code, script, family, resource } = describeLanguage(id);
    return [code, script, family, resource].join();
  };
  assert.equal(facts("pt-BR"), "por,Latn,Romance,high");
  assert.equal(facts("is"), "isl,Latn,Germanic,medium");
  assert.equal(facts("en-sr_Latn_RS"), "srp,Latn,Slavic,medium");
  assert.equal(facts("swh"), "swh,Latn,Bantu,medium");
  assert.equal(facts("Uyghur"), "uig,Arab,Turkic,low");
  assert.equal(facts("ory_Orya"), "ory,Orya,Indo-Aryan,low");
  assert.equal(facts("ta"), "tam,Taml,Dravidian,high");
  assert.equal(facts("ekk"), "ekk,Latn,Uralic,medium");
  assert.equal(facts("iw"), "heb,Hebr,Semitic,high");
  assert.equal(facts("arz"), "arz,Arab,Semitic,low");
  assert.equal(facts("constructor"), ",,,");
  assert.equal(describeLanguage("house style").name, "house style");
});

test("pairs are told from locales", () => {
  for (const locale of ["de-DE", "de-de", "pt-br", "fr-ca", "en-US", "uk-UA", "es-419", "zh-yue", "sr-Latn"]) {
    assert.equal(splitPair(locale), null, locale);
  }
  const pairs = [
    "en|-|de",
    "cs|-|uk",
    "EN|-|DE",
    "en|-|sr_Cyrl_RS",
    "en-US|-|de-DE",
    "eng_Latn|-|deu_Latn",
    "en|→|de",
    "English| to |German",
  ];
  for (const parts of pairs.map((pair) => pair.split("|")))
    assert.deepEqual(splitPair(parts.join("")), [parts[0], parts[2]]);
  assert.equal(describeLanguage("he-en").name, "Hebrew → English");
});
