import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { formatCsv } from "../../dist/formats/table/csv-writer.js";
import { parseScore } from "../../dist/formats/table/numbers.js";
import { figureColumn, readSheets, readTable, requireColumn } from "../../dist/formats/table/read.js";
import { readLines } from "../../dist/formats/text/lines.js";
import { oneFile } from "../support/one-file.js";
import { fixture } from "../support/paths.js";
import { refuses } from "../support/refuses.js";
import { scratch } from "../support/scratch.js";

const read = (name, contents) => readTable(oneFile(name, contents), ["language", "text"]);
const rowsOf = async (name, contents) => (await read(name, contents)).rows;
const CLEAN = 'language,text,score\nde,"Grüße, ""Welt""",0.5\nfr,a\u2028b,-1.25\n';

const FORMS = {
  "a byte-order mark and CRLF": `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`,
  "doubled carriage returns": CLEAN.replaceAll("\n", "\r\r\n"),
  "carriage returns alone": CLEAN.replaceAll("\n", "\r"),
  "UTF-16": Buffer.from(`\uFEFF${CLEAN}`, "utf16le"),
  "semicolons and decimal commas": 'sep=;\nLanguage;TEXT;Score\nde;"Grüße, ""Welt""";0,5\nfr;a\u2028b;−1,25',
  "title and empty rows": `Trial,,\nMade,2026,\n,,\n\n${CLEAN.replace("\nfr", "\n,,\n\nfr")}\n\n`,
  "padded cells": 'language, text, score\nde, "Grüße, ""Welt""", 0.5\nfr, a\u2028b, -1.25\n',
  "a repeated header": CLEAN.replace("\nfr", "\n\uFEFFlanguage,text,score\nfr"),
  "tabs without quoting": 'language\ttext\tscore\nde\tGrüße, "Welt"\t0.5\nfr\ta\u2028b\t-1.25\n',
  "tabs with quoting": 'language\ttext\tscore\nde\t"Grüße, ""Welt"""\t0.5\nfr\ta\u2028b\t-1.25\n',
};

for (const [form, contents] of Object.entries({ "nothing unusual": CLEAN, ...FORMS })) {
  test(`a table with ${form} gives the clean result`, async () => {
    const table = await read("a.csv", contents);
    const text = requireColumn(table.sheet, ["text"]);
    assert.deepEqual(
      table.rows.map((row) => row[text]),
      ['Grüße, "Welt"', "a\u2028b"],
    );
    assert.deepEqual(figureColumn(table, requireColumn(table.sheet, ["score"])), [0.5, -1.25]);
  });
}

test("quotes in tab-separated text never swallow rows", async () => {
  assert.deepEqual(await rowsOf("a.tsv", 'language\ttext\nde\t"Geh\nfr\tVa"\n'), [
    ["de", '"Geh'],
    ["fr", 'Va"'],
  ]);
  assert.deepEqual(await rowsOf("a.tsv", 'text\tlanguage\n"Geh\tde\nVa"\tfr\n'), [
    ['"Geh', "de"],
    ['Va"', "fr"],
  ]);
  assert.deepEqual(await rowsOf("a.tsv", 'language\ttext\nde\t"Geh"\n'), [["de", '"Geh"']]);
  assert.deepEqual(await rowsOf("a.tsv", 'language\ttext\nde\t"Geh\nheim"\n'), [["de", "Geh\nheim"]]);
});

test("a broken row is refused with its line", async () => {
  await refuses(
    read("a.csv", 'language,text\nde,"a\nb"\nfr,a,b\n'),
    /a\.csv, line 4: this row has 3 cells, but the header has 2/,
  );
  await refuses(read("a.csv", "language,text,score\nde,a\nb,1\nfr,c,2\nes,d,3\n"), /line 2: this row has 2 cells/);
  await refuses(read("a.csv", 'language,text\nde,a\nfr,"b\nes,c\n'), /line 3: a quote opens here and never closes/);
  await refuses(read("a.csv", 'language,text\nde,"Geh" sagte er\n'), /line 2: text follows the closing quote/);
  await refuses(read("a.csv", Buffer.from("language,text\nde,a\nde,Grüße\n", "latin1")), /line 3: this is not UTF-8/);
  await refuses(read("a.csv", Buffer.from(CLEAN, "utf16le")), /not UTF-8/);
  await refuses(read("a.jsonl", '{"a":1}\n\n{"a":\n'), /line 3: this is not valid JSON/);
  await refuses(read("a.csv", "language,text\n"), /no rows/);
  await refuses(read("a.xls", "x"), /xlsx, CSV/);
  await refuses(readTable(scratch()), /not a folder/);
  await refuses(readTable(`${scratch()}/gone.csv`), /There is no file/);
});

test("a column's other values decide what 1,234 means, or it is refused", async () => {
  const figures = async (delimiter, ...cells) =>
    figureColumn(
      await read("a.csv", `language${delimiter}n\n${cells.map((cell) => `de${delimiter}"${cell}"\n`).join("")}`),
      1,
    );
  assert.deepEqual(await figures(",", "1,234", "1,234,567", "n/a", "12.5%"), [1234, 1234567, Number.NaN, 0.125]);
  assert.deepEqual(await figures(",", "1,234", "0,5"), [1.234, 0.5]);
  assert.deepEqual(await figures(";", "1.234", "2 000,5"), [1234, 2000.5]);
  assert.deepEqual(await figures(";", "1,234"), [1.234]);
  await refuses(figures(",", "7", "1,234"), /line 3: "1,234" could be 1234 or 1.234/);
  await refuses(figures(",", "0.5", "0,5"), /line 3: "0,5" in column "n" is not a number/);
  for (const text of ["0x10", "Infinity", "1e999", "1.2.3", "#DIV/0!", "true"])
    assert.equal(parseScore(text), null, text);
});

test("JSON rows may differ in their keys, nest, and hold Python's NaN", async () => {
  const rows = ['{"a":"NaN","scores":{"b":NaN}}', '{"c":{"d":true},"a":null,"scores":{"b":2}}'];
  for (const table of [
    await read("a.jsonl", rows.join("\n")),
    await read("a.json", rows.join("\n")),
    await read("a.json", `{"rows":[${rows}]}`),
  ]) {
    assert.deepEqual(
      [table.sheet.header, ...table.rows],
      [
        ["a", "b", "c.d"],
        ["NaN", "", ""],
        ["", 2, "true"],
      ],
    );
  }
});

// The workbooks and Parquet files were written by openpyxl and pyarrow: test/oracles/table_fixtures.py.
test("a workbook's rich text, merged cells and gaps are read, and its hidden sheets are not", async () => {
  const path = fixture("formats/long.xlsx");
  assert.deepEqual(
    (await readSheets(path)).map(({ sheet }) => sheet.name),
    ["About", "Data"],
  );
  const { rows, lines } = await readTable(path, ["language"]);
  assert.deepEqual(lines, [4, 5, 6, 7]);
  assert.deepEqual(rows, [
    ["de", 1, "Alpha", "Good night", "Gute Nacht", 1.5],
    ["de", 1, "Beta", "Good night", "Schöne\nNacht", 2.25],
    ["de", 2, "Alpha", "The end", "Das Ende", ""],
    ["de", 2, "Beta", "The end", "", 25],
  ]);
  await refuses(readTable(path), /the sheets "About", "Data"/);
  await refuses(readTable(fixture("formats/formula.xlsx")), /row 2: a formula has no stored result/);
  await refuses(read("a.xlsx", CLEAN), /cannot read this xlsx workbook/);
  await refuses(read("a.parquet", CLEAN), /cannot read this Parquet file/);
});

test("a workbook that declares a huge part is refused before it is unpacked", async () => {
  const zip = readFileSync(fixture("formats/long.xlsx"));
  // The last mention of a name is in the central directory, 22 bytes after the entry's unpacked size.
  zip.writeUInt32LE(2e9, zip.lastIndexOf("xl/worksheets/sheet1.xml") - 22);
  await refuses(read("a.xlsx", zip), /limit of 500,000,000 bytes/);
});

test("overlong lines and deep nesting are refused", async () => {
  await refuses(read("a.jsonl", `{"a":"${'\\"'.repeat(1_000_000)}`), /line 1: this is not valid JSON/);
  await refuses(readLines(oneFile("a.txt", `a\n${"x".repeat(10_100_000)}`)), /line 2: the line is over the limit/);
  await refuses(
    read("a.jsonl", `{"a":${"[".repeat(5000)}${"]".repeat(5000)}}`),
    /line 1: the nesting is over the limit of 100/,
  );
});

test("written CSV holds no formulas, and numbers stay numbers", () => {
  const csv = formatCsv(
    ["text", "n"],
    [
      ["=1+1", -2],
      ["a;@b", null],
      ["'-x", Number.NaN],
    ],
  );
  assert.equal(csv, "\uFEFFtext,n\n'=1+1,-2\n\"a;@b\",\n''-x,\n");
});

test("a Parquet page with a wrong checksum, broken text or an endless run is refused", async () => {
  const changed = (name, from, to) => {
    const bytes = readFileSync(fixture(`formats/${name}.parquet`));
    Buffer.from(to, "latin1").copy(bytes, bytes.indexOf(from, 0, "latin1"));
    return read("a.parquet", bytes);
  };
  await refuses(changed("checked-2", "Alpha", "Omega"), /column solution is damaged: a page's checksum is wrong/);
  await refuses(changed("unchecked-2", "Alpha", "Alph\xff"), /not valid for encoding utf-8/);
  // The twelve values of `solution` are all present: one run of twelve ones, which becomes one of thousands.
  await refuses(changed("unchecked-2", "\x18\x01", "\xfe\x7f"), /column solution is damaged: a run of values/);
});
