import { childrenNamed, readXmlRecords, type XmlElement } from "../text/xml-tree.js";
import { type LocaleReader, type MessageEntry, toCatalog, unescaped } from "./catalog.js";

/** An `<xliff:g>` only tells translators what to leave alone. Other elements are styling, and stay as tags. */
function markup({ children }: XmlElement): string {
  const pieces = children.map((child) => {
    if (typeof child === "string") return child;
    if (child.name === "g" || child.name === "Data") return markup(child);
    const attributes = Object.entries(child.attributes).map(([name, value]) => ` ${name}=\\"${value}\\"`);
    const start = `<${child.name}${attributes.join("")}`;
    return child.children.length > 0 ? `${start}>${markup(child)}</${child.name}>` : `${start}/>`;
  });
  return pieces.join("");
}

/** As aapt reads it: quotes vanish and keep the spaces between them, and other runs of spaces become one. */
function stringValue(element: XmlElement): string {
  const text = markup(element).trim();
  // A reference to another resource.
  if (/^[@?][\w:.+*/-]+$/.test(text)) return "";
  let isQuoted = false;
  return text.replace(/\\(u[\da-fA-F]{4}|.)|"|[ \t\r\n]+/gs, (token, escaped?: string) => {
    if (escaped) return unescaped(escaped);
    if (token !== '"') return isQuoted ? token : " ";
    isQuoted = !isQuoted;
    return "";
  });
}

/** Strings, plurals (`name[one]`) and arrays (`name[0]`). What is not to be translated has no text. */
export const readAndroidStrings: LocaleReader = async (path, warn) => {
  const entries: MessageEntry[] = [];
  const records = ["string", "plurals", "string-array"];
  await readXmlRecords(path, { root: "resources", records }, (resource, [root]) => {
    const { name = "", product = "default", translatable = root!.attributes.translatable } = resource.attributes;
    const key = product === "default" ? name : `${name}@${product}`;
    const text = (element: XmlElement) => (translatable === "false" ? "" : stringValue(element));
    if (resource.name === "string") entries.push([key, text(resource)]);
    else
      for (const [index, item] of childrenNamed(resource, "item").entries())
        entries.push([`${key}[${item.attributes.quantity ?? index}]`, text(item)]);
  });
  return { catalogs: [toCatalog(path, entries, warn)] };
};
