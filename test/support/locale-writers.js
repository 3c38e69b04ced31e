import { po } from "gettext-parser";
import { escapeKey, escapeValue } from "properties-file/escape";
import { stringify as toYaml } from "yaml";

const quotedC = (text) => JSON.stringify(text);
const inXml = (text) => text.replace(/[&<]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const byKey = (entries, write) => Object.fromEntries(entries.map(([key, text]) => [key, write(text, key)]));
/** By extension. Each writes German `[key, text]` entries. */
export const LOCALE_WRITERS = {
  json: (entries) => JSON.stringify(Object.fromEntries(entries)),
  arb: (entries) => JSON.stringify({ "@@locale": "de", ...Object.fromEntries(entries) }),
  yml: (entries) => toYaml({ de: Object.fromEntries(entries) }, { lineWidth: 20 }),
  properties: (entries) => entries.map(([key, text]) => `${escapeKey(key)} = ${escapeValue(text)}\n`).join(""),
  strings: (entries) => entries.map((entry) => `/* "c"; */ ${entry.map(quotedC).join("=")};`).join("\n"),
  xml: (entries) =>
    `<resources>${entries.map(([key, text]) => `<string name="${key}">${inXml(quotedC(text))}</string>`).join("")}</resources>`,
  xcstrings: (entries) =>
    JSON.stringify({
      sourceLanguage: "en",
      strings: byKey(entries, (value) => ({ localizations: { de: { stringUnit: { value } } } })),
    }),
  po: (entries) =>
    po.compile(
      { charset: "utf-8", translations: { "": byKey(entries, (text, msgid) => ({ msgid, msgstr: [text] })) } },
      { foldLength: 20 },
    ),
};
