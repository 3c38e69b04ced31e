import { strToU8, zipSync } from "fflate";
import stringWidth from "string-width";
import { sum } from "../../stats/descriptive.js";

export interface Worksheet {
  name: string;
  /** In characters. */
  widths: readonly number[];
  /** The first is set in bold and stays in view. */
  rows: readonly (readonly (string | number)[])[];
  /** The last column takes whole numbers in this range alone. */
  check?: { least: number; most: number; message: string };
}

const OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const PACKAGE = "http://schemas.openxmlformats.org/package/2006";
const MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
const TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml";
/** Excel calls a workbook with a longer cell damaged. */
const LONGEST_CELL = 32_767;

const STYLES = `<styleSheet ${MAIN}>
<fonts><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>
<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs>
<cellXfs><xf/>${[0, 1].map((font) => `<xf fontId="${font}" applyFont="1" applyAlignment="1"><alignment vertical="top" wrapText="1"/></xf>`).join("")}</cellXfs>
<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>`;

/** What XML cannot hold is written as `_x000B_`, and so is an underscore that would read as such a code. */
const escaped = (text: string) =>
  text
    .replace(
      /_(?=x[0-9a-f]{4}_)|[^\P{Cc}\t\n]|[\p{Cs}\ufffe\uffff]/giu,
      (found) => `_x${found.charCodeAt(0).toString(16).padStart(4, "0")}_`,
    )
    .replace(/[<>&"]/g, (found) => `&#${found.charCodeAt(0)};`);

const letter = (column: number) => String.fromCharCode(65 + column);

/** An inline string is text to every spreadsheet, whatever it starts with. */
function cellXml(cell: string | number, column: number, row: number): string {
  const start = `<c r="${letter(column)}${row + 1}" s="${row === 0 ? 2 : 1}"`;
  if (cell === "") return `${start}/>`;
  if (typeof cell === "number") return `${start}><v>${cell}</v></c>`;
  const text = cell.length > LONGEST_CELL ? `${cell.slice(0, LONGEST_CELL - 1)}…` : cell;
  return `${start} t="inlineStr"><is><t xml:space="preserve">${escaped(text)}</t></is></c>`;
}

const [LINE_HEIGHT, TALLEST_ROW] = [15, 409];

/** In points. Not every spreadsheet fits a row to its wrapped text on opening. */
function heightOf(cells: Worksheet["rows"][number], widths: readonly number[]): number {
  const lines = cells.map((cell, column) =>
    sum(
      String(cell)
        .split("\n")
        .map((line) => Math.ceil((1.1 * stringWidth(line)) / widths[column]!) || 1),
    ),
  );
  return Math.min(TALLEST_ROW, LINE_HEIGHT * Math.max(...lines) + 4);
}

function sheetXml({ widths, rows, check }: Worksheet): string {
  const last = letter(widths.length - 1);
  const validation = check
    ? `<dataValidations count="1"><dataValidation type="whole" allowBlank="1" showErrorMessage="1" error="${escaped(check.message)}" sqref="${last}2:${last}${rows.length}"><formula1>${check.least}</formula1><formula2>${check.most}</formula2></dataValidation></dataValidations>`
    : "";
  return `<worksheet ${MAIN}>
<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>
<cols>${widths.map((width, at) => `<col min="${at + 1}" max="${at + 1}" width="${width}" customWidth="1"/>`).join("")}</cols>
<sheetData>${rows.map((cells, row) => `<row r="${row + 1}" ht="${heightOf(cells, widths)}" customHeight="1">${cells.map((cell, column) => cellXml(cell, column, row)).join("")}</row>`).join("")}</sheetData>
${validation}</worksheet>`;
}

const relationships = (targets: readonly (readonly [type: string, target: string])[]) =>
  `<Relationships xmlns="${PACKAGE}/relationships">${targets
    .map(([type, target], at) => `<Relationship Id="r${at}" Type="${OFFICE}/${type}" Target="${target}"/>`)
    .join("")}</Relationships>`;

/** A workbook of up to 26 columns. The same sheets give the same bytes, so that a changed copy can be told. */
export function xlsxBytes(sheets: readonly Worksheet[]): Uint8Array {
  const inner = [
    ...sheets.map((_, at) => ["worksheet", `sheet${at + 1}.xml`] as const),
    ["styles", "styles.xml"] as const,
  ];
  const parts = {
    "[Content_Types].xml": `<Types xmlns="${PACKAGE}/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>${[
      ["sheet.main", "workbook.xml"],
      ...inner,
    ]
      .map(([type, part]) => `<Override PartName="/xl/${part}" ContentType="${TYPE}.${type}+xml"/>`)
      .join("")}</Types>`,
    "_rels/.rels": relationships([["officeDocument", "xl/workbook.xml"]]),
    "xl/_rels/workbook.xml.rels": relationships(inner),
    "xl/workbook.xml": `<workbook ${MAIN} xmlns:r="${OFFICE}"><bookViews><workbookView/></bookViews><sheets>${sheets
      .map(({ name }, at) => `<sheet name="${escaped(name)}" sheetId="${at + 1}" r:id="r${at}"/>`)
      .join("")}</sheets></workbook>`,
    "xl/styles.xml": STYLES,
    ...Object.fromEntries(sheets.map((sheet, at) => [`xl/${inner[at]![1]}`, sheetXml(sheet)])),
  };
  const files = Object.entries(parts).map(([name, xml]) => [
    name,
    strToU8(`<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n${xml}`),
  ]);
  return zipSync(Object.fromEntries(files), { mtime: new Date(2000, 0, 1) });
}
