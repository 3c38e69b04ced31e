import { extname } from "node:path";
import { badInput } from "../input.js";
import { COLUMN_NAMES, ROW_ID_NAMES, TEXT_NAMES } from "../table/column-names.js";
import { foldName } from "../table/sheet.js";
import { readStart } from "./decode.js";
import { xmlRoot } from "./xml.js";

interface OtherFormat {
  name: string;
  extensions?: string;
  /** How its text starts, or the name of its root element. */
  start?: RegExp;
  root?: RegExp;
  /** For a format that is not read. */
  advice?: string;
  /** For one that is, under this extension. */
  readAs?: string;
}

const AS_TEXT = "Save its text as .txt, with a segment on each line.";
const AS_XLIFF = "Export it as XLIFF or PO.";
const IN_ONE_FORMAT = "Give the source and its translations in one format.";

/** Formats that would pass for lines of text. Extensions that are also common language codes go by their contents. */
const FORMATS: OtherFormat[] = [
  { name: "an archive", extensions: "zip gz tgz bz2 xz zst 7z rar tar", advice: "Unpack it first." },
  {
    name: "a CAT tool's package",
    extensions: "sdlppx sdlrpx mqxlz mqout xlz",
    advice: "Unzip it, and give the XLIFF files.",
  },
  { name: "a Trados memory", extensions: "sdltm", advice: "Export it as TMX." },
  { name: "a workbook of another kind", extensions: "xls xlsb ods numbers", advice: "Save it as xlsx, CSV or TSV." },
  { name: "a document", extensions: "doc docx odt rtf pdf pptx epub idml", start: /^(%PDF-|\{\\rtf)/, advice: AS_TEXT },
  { name: "a web page", extensions: "html htm xhtml", root: /^html$/i, advice: AS_TEXT },
  {
    name: "subtitles",
    extensions: "srt vtt ass ssa sbv ttml",
    start: /^(WEBVTT|\d+\s+\d+:\d\d:\d\d[,.]\d+ -->|\[Script Info\])/,
    advice: AS_TEXT,
  },
  { name: "compiled gettext", extensions: "mo gmo", advice: "Give its PO file, or make one with msgunfmt." },
  { name: "a Qt Linguist file", extensions: "qm", root: /^TS$/, advice: "Convert it to PO with Qt's lconvert." },
  {
    name: "a .NET resource file",
    extensions: "resx resw",
    advice: "Convert it to PO with translate-toolkit's resx2po.",
  },
  {
    name: "an Apple property list",
    extensions: "stringsdict plist",
    start: /^bplist0/,
    advice: "Export XLIFF from Xcode.",
  },
  { name: "a Fluent file", extensions: "ftl", advice: AS_XLIFF },
  {
    name: "a file of settings or code",
    extensions: "ini toml cfg conf lang rc php vue js mjs cjs tsx json5 jsonc lock",
    start:
      /^(\/\*.*?\*\/\s*)?(\/\/[^\n]*\n\s*)*(<\?php|export (default|const) |import [^\n]* from ["']|module\.exports)/s,
    advice: "Save its messages as JSON.",
  },
  {
    name: "WMT's XML or SGML",
    extensions: "sgm sgml",
    root: /^(dataset|(src|ref|tst)set)$/,
    advice: "Give WMT's txt folder.",
  },
  { name: "XLIFF", extensions: "xlf xliff", root: /^xliff$/, readAs: ".xlf" },
  { name: "TMX", extensions: "tmx", root: /^tmx$/, readAs: ".tmx" },
  { name: "Android's strings", root: /^resources$/, readAs: ".xml" },
  { name: "XML of an unknown kind", extensions: "xml tbx ttx", start: /^<\?xml\s/, advice: AS_XLIFF },
  { name: "gettext PO", extensions: "po pot", start: /^(#.*\r?\n\s*)*msg(id|ctxt) "/, readAs: ".po" },
  {
    name: "Apple's strings",
    extensions: "strings",
    start: /^(\/\*[^*]*\*\/\s*|\/\/.*\r?\n\s*)*".*"\s*=\s*".*";/,
    readAs: ".strings",
  },
  { name: "JSON", extensions: "json jsonl xcstrings", start: /^(\[\s*)?\{\s*"[^"\n]*"\s*:/, readAs: ".json" },
  { name: "YAML", extensions: "yml yaml", start: /^(---\s+)?[a-z]{2}([-_]\w+)?:\r?\n +\S+:/, readAs: ".yml" },
  {
    name: "a list of keys and texts",
    extensions: "properties",
    start: /^((#.*\r?\n\s*)*[\w.-]{2,} ?=.*\r?\n\s*){3}/,
    readAs: ".properties",
  },
  { name: "a table", extensions: "csv tsv xlsx xlsm parquet" },
];

const byExtension = (path: string) =>
  FORMATS.find(({ extensions }) => extensions?.split(" ").includes(extname(path).slice(1).toLowerCase()));

/** Whether a file's extension, which may be some language's code as well, names a format. */
export const hasFormatExtension = (path: string): boolean => byExtension(path) !== undefined;

const TITLES = new Set([...Object.values(COLUMN_NAMES).flat(), ...ROW_ID_NAMES, ...TEXT_NAMES].map(foldName));

/** Most of its cells are known titles, as no sentence's clauses are. */
function hasHeader(start: string): boolean {
  const cells = start.split(/[\r\n]/, 1)[0]!.split(/[\t,;|]/);
  const titles = new Set(cells.map(foldName).filter((name) => TITLES.has(name)));
  return (
    titles.size >= 2 && titles.size * 2 >= cells.length && [...titles].some((name) => !ROW_ID_NAMES.includes(name))
  );
}

/** Excel's "Unicode text" is a table under the name .txt. */
export const startsAsTable = async (path: string): Promise<boolean> => hasHeader(await readStart(path));

/** Refuses a file whose name or start shows another format. `expected` is what it would have been read as. */
export async function refuseOtherFormat(path: string, expected: "plain text" | "a table"): Promise<void> {
  const own = byExtension(path);
  if (own?.name === expected) return;
  const start = (await readStart(path)).trimStart();
  const root = xmlRoot(start);
  const format =
    FORMATS.find((other) => root && other.root?.test(root)) ?? own ?? FORMATS.find((other) => other.start?.test(start));
  if (format) {
    const misplaced = expected === "a table" ? "Give CSV, TSV, JSON Lines, Parquet or xlsx." : IN_ONE_FORMAT;
    const advice = format.advice ?? (own ? misplaced : `Name it ${format.readAs}.`);
    throw badInput(path, `this is ${format.name}, not ${expected}. ${advice}`);
  }
  if (expected !== "a table" && hasHeader(start))
    throw badInput(path, `this is a table, not ${expected}. Name it .csv or .tsv.`);
}
