import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { stringify } from "csv-stringify/sync";
import { parseScore } from "../../dist/formats/table/numbers.js";
import { columnFigures, readSheets, readTable, requireColumn } from "../../dist/formats/table/read.js";
import { readLines } from "../../dist/formats/text/lines.js";
import { formatCsv } from "../support/csv.js";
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
    assert.deepEqual(columnFigures(table, requireColumn(table.sheet, ["score"])), [0.5, -1.25]);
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
  await refuses(read("a.csv", Buffer.from("language,text\nde,a\nde,Grüße\n", "latin1")), /a\.csv: this is not UTF-8/);
  await refuses(read("a.csv", Buffer.from(CLEAN, "utf16le")), /not UTF-8/);
  await refuses(read("a.jsonl", '{"a":1}\n\n{"a":\n'), /line 3: this is not valid JSON/);
  await refuses(read("a.csv", "language,text\n"), /no rows/);
  await refuses(read("a.xls", "x"), /xlsx, CSV/);
  await refuses(readTable(scratch()), /not a folder/);
  await refuses(readTable(`${scratch()}/gone.csv`), /There is no file/);
});

test("a column's other values decide what 1,234 means, or it is refused", async () => {
  const figures = async (delimiter, ...cells) =>
    columnFigures(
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
  assert.equal(csv, '\uFEFF"text",n\n\'=1+1,-2\n"a;@b",\n\'\'-x,\n');
});

test("other people's apostrophes stay in their text", async () => {
  const texts = ["'- Hello,' he said", "'=1", "'+", "'@home"];
  const table = [["language", "text"], ...texts.map((text) => ["de", text])];
  for (const options of [{}, { bom: true }, { bom: true, quoted: true }, { delimiter: "\t" }]) {
    assert.deepEqual(await rowsOf("a.csv", stringify(table, options)), table.slice(1));
  }
});

test("a record keeps its line number, wherever the file's pieces end", async () => {
  const texts = Array.from({ length: 3000 }, (_, row) => `say, "${row}"\n${"x".repeat(200)}\n, "end"`);
  const { rows, lines } = await read("a.csv", stringify([["language", "text"], ...texts.map((text) => ["de", text])]));
  assert.deepEqual(
    rows.map(([, text]) => text),
    texts,
  );
  assert.deepEqual(
    lines,
    texts.map((_, row) => 2 + 3 * row),
  );
  await refuses(
    read("a.csv", `language,text\nde,"${"some words\n".repeat(1_000_000)}`),
    /line 2: the cell is over the limit/,
  );
});

test("Parquet is read in both versions of a page, and refused with broken text or missing rows", async () => {
  const [first, second] = [1, 2].map((version) => readFileSync(fixture(`formats/pages-${version}.parquet`)));
  for (const bytes of [first, second]) {
    assert.deepEqual((await rowsOf("a.parquet", bytes)).slice(0, 3).flat(), ["Alpha", 0.25, "Beta", "", "Alpha", 0.5]);
  }
  await refuses(read("a.parquet", second.with(second.indexOf("Alpha") + 4, 0xff)), /not valid for encoding utf-8/);
  // The footer's count of rows is the first 64-bit field to hold 12, which Thrift writes as 0x18.
  const count = second.indexOf("\x16\x18", second.length - 8 - second.readUInt32LE(second.length - 8), "latin1") + 1;
  await refuses(read("a.parquet", second.with(count, 0x1a)), /it has 12 of its 13 rows/);
});
