import { extname } from "node:path";
import { findLanguages } from "../../catalog/find.js";
import { readTmx } from "../bilingual/tmx.js";
import type { TranslationUnit } from "../bilingual/unit.js";
import { readXliff } from "../bilingual/xliff.js";
import { inspect, LIMITS, requireFile } from "../input.js";
import { isJsonTable } from "../table/json.js";
import { readStart } from "../text/decode.js";
import { xmlRoot } from "../text/xml.js";
import { readAndroidStrings } from "./android.js";
import { readAppleStrings } from "./apple-strings.js";
import type { Catalog, LocaleReader, Warn } from "./catalog.js";
import { readGettext } from "./gettext.js";
import { readJsonMessages, readYamlMessages } from "./nested.js";
import { localeInPath } from "./paths.js";
import { readJavaProperties } from "./properties.js";
import { readStringCatalog } from "./string-catalog.js";

/** An XLIFF, TMX or locale file. It has units or catalogs, not both. */
export interface LocalisedFile {
  path: string;
  units: TranslationUnit[];
  catalogs: Catalog[];
}

const xliff: LocaleReader = async (path) => ({ units: await readXliff(path) });
const tmx: LocaleReader = async (path) => ({ units: await readTmx(path) });

/** By extension. */
const READERS = new Map<string, LocaleReader>([
  ...["xlf", "xliff", "sdlxliff", "mqxliff", "mxliff", "txlf"].map((extension) => [extension, xliff] as const),
  ["tmx", tmx],
  ["po", readGettext],
  ["pot", readGettext],
  ["json", readJsonMessages],
  ["arb", readJsonMessages],
  ["yml", readYamlMessages],
  ["yaml", readYamlMessages],
  ["strings", readAppleStrings],
  ["xcstrings", readStringCatalog],
  ["properties", readJavaProperties],
]);

const BY_ROOT = new Map([
  ["resources", readAndroidStrings],
  ["xliff", xliff],
  ["tmx", tmx],
]);

async function readerOf(path: string): Promise<LocaleReader | undefined> {
  const extension = extname(path).slice(1).toLowerCase();
  if (extension === "xml") return BY_ROOT.get(xmlRoot(await readStart(path)) ?? "");
  // "arb" is Standard Arabic too, as in test.arb.
  if (extension === "arb" && !/^\s*\{/.test(await readStart(path))) return undefined;
  if (extension === "json" && ((await inspect(path)).size > LIMITS.localeBytes || (await isJsonTable(path))))
    return undefined;
  return READERS.get(extension);
}

export const isLocalised = async (path: string): Promise<boolean> => (await readerOf(path)) !== undefined;

/** Null for a file of another kind, such as a table or plain text. */
export async function readLocalised(path: string, warn: Warn): Promise<LocalisedFile | null> {
  const reader = await readerOf(path);
  if (!reader) return null;
  await requireFile(path, reader === xliff || reader === tmx ? Infinity : LIMITS.localeBytes);
  const file: LocalisedFile = { path, units: [], catalogs: [], ...(await reader(path, warn)) };
  correctLanguage(file);
  return file;
}

/** An engine that is given a whole file leaves the source's locale in it, so then the path knows better. */
function correctLanguage({ path, units, catalogs }: LocalisedFile): void {
  const named = localeInPath(path).language;
  const own = catalogs.length === 1 && !catalogs[0]!.isOriginal ? catalogs : units.flatMap(({ targets }) => targets);
  const source = units[0]?.source.language ?? "en";
  const isSource = (label: string | null) => findLanguages(source, [label ?? ""]).length > 0;
  if (!named || isSource(named) || !own.every(({ language }) => isSource(language))) return;
  for (const text of own) text.language = named;
}

/** Whether a file's name says that it may be one. */
export const mayBeLocalised = (path: string): boolean =>
  /\.xml$/i.test(path) || READERS.has(extname(path).slice(1).toLowerCase());
