import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { describeLanguage } from "../../dist/catalog/describe.js";
import { findLanguages } from "../../dist/catalog/find.js";
import { readXliff } from "../../dist/formats/bilingual/xliff.js";
import { readLocalised } from "../../dist/formats/locale/read.js";
import { parseScore } from "../../dist/formats/table/numbers.js";
import { readSheets, readTable } from "../../dist/formats/table/read.js";
import { collectLines, splitLines } from "../../dist/formats/text/lines.js";
import { protectedSpans } from "../../dist/formats/translations/markup.js";
import { readTranslations } from "../../dist/formats/translations/read.js";
import { formatCsv } from "../support/csv.js";
import { LOCALE_WRITERS } from "../support/locale-writers.js";
import { fixture } from "../support/paths.js";
import { scratch } from "../support/scratch.js";

const check = (...parts) =>
  fc.assert(fc.asyncProperty(...parts), { seed: 7, numRuns: Number(process.env.PROPERTY_RUNS ?? 200) });
const folder = scratch();
function saved(name, contents) {
  writeFileSync(join(folder, name), contents);
  return join(folder, name);
}

const textOf = (characters) => fc.string({ unit: fc.constantFrom(...characters), maxLength: 8 });
const HEADER = ["id", "left", "right"];
const rowsOf = (text) =>
  fc
    .array(fc.tuple(text, text), { minLength: 1, maxLength: 6 })
    .map((rows) => rows.map((cells, index) => [`r${index}`, ...cells]));

test("CSV that we write reads back the same, and csv-parse finds no formula in it", () =>
  check(rowsOf(textOf("aü😀 ,;|\t\n\"'=+-@\u2028")), async (rows) => {
    const csv = formatCsv(HEADER, rows);
    assert.deepEqual((await readTable(saved("a.csv", csv), HEADER)).rows, rows);
    for (const cell of parse(csv, { bom: true }).flat()) assert.doesNotMatch(cell, /^[=+\-@\t]/);
  }));

test("what csv-stringify writes reads back the same in every dialect", () => {
  const dialect = fc.record({
    delimiter: fc.constantFrom(",", ";", "\t", "|"),
    record_delimiter: fc.constantFrom("\n", "\r\n"),
    quoted: fc.boolean(),
    bom: fc.boolean(),
  });
  return check(rowsOf(textOf('aü😀 ,;|\n"\u2028')), dialect, async (rows, options) => {
    const csv = stringify([HEADER, ...rows], { ...options, quoted_match: /\n/ });
    assert.deepEqual((await readTable(saved("a.csv", csv), HEADER)).rows, rows);
  });
});

test("tab-separated text without quoting never loses or shifts a row", () =>
  check(rowsOf(textOf('ab ,;"')), async (rows) => {
    const table = await readTable(saved("a.tsv", [HEADER, ...rows].map((row) => row.join("\t")).join("\n")), HEADER);
    // A file whose every quote could be a spreadsheet's is read as one, which costs only quotes.
    const unquoted = (cells) => cells.map((row) => row.map((cell) => cell.replaceAll('"', "").trim()));
    assert.deepEqual(unquoted(table.rows), unquoted(rows));
  }));

test("lines do not depend on where a file's pieces end", () =>
  check(
    fc.array(textOf("a\u2028\u0085 "), { minLength: 1 }),
    fc.constantFrom("\n", "\r\n"),
    fc.integer({ min: 1, max: 9 }),
    async (lines, end, size) => {
      const pieces = lines
        .map((line) => line + end)
        .join("")
        .match(new RegExp(`.{1,${size}}`, "gs"));
      assert.deepEqual(await collectLines(splitLines("a", pieces)), lines);
    },
  ));

test("a score reads the same with either decimal mark", () =>
  check(fc.double({ min: -999, max: 999, noNaN: true }), async (value) => {
    for (const text of [String(value), String(value).replace(".", ","), ` ${value} `])
      assert.equal(parseScore(text) + 0, value + 0, text);
  }));

test("every score lands in its own cell, in any row order and format", () => {
  const row = fc.record({
    language: fc.constantFrom("de", "fr", "en-de"),
    segment: fc.nat(40).map(String),
    solution: fc.constantFrom("A", "B", "C"),
    labse: fc.option(fc.integer({ min: 1, max: 999 }).map((value) => value / 1000)),
  });
  const rows = fc.uniqueArray(row, {
    minLength: 1,
    maxLength: 60,
    selector: ({ labse, ...key }) => JSON.stringify(key),
  });
  return check(rows, fc.boolean(), async (input, asJson) => {
    const path = asJson
      ? saved("a.jsonl", input.map((one) => JSON.stringify(one)).join("\n"))
      : saved("a.csv", stringify(input, { header: true }));
    const found = [];
    for (const { id, segments, solutions, rows: places, scores } of (await readTranslations(path)).languages) {
      for (const [cell, place] of places.entries()) {
        const [segment, solution] = [segments[Math.floor(cell / solutions.length)], solutions[cell % solutions.length]];
        if (place >= 0) found[place] = { language: id, segment, solution, labse: scores.get("labse")?.[cell] || null };
      }
    }
    assert.deepEqual(
      found,
      input.map((one) => ({ ...one })),
    );
  });
});

test("XLIFF text survives escaping and any inline markup", () => {
  const wrappers = [
    "#",
    '<g id="1">#</g>',
    '<mrk mid="1"><g id="2">#</g></mrk>',
    '<bpt id="1">&lt;b></bpt>#<ept id="1">&lt;/b></ept>',
  ];
  const piece = fc.tuple(textOf("aü😀 <>&\"'\n"), fc.constantFrom(...wrappers));
  return check(fc.array(piece), async (pieces) => {
    const xml = pieces.map(([text, wrapper]) =>
      wrapper.split("#").join(text.replaceAll("&", "&amp;").replaceAll("<", "&#60;")),
    );
    const unit = `<trans-unit id="1" xml:space="preserve"><source>a</source><target>${xml.join("")}</target></trans-unit>`;
    const [{ targets }] = await readXliff(saved("a.xlf", `<xliff><file><body>${unit}</body></file></xliff>`));
    assert.equal(targets[0].text.replace(/<(g|bx|ex) id="\d"\/?>|<\/g>/g, ""), pieces.map(([text]) => text).join(""));
  });
});

const localeEntries = fc
  .array(textOf("aü😀 \n\t\"'\\#=;/*<&@u0"), { minLength: 1, maxLength: 4 })
  .map((texts) => texts.map((text, at) => [`key ${at}`, `${text}.`]));
const localeFormat = fc.constantFrom(...Object.keys(LOCALE_WRITERS));

async function localeTexts(extension, contents) {
  const file = await readLocalised(saved(`de.${extension}`, contents), () => {});
  return (
    file && [...file.units.map(({ id, targets }) => [id, targets[0].text]), ...(file.catalogs.at(-1)?.messages ?? [])]
  );
}

test("any text reads back the same from each locale format", () =>
  check(localeEntries, async (entries) => {
    for (const [extension, write] of Object.entries(LOCALE_WRITERS))
      assert.deepEqual(await localeTexts(extension, write(entries)), entries, extension);
  }));

test("a locale file that is cut off or damaged gives texts or a message, and never a crash", () =>
  check(localeEntries, localeFormat, fc.nat(), textOf('"\\{[<\n\0'), async (entries, extension, at, rubbish) => {
    const whole = String(LOCALE_WRITERS[extension](entries));
    await localeTexts(extension, whole.slice(0, at % whole.length) + rubbish).catch((error) =>
      assert.equal(error.name, "LingrankError", error.stack),
    );
  }));

test("protected spans are in order, apart, and inside the text", () => {
  const piece = fc.constantFrom("<b>", '<a x="', '">', "{", "}", "{n}", "{n, plural, one {", "%s", "%", "#", "a", " ");
  return check(fc.array(piece), async (pieces) => {
    const edges = [0, ...protectedSpans(pieces.join("")).flat(), pieces.join("").length];
    assert.deepEqual(
      edges,
      edges.toSorted((a, b) => a - b),
    );
  });
});

test("a damaged workbook gives its own cells or a message", async () => {
  const bytes = readFileSync(fixture("formats/long.xlsx"));
  const cellsOf = async (contents) => (await readSheets(saved("a.xlsx", contents))).map(({ rows }) => rows);
  const sound = await cellsOf(bytes);
  await check(fc.nat(bytes.length - 1), fc.integer({ min: 1, max: 255 }), async (offset, flip) => {
    const damaged = Buffer.from(bytes);
    damaged[offset] ^= flip;
    const cells = await cellsOf(damaged).catch((error) => assert.equal(error.name, "LingrankError", error.stack));
    if (cells) assert.deepEqual(cells, sound);
  });
});

test("any label can be described, and finds itself", () => {
  const parts = fc.array(
    fc.constantFrom("de", "EN", "Latn", "419", "000", "x", "German", "-", "_", " ", "(", ")", ",", ">", "ü"),
  );
  return check(
    fc.oneof(
      fc.string(),
      parts.map((some) => some.join("")),
    ),
    async (label) => {
      assert.equal(describeLanguage(label).id, label);
      assert.deepEqual(findLanguages(label, ["tha", label]), [label]);
    },
  );
});
