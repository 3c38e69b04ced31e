// The same translations in each format that lingrank reads. Every writer returns what to give the command as input.
import { join } from "node:path";
import { stringify } from "csv-stringify/sync";
import { strToU8, zipSync } from "fflate";
import { parquetWriteBuffer } from "hyparquet-writer";
import { LOCALE_WRITERS } from "../test/support/locale-writers.js";
import { oneFile } from "../test/support/one-file.js";
import { scratch } from "../test/support/scratch.js";

const escaped = (text) => String(text).replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

/** A file for each solution, which `write` makes from its rows. */
const tree = (extension, write, otherFiles) => (rows) => {
  const files = [...new Set(rows.map(({ solution }) => solution))].map((solution) => [
    `${solution}/${rows[0].language}.${extension}`,
    write(rows.filter((row) => row.solution === solution)),
  ]);
  return join(scratch({ ...Object.fromEntries(files), ...otherFiles?.(rows) }), `{solution}/{language}.${extension}`);
};

function xliff(rows) {
  const units = rows.map(
    ({ segment, source, translation }) =>
      `<trans-unit id="${segment}"><source>${escaped(source)}</source><target>${escaped(translation)}</target></trans-unit>\n`,
  );
  return `<xliff version="1.2"><file source-language="he" target-language="en"><body>\n${units.join("")}</body></file></xliff>`;
}

function tmx(rows) {
  const variant = (language, text) => `<tuv xml:lang="${language}"><seg>${escaped(text)}</seg></tuv>`;
  const units = rows.map((row) => `<tu>${variant("he", row.source)}${variant("en", row.translation)}</tu>\n`);
  return `<tmx version="1.4"><header srclang="he"/><body>\n${units.join("")}</body></tmx>`;
}

function xlsx(rows) {
  const cell = (value) => `<c t="inlineStr"><is><t>${escaped(value)}</t></is></c>`;
  const grid = [Object.keys(rows[0]), ...rows.map(Object.values)].map((row) => `<row>${row.map(cell).join("")}</row>`);
  const relation = (type, target) =>
    `<Relationships><Relationship Id="rId1" Type="relationships/${type}" Target="${target}"/></Relationships>`;
  const parts = {
    "_rels/.rels": relation("officeDocument", "xl/workbook.xml"),
    "xl/_rels/workbook.xml.rels": relation("worksheet", "sheet1.xml"),
    "xl/workbook.xml": `<workbook xmlns:r="relationships"><sheets><sheet name="Data" r:id="rId1"/></sheets></workbook>`,
    "xl/sheet1.xml": `<worksheet><sheetData>${grid.join("")}</sheetData></worksheet>`,
  };
  const files = Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)]);
  return zipSync(Object.fromEntries(files), { level: 1 });
}

function parquet(rows) {
  const columnData = Object.keys(rows[0]).map((name) => ({ name, data: rows.map((row) => String(row[name])) }));
  return Buffer.from(parquetWriteBuffer({ columnData }));
}

const lines = (rows, write) => rows.map((row) => `${write(row)}\n`).join("");

/** Files that hold no sources, and one for those. `write` takes rows and the field to write. */
const besideSource = (extension, write) =>
  tree(
    extension,
    (rows) => write(rows, "translation"),
    (rows) => ({
      [`source/${rows[0].language}.${extension}`]: write(
        rows.filter(({ solution }) => solution === rows[0].solution),
        "source",
      ),
    }),
  );

/** One paragraph of marked sentences, with an id of its job's own. */
function sdlxliff(rows) {
  const marked = (field) => lines(rows, (row) => `<mrk mtype="seg" mid="${row.segment}">${escaped(row[field])}</mrk>`);
  const unit = `<trans-unit id="${rows[0].solution}"><seg-source>${marked("source")}</seg-source><target>${marked("translation")}</target></trans-unit>`;
  return `<xliff version="1.2"><file source-language="he" target-language="en"><body>${unit}</body></file></xliff>`;
}

function comet(rows) {
  const files = {};
  for (const { language, solution, source, translation } of rows) {
    files[`${solution}.txt`] ??= [];
    files[`${solution}.txt`].push({ language, src: source, mt: translation, COMET: 0.5 });
  }
  return oneFile("comet.json", JSON.stringify(files));
}

export const SAVED_FORMS = {
  csv: (rows) => oneFile("table.csv", stringify(rows, { header: true })),
  tsv: (rows) => oneFile("table.tsv", stringify(rows, { header: true, delimiter: "\t" })),
  jsonl: (rows) => oneFile("table.jsonl", lines(rows, JSON.stringify)),
  json: (rows) => oneFile("table.json", JSON.stringify(rows)),
  parquet: (rows) => oneFile("table.parquet", parquet(rows)),
  xlsx: (rows) => oneFile("table.xlsx", xlsx(rows)),
  xliff: tree("xlf", xliff),
  tmx: tree("tmx", tmx),
  text: besideSource("txt", (rows, field) => lines(rows, (row) => row[field])),
  comet,
};

/** Forms whose parsers take a file whole, so that what must grow is a file's length. */
export const WHOLE_FILE_FORMS = {
  sdlxliff: tree("sdlxliff", sdlxliff),
  ...Object.fromEntries(
    Object.entries(LOCALE_WRITERS).map(([extension, write]) => [
      `locale-${extension}`,
      besideSource(extension, (rows, field) => write(rows.map((row) => [`line_${row.segment}x`, row[field]]))),
    ]),
  ),
};
