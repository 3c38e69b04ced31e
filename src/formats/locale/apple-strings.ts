import { badInput, quoted } from "../input.js";
import { readStart, readText } from "../text/decode.js";
import { type LocaleReader, type MessageEntry, toCatalog, unescaped } from "./catalog.js";

/** A comment or space, a string in quotes or without, or a sign. Endless escapes would overflow the matcher. */
const TOKEN = /\s+|\/\/[^\r\n]*|\/\*.*?\*\/|"([^"\\]*(?:\\.[^"\\]*){0,1000000})"|([\w$.:-]+)|([=;])/sy;

/** `"key" = "text";`, or `"key";` for a text that is its own key. */
function* entriesIn(path: string, text: string): Generator<MessageEntry> {
  let strings: string[] = [];
  let shape = "";
  let start = 0;
  function refuse(): never {
    const place = `${path}, line ${text.slice(0, start).split(/\r\n?|\n/).length}`;
    throw badInput(place, `expected "key" = "text"; but found ${quoted(text.slice(start, start + 100))}.`);
  }
  const tokens = new RegExp(TOKEN);
  while (tokens.lastIndex < text.length) {
    if (!shape) start = tokens.lastIndex;
    const [, inQuotes, bare, sign] = tokens.exec(text) ?? refuse();
    const string = inQuotes?.replace(/\\([Uu][\da-fA-F]{4}|.)/gs, (_, escaped) => unescaped(escaped)) ?? bare;
    if (string !== undefined) strings.push(string);
    shape += sign ?? (string === undefined ? "" : "s");
    if (!"s=s;".startsWith(shape) && !"s;".endsWith(shape)) refuse();
    if (sign !== ";") continue;
    if (strings.length > 0) yield [strings[0]!, strings.at(-1)!];
    [strings, shape] = [[], ""];
  }
  if (shape) refuse();
}

export const readAppleStrings: LocaleReader = async (path, warn) => {
  if (/^(bplist|<\?xml)/.test(await readStart(path)))
    throw badInput(path, "this is a built app's property list. Give the project's own .strings file.");
  return { catalogs: [toCatalog(path, entriesIn(path, await readText(path)), warn)] };
};
