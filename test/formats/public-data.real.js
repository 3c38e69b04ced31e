import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { openCorpus } from "../../dist/formats/corpus/open.js";
import { readHumanRatings } from "../../dist/formats/translations/ratings.js";
import { readTranslations } from "../../dist/formats/translations/read.js";
import { dataPath, needs } from "../support/needs.js";

// The expected counts are those that each data set's own description gives.
async function sizes(path, options) {
  const { languages } = await openCorpus(dataPath(`${path}`), options);
  const found = {};
  for (const { id, pairs } of languages) {
    const { baseline, translation } = await pairs();
    assert.ok(
      [...baseline, ...translation].every(
        (text) => (text && !/\r|<\/?(b|i|u|bpt|mrk)>/.test(text)) || /omegat|symfony/.test(path),
      ),
      id,
    );
    found[id] = translation.filter((text) => text || path.includes("omegat")).length;
  }
  return found;
}

test(
  "NTREX, FLORES-200, OPUS-100 and Tatoeba are read as they lie",
  needs("ntrex", "flores", "opus-100", "tatoeba"),
  async () => {
    const ntrex = await sizes("ntrex/NTREX-128");
    assert.deepEqual(Object.values(ntrex), Array(128).fill(1997));
    assert.ok(["spa", "spa-2", "zho-CN", "zho-TW", "eng-GB"].every((id) => id in ntrex));
    const flores = await sizes("flores/flores200_dataset.tar.gz");
    assert.deepEqual([flores.deu_Latn, flores.ory_Orya, new Set(Object.values(flores)).size], [1012, 1012, 1]);
    // The releases of these two differ in size, so their lines are counted here.
    const lines = (path) => readFileSync(dataPath(path), "utf8").trimEnd().split("\n").length;
    const opus = lines("opus-100/opus-100-corpus/v1.0/supervised/de-en/opus.de-en-test.de");
    assert.deepEqual(await sizes("opus-100"), { de: opus });
    const tatoeba = await sizes("tatoeba");
    assert.equal(Object.keys(tatoeba).length, readdirSync(dataPath("tatoeba/data/test")).length);
    assert.deepEqual(
      [tatoeba.deu, tatoeba.rom, tatoeba["ita-uig"], tatoeba["deu-szl"]],
      ["deu-eng", "eng-rom", "ita-uig", "deu-szl"].map((pair) => lines(`tatoeba/data/test/${pair}/test.txt`)),
    );
  },
);

test(
  "the TMX compliance kit and real TMX and XLIFF files are read",
  needs("formats/tmx", "formats/xliff"),
  async () => {
    assert.deepEqual(Object.keys(await sizes("formats/tmx/ImportTest1C.tmx")).sort(), [
      "en-GB",
      "es-ES",
      "fr-CA",
      "ja-JP",
    ]);
    assert.equal((await sizes("formats/tmx/ImportTest1J_many.tmx"))["en-GB"], 2);
    assert.deepEqual(await sizes("formats/tmx/ImportTest2A.tmx"), { "fr-CA": 7 });
    assert.deepEqual(await sizes("formats/tmx/omegat-uk/project_save.tmx"), { "uk-UA": 100 });
    // Six Welsh targets are marked needs-translation.
    assert.deepEqual(await sizes("formats/xliff/symfony-validator"), { cy: 110, de: 116 });
    assert.deepEqual(await sizes("formats/xliff/oasis/sample1.xlf"), { de: 1 });
    const [{ translations }] = (await readTranslations(dataPath("formats/xliff/oasis/everything-core.xlf"))).languages;
    assert.deepEqual(translations.map(Boolean), [true, true, false, false, false]);
  },
);

test("WMT24's systems and ratings name the same cells", needs("wmt/wmt24-news-systems"), async () => {
  const folder = dataPath("wmt/wmt24-news-systems");
  const [{ languages }, ratings] = [await readTranslations(folder), (await readHumanRatings(folder)).files.flat()];
  assert.equal(languages.length, 11);
  for (const [id, expected] of Object.entries({
    "en-cs": [16, 130],
    "en-hi": [11, 130],
    "en-ja": [13, 258],
    "en-zh": [13, 258],
  })) {
    const table = languages.find((language) => language.id === id);
    const own = ratings.filter(({ language }) => language === id);
    assert.equal(table.segments.length, 300);
    assert.ok(
      own.every(({ segment, solution }) => table.segments.includes(segment) && table.solutions.includes(solution)),
      id,
    );
    assert.deepEqual(
      ["solution", "segment"].map((key) => new Set(own.map((rating) => rating[key])).size),
      expected,
    );
  }
});
