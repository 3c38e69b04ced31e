import { closeGaps, GAP, type MarkedText } from "../bilingual/unit.js";

const INLINE = "a|b|big|code|em|font|i|kbd|mark|s|small|span|strong|sub|sup|tt|u|g|pc|mrk|bx|ex|sc|ec|hi|\\d+";
const SEPARATING = "br|div|h[1-6]|hr|img|li|ol|p|td|th|tr|ul|x|ph";
const ATTRIBUTES = `(?:\\s+[\\w:-]+\\s*=\\s*(?:"[^"<]*"|'[^'<]*'|[^\\s"'<>]+))*\\s*`;

/** Only HTML's and XLIFF's own names, so that `a <b and c> d` or `<your name>` stay text. */
const TAG = new RegExp(`<(/?)(?:(${INLINE})|(${SEPARATING}))${ATTRIBUTES}/?>`, "gi");

/** `{{ name }}`, `${name}`, `{0}`, `{count, number}`, `%name%`, `%(name)s`, `%1$d`, `%@`. */
const PLACEHOLDER =
  /\{\{[^{}]{1,80}\}\}|\{\s*[\w.]+\s*(?=[,:}])|(?<![\w%])%\w+%|%\(\w+\)[sdfr]|(?<![\d%])%(?:\d+\$)?[-+0]?\d{0,3}(?:\.\d+)?l{0,2}[sdifu@](?![a-z])/g;

/** In `{n, plural, one {file} other {files}}` the inner braces hold text, to be translated. */
const CHOICE_TEXT = /(?<=(?:zero|one|two|few|many|other|male|female|=\d+)\s{0,4})\{/g;

/** Takes the tags out of a text that may hold markup, and adds them and its placeholders to `codes`. */
export function withoutMarkup(text: string, codes: string[] = []): MarkedText {
  if (!/[<{%]/.test(text)) return { text, codes };
  const found = [...codes];
  const plain = text.replace(TAG, (_, closing: string, inline?: string, separating?: string) => {
    found.push(`<${closing}${(inline ?? separating)!.toLowerCase()}>`);
    return separating ? GAP : "";
  });
  const outsideChoices = /,\s*(plural|select)/.test(plain) ? plain.replace(CHOICE_TEXT, "") : plain;
  // A translation may reorder printf's arguments by numbering them.
  for (const [name] of outsideChoices.matchAll(PLACEHOLDER)) found.push(name.replace(/\s|(?<=%)\d+\$/g, ""));
  return { text: plain === text ? text : closeGaps(plain).replace(/ {2,}/g, " ").trim(), codes: found };
}

/** How many of the source's codes a translation lacks. A placeholder counts once, however often it is repeated. */
export function countLost(source: readonly string[], translation: readonly string[]): number {
  const left = new Map<string, number>();
  for (const code of source) left.set(code, code.startsWith("{") ? 1 : (left.get(code) ?? 0) + 1);
  for (const code of translation) if (left.get(code)) left.set(code, left.get(code)! - 1);
  return [...left.values()].reduce((sum, count) => sum + count, 0);
}
