import assert from "node:assert/strict";
import { openCorpus } from "../../dist/formats/corpus/open.js";
import { readLocalised } from "../../dist/formats/locale/read.js";
import { readTranslations } from "../../dist/formats/translations/read.js";

/** The input's rows in their order, as `language|segment|solution|source|translation|lost|metric=score`. */
export async function rowsOf(input, options) {
  const rows = [];
  for (const table of (await readTranslations(input, options)).languages) {
    const width = table.solutions.length;
    for (const [cell, row] of table.rows.entries()) {
      const segment = Math.floor(cell / width);
      const texts = table.translations
        ? [table.sources[segment], table.translations[cell], table.lostPlaceholders[cell]]
        : [];
      const scores = Array.from(table.scores, ([id, values]) => `${id}=${values[cell]}`);
      if (row >= 0)
        rows[row] = [table.id, table.segments[segment], table.solutions[cell % width], ...texts, ...scores].join("|");
    }
  }
  return rows;
}

/** A corpus as `{ aligned, "en>de": "one=eins two=zwei" }`. */
export async function contents(path, options) {
  const { aligned, languages } = await openCorpus(path, options);
  const found = { aligned };
  for (const { id, baseline, pairs } of languages) {
    const rows = await pairs();
    assert.equal(rows.baseline.length, rows.translation.length);
    found[`${baseline}>${id}`] = rows.baseline.map((text, row) => `${text}=${rows.translation[row]}`).join(" ");
  }
  return found;
}

/** A locale file's texts by key. */
export const messagesOf = async (path) =>
  Object.fromEntries((await readLocalised(path, assert.fail)).catalogs[0].messages);
