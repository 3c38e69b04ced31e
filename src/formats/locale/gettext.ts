import { readFile } from "node:fs/promises";
import type { PoEntry } from "gettext-parser";
import type { TranslationUnit } from "../bilingual/unit.js";
import { badInput, LIMITS, overLimit, quoted, unreadable } from "../input.js";
import { readText } from "../text/decode.js";
import { type LocaleReader, someOf } from "./catalog.js";
import { formNames } from "./plural-rule.js";

const KEYWORD = /^\s*(msgctxt|msgid|msgid_plural|msgstr)(\[\d+\])?(?=[\s"]|$)/;
/** What may come before each keyword. "" is the start of the file. */
const AFTER: Record<string, string[]> = {
  msgctxt: ["", "msgstr"],
  msgid: ["", "msgstr", "msgctxt"],
  msgid_plural: ["msgid"],
  msgstr: ["msgid", "msgid_plural", "msgstr"],
};

/** The parser takes a missing quote, a cut-off file or a repeated entry without a word, so they are looked for here. */
function checkSyntax(path: string, lines: readonly string[]): void {
  const seen = new Set<string>();
  let [last, key] = ["", ""];
  for (const [index, line] of lines.entries()) {
    if (/^\s*(#|$)/.test(line)) continue;
    const here = `${path}, line ${index + 1}`;
    if (line.length > LIMITS.lineLength) throw overLimit(here, "the line", LIMITS.lineLength, "characters");
    const [start = "", keyword, form] = KEYWORD.exec(line) ?? [];
    const strings = line.slice(start.length).trim();
    const isInOrder = keyword ? AFTER[keyword]!.includes(last) && (keyword !== last || form) : last;
    if (
      !isInOrder ||
      strings
        .replace(/\\./g, "")
        .replace(/"[^"]*"\s*/g, "")
        .replace(/^#.*/, "")
    )
      throw badInput(here, `this is not valid gettext PO: ${quoted(line)}. Check the file with msgfmt.`);
    if (keyword === "msgstr" && last !== keyword) {
      if (seen.has(key)) throw badInput(here, "this entry is there twice. Merge the two with msguniq.");
      seen.add(key);
      key = "";
    }
    last = keyword ?? last;
    if (last === "msgctxt" || last === "msgid") key += (keyword ? "\n" : "") + strings.slice(1, -1);
  }
  if (last && last !== "msgstr") throw badInput(path, "the last entry has no msgstr. The file may be cut off.");
}

async function readPoText(path: string): Promise<string> {
  const bytes = await readFile(path).catch((error) => Promise.reject(unreadable(path, error)));
  const named = /^"Content-Type:.*charset=(?!CHARSET|ASCII|UTF)([\w-]+)/im.exec(bytes.toString("latin1", 0, 2 ** 16));
  const text = await readText(path, named?.[1]);
  // The parser would read the bytes \303\244 as the digits 303244.
  return text.replace(/\\\\|\\[abfv]|(?:\\[0-7]{1,3}|\\x[\da-fA-F]{2})+/g, (escapes) => {
    if (!/^\\[0-7x]/.test(escapes)) return escapes === "\\\\" ? escapes : " ";
    const codes = escapes.split("\\").slice(1);
    const own = Uint8Array.from(codes, (code) => Number(code.startsWith("x") ? `0${code}` : `0o${code}`));
    return JSON.stringify(new TextDecoder(named?.[1]).decode(own))
      .slice(1, -1)
      .replace(/\\u00../g, " ");
  });
}

/** An entry's id is its `msgid`, after any `context|`. Each plural form is a segment: `One file[other]`. */
export const readGettext: LocaleReader = async (path, warn) => {
  const lines = (await readPoText(path)).split(/\r\n?|\n/);
  checkSyntax(path, lines);
  const { headers = {}, translations } = (await import("gettext-parser")).po.parse(lines.join("\n"));
  const forms = formNames(headers["Plural-Forms"]);
  const named = (label: string | undefined) => label?.trim() || null;

  const idle: string[] = [];
  function entryUnits({ msgctxt, msgid, msgid_plural: plural, msgstr = [], comments }: PoEntry): TranslationUnit[] {
    const id = msgctxt ? `${msgctxt}|${msgid}` : msgid;
    const isDraft = /(^|[\s,])fuzzy\b/.test(comments?.flag ?? "");
    const unit = (own: string, source: string, form: number) => ({
      id: own,
      source: { text: source, language: named(headers["X-Source-Language"]) },
      targets: [{ text: msgstr[form] ?? "", language: named(headers.Language), isDraft }],
    });
    if (plural === undefined) return [unit(id, msgid, 0)];
    // Without a header, the entry alone shows how many forms there are.
    const count = headers["Plural-Forms"] ? forms.length : msgstr.length;
    if (msgstr.slice(count).some(Boolean)) idle.push(id);
    const names = count === 1 ? ["other"] : Array.from({ length: count }, (_, form) => forms[form] ?? String(form));
    return names.map((name, form) => unit(`${id}[${name}]`, name === "one" ? msgid : plural, form));
  }
  const entries = Object.values(translations).flatMap((context) => Object.values(context));
  const units = entries.filter(({ msgid }) => msgid.trim()).flatMap(entryUnits);
  if (idle.length > 0)
    warn(`${path}: left out, since Plural-Forms never selects them: forms of ${someOf(idle, "message")}.`);
  return { units };
};
