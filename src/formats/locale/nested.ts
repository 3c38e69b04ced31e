// JSON, ARB and YAML: messages in nested objects, whose keys are joined with dots.

import { badInput, LIMITS, overLimit } from "../input.js";
import { readJsonValue } from "../table/json.js";
import { isObject } from "../table/objects.js";
import { readText } from "../text/decode.js";
import { type Catalog, type LocaleReader, type MessageEntry, toCatalog, type Warn } from "./catalog.js";
import { isLocale } from "./paths.js";

/** Where Chrome, FormatJS, Transifex, Lokalise and Crowdin put a message's text, and the notes that they put beside it. */
const TEXT_FIELDS = ["message", "defaultMessage", "string", "translation", "text"];
const NOTE_FIELDS =
  /^(description|placeholders|meaning|context|crowdinContext|comment|developer_comment|notes|character_limit|limit|tags|id|file|start|end|line|col)$/;

/** The field of each message's text, in a file whose every entry is an object with notes. */
function textField(entries: readonly unknown[]): string | undefined {
  const fits = (field: string) => (entry: unknown) =>
    isObject(entry) &&
    typeof entry[field] === "string" &&
    Object.keys(entry).every((key) => key === field || NOTE_FIELDS.test(key));
  return TEXT_FIELDS.find((field) => entries.every(fits(field)));
}

function messagesIn(path: string, root: object): MessageEntry[] {
  const messages: MessageEntry[] = [];
  let [values, keyLengths] = [0, 0];
  function visit(key: string, value: unknown, depth: number): void {
    if (depth > LIMITS.nesting) throw overLimit(path, "the nesting", LIMITS.nesting, "levels");
    if (++values > LIMITS.messages) throw overLimit(path, "the file", LIMITS.messages, "messages");
    // Each message repeats the keys above it.
    keyLengths += key.length;
    if (keyLengths > LIMITS.expandedBytes)
      throw overLimit(path, "what its keys unfold to", LIMITS.expandedBytes, "characters");
    if (/(^|\.)__proto__$/.test(key)) throw badInput(path, 'a key is named "__proto__". Rename it.');
    // Numbers, switches and Ruby's :symbols are settings.
    if (typeof value === "string" && !/^:\w+$/.test(value)) messages.push([key, value]);
    if (typeof value !== "object" || value === null) return;
    for (const [name, inner] of Object.entries(value))
      visit(Array.isArray(value) ? `${key}[${name}]` : `${key}.${name}`, inner, depth + 1);
  }
  // ARB and MediaWiki keep their notes under "@" keys.
  const entries = Object.entries(root).filter(([key]) => !/^(@|\$schema$|smartling$)/.test(key));
  const field = textField(entries.map(([, entry]) => entry));
  for (const [key, entry] of entries) visit(key, field ? entry[field] : entry, 1);
  return messages;
}

function catalogsIn(path: string, root: unknown, warn: Warn): Catalog[] {
  const catalog = (language: unknown, messages: object) =>
    toCatalog(path, messagesIn(path, messages), warn, typeof language === "string" ? language : null);
  if (root === null) return [catalog(null, {})];
  if (!isObject(root)) throw badInput(path, "expected messages under their keys.");
  // Angular's layout.
  if (typeof root.locale === "string" && isObject(root.translations)) return [catalog(root.locale, root.translations)];
  // Rails puts everything under the locale, and others put several locales side by side.
  const entries = Object.entries(root);
  const isLanguage = ([key, value]: [string, unknown]) => isLocale(key) && typeof value === "object";
  if (entries.every(isLanguage) && !textField(Object.values(root)))
    return entries.map(([language, messages]) => catalog(language, messages ?? {}));
  return [catalog(root["@@locale"], root)];
}

export const readJsonMessages: LocaleReader = async (path, warn) => ({
  catalogs: catalogsIn(path, await readJsonValue(path), warn),
});

export const readYamlMessages: LocaleReader = async (path, warn) => {
  const [{ parseDocument, visit }, text] = await Promise.all([import("yaml"), readText(path)]);
  let root: unknown;
  try {
    // Both the check for unique keys and the search for anchors take time with the square of their number.
    const document = parseDocument(text, { merge: true, uniqueKeys: false, logLevel: "error" });
    if (document.errors[0]) throw document.errors[0];
    let aliases = 0;
    visit(document, { Alias: () => void aliases++ });
    root = document.toJS({ maxAliasCount: aliases > LIMITS.aliases ? 1 : LIMITS.aliases });
  } catch (error) {
    const { message } = error as Error;
    if (/alias count/.test(message)) throw overLimit(path, "the use of aliases", LIMITS.aliases, "copies");
    if (/call stack/.test(message)) throw overLimit(path, "the nesting", LIMITS.nesting, "levels");
    throw badInput(path, `this is not valid YAML (${message.replace(/(; please use|:\n).*/s, "")}).`, error);
  }
  return { catalogs: catalogsIn(path, root, warn) };
};
