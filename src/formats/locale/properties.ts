import { isUtf8 } from "node:buffer";
import { readFile } from "node:fs/promises";
import { badInput, unreadable } from "../input.js";
import { readText } from "../text/decode.js";
import { type LocaleReader, type MessageEntry, toCatalog } from "./catalog.js";

/** In a text with arguments, Java's MessageFormat wants each apostrophe doubled. A single one would quote a brace. */
const asShown = (text: string): string => (/\{\d/.test(text) ? text.replace(/''(?!\{)/g, "'") : text);

export const readJavaProperties: LocaleReader = async (path, warn) => {
  const bytes = await readFile(path).catch((error) => Promise.reject(unreadable(path, error)));
  // The format's own rule, in PropertyResourceBundle.
  const text = await readText(path, isUtf8(bytes) ? "utf-8" : "latin1");
  const { Properties } = await import("properties-file/parser");
  let entries: MessageEntry[];
  try {
    entries = new Properties(text).getProperties().map(({ key, value }) => [key, asShown(value)]);
  } catch (error) {
    throw badInput(path, `this is not a valid properties file (${(error as Error).message}).`, error);
  }
  return { catalogs: [toCatalog(path, entries, warn)] };
};
