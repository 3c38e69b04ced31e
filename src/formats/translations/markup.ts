/** A text as metrics should read it, and what it holds that a translation must keep. */
export interface MarkedText {
  /** Without its tags. Placeholders stay. */
  text: string;
  /** A name for each tag and placeholder. Those of tags start with `<`. */
  codes: string[];
  /** The text with its tags, where it has any. */
  tagged?: string;
}

const anyOf = (...patterns: RegExp[]) => patterns.map(({ source }) => source).join("|");

/** Only HTML's, XLIFF's and OmegaT's (`<f0>`) names, so that `a <b and c> d` or `<your name>` stay text. */
const INLINE =
  "a|annotation|b|big|code|em|font|i|kbd|mark|s|small|span|strong|sub|sup|tt|u|(?:xliff:)?g|pc|mrk|bx|ex|sc|ec|hi|[a-z]{0,2}\\d+";
const SEPARATING = "br\\d*|div|h[1-6]|hr|img|li|ol|p|td|th|tr|ul|x\\d*|ph";
const ATTRIBUTES = `(?:\\s+[\\w:-]+\\s*=\\s*(?:"[^"<]*"|'[^'<]*'|[^\\s"'<>]+))*\\s*`;
/** Phrase writes a pair of tags as `{1>` and `<1}`. */
const PHRASE = "(?:\\d+|[biu_^]{1,4})";
const TAG = new RegExp(`<(/?)(?:(${SEPARATING})|(${INLINE}))(${ATTRIBUTES})/?>|\\{(${PHRASE})>|<(${PHRASE})\\}`, "gi");
/** XLIFF's elements are told apart by their ids. */
const NUMBERED = /^(g|x|bx|ex|pc|ph|sc|ec)$/;

/** `{{ name }}`, `${name}`, `{0}`, `{count, number}`, `%name%`, `%(name)s`, `%<name>d`, `%#@name@`, `$NAME$`, `$t(key)`. */
const NAMED = anyOf(
  // MediaWiki's {{PLURAL:$1|file|files}} holds text.
  /\{\{(?![A-Z]+:)[^{}]{1,200}\}\}/,
  /[$%]?\{(?!(?<=\{\{)[A-Z]+:)\s*(?<argument>[\w.]+)\s*(?:[,:!][^{}]{0,200})?\}/,
  /(?<![\w%])%(?!l{0,2}[sdifu]%)\w+%/,
  /%(?:\(\w+\)|<\w+>)[-+0]?\d{0,3}(?:\.\d+)?[sdifr]/,
  /%(?:\d+\$)?#@\w+@/,
  /\$[A-Za-z]\w+\$|\$t\([^()]{1,200}\)/,
);
/** `%s`, `%1$d`, `%.2f`, `%@`. Not `100%sure`, German `1 %ige`, or a link's `%20done`. */
const PRINTF =
  /(?<!\d)%(?:(?<position>\d+)\$)?(?!(?:[1-9]\d|\d[df]|[iuf])[a-z]{2})[-+0,]?\d{0,3}(?:\.\d+)?l{0,2}(?<type>[sdifu@])/;
/** The syntax around the branches of `{n, plural, one {# file} other {# files}}`, whose own braces hold text. */
const CHOICE = anyOf(
  /\{\s*(?<chooser>[\w.]+)\s*,\s*(?:plural|select|selectordinal)\s*,[^{}]{1,200}\{/,
  /(?<between>\}\s*[\w=-]+\s*\{|#)/,
  /(?<end>\}\s*\})/,
);
const PLACEHOLDER = new RegExp(`%%|${CHOICE}|${NAMED}|${PRINTF.source}`, "g");

const hasChoice = (text: string): boolean => /\{\s*[\w.]+\s*,\s*(plural|select)/.test(text);

type Span = [start: number, end: number];

/** A piece without a code is syntax, and no placeholder. */
function* placeholdersIn(text: string): Generator<{ span: Span; code?: string }> {
  let [depth, unnumbered] = [0, 0];
  for (const { 0: found, index, groups } of text.matchAll(PLACEHOLDER)) {
    const { chooser, between, end, argument = chooser, position, type } = groups!;
    const span: Span = [index, index + found.length];
    if (chooser) depth++;
    if (between || end) {
      if (depth > 0) yield { span };
      if (depth > 0 && end) depth--;
    } else if (argument) yield { span, code: `{${argument}}` };
    // A translation may reorder printf's arguments only by numbering them.
    else if (type) yield { span, code: `%${position ?? (depth > 0 ? 1 : ++unnumbered)}$${type.replace("i", "d")}` };
    else yield { span, code: found === "%%" ? undefined : found.replace(/\s|(?<=%)\d+\$/g, "") };
  }
}

/** Whether `text` is one placeholder and nothing else. */
export function isPlaceholder(text: string): boolean {
  const [first] = placeholdersIn(text);
  return first?.code !== undefined && first.span[1] - first.span[0] === text.length;
}

/** Where a text's tags, placeholders and ICU syntax lie, in order and without overlap. */
export function protectedSpans(text: string): Span[] {
  const tags = Array.from(text.matchAll(TAG), ({ 0: tag, index }): Span => [index, index + tag.length]);
  const all = [...tags, ...Array.from(placeholdersIn(text), ({ span }) => span)].sort((a, b) => a[0] - b[0]);
  const spans: Span[] = [];
  for (const span of all) {
    const last = spans.at(-1);
    if (last && span[0] < last[1]) last[1] = Math.max(last[1], span[1]);
    else spans.push(span);
  }
  return spans;
}

/** Stands where a tag without text was, such as a line break or an image. It is no character. */
const GAP = "\uFFFF";

/** A gap between two words keeps them apart. */
const closeGaps = (text: string): string =>
  text
    .replace(/\uFFFF+/g, GAP)
    .replace(/(?<=\S)\uFFFF(?=[\p{L}\p{N}])/gu, " ")
    .replaceAll(GAP, "");

/** Takes the tags out of a text that may hold markup, and names them and its placeholders. */
export function withoutMarkup(text: string): MarkedText {
  if (!/[<{%$]/.test(text)) return { text, codes: [] };
  let codes: string[] = [];
  const plain = text.replace(TAG, (_, closing, separating, inline, attributes, opens, closes) => {
    const name: string = (separating ?? inline ?? opens ?? closes).toLowerCase();
    const id = NUMBERED.test(name) ? /\bid\s*=\s*["']?([^\s"'/]+)/.exec(attributes)?.[1] : undefined;
    codes.push(`<${closing || closes ? "/" : ""}${name}${id ? ` ${id}` : ""}>`);
    return separating ? GAP : "";
  });
  // Languages differ in how many branches they need, and each branch repeats the tags.
  if (hasChoice(text)) codes = [...new Set(codes)];
  const names = new Set(Array.from(placeholdersIn(plain), ({ code }) => code));
  for (const name of names) if (name) codes.push(name);
  return plain === text
    ? { text, codes }
    : { text: closeGaps(plain).replace(/ {2,}/g, " ").trim(), codes, tagged: text };
}

/** The codes of one text that another lacks. */
function lacked(codes: readonly string[], others: readonly string[]): string[] {
  const left = new Map<string, number>();
  for (const code of others) left.set(code, (left.get(code) ?? 0) + 1);
  return codes.filter((code) => {
    const count = left.get(code) ?? 0;
    left.set(code, count - 1);
    return count <= 0;
  });
}

/** The id of a plural form for one number, in a locale file or in Xcode's XLIFF. */
const EXACT_FORM = /[._[/](zero|one|two)(\]|:dict\/:string)?$/;
const COUNT = /[$)>][du]$|count|num|value|^\{+[n0]\}/i;

/** Such a form may spell its number out, or show one that the source spells out. */
const unexcused = (codes: string[], segment: string): number =>
  (codes.length > 0 && EXACT_FORM.test(segment) ? codes.filter((code) => !COUNT.test(code)) : codes).length;

/** How many of the source's codes a translation lacks. A placeholder counts once, however often it is repeated. */
export const countLost = (source: readonly string[], translation: readonly string[], segment = ""): number =>
  unexcused(lacked(source, translation), segment);

/** How many placeholders a translation has that the app will not fill. A tag of its own, as for italics, does no harm. */
export const countAdded = (source: readonly string[], translation: readonly string[], segment = ""): number =>
  unexcused(
    lacked(translation, source).filter((code) => !code.startsWith("<")),
    segment,
  );
