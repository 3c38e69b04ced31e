import { allCodes, isoName } from "./codes.js";

/** Where CLDR would give the name of a neighbour or of the whole macrolanguage. */
const OWN_NAMES = new Map(
  Object.entries({
    tgl: "Tagalog",
    twi: "Twi",
    fat: "Fanti",
    hbs: "Serbo-Croatian",
    kmr: "Northern Kurdish",
    fuc: "Pulaar",
    ben: "Bengali",
    mas: "Maasai",
  }),
);

const OTHER_NAMES = {
  farsi: "fas",
  mandarin: "cmn",
  cantonese: "yue",
  oriya: "ori",
  bangla: "ben",
  frisian: "fry",
  sorani: "ckb",
  kurmanji: "kmr",
  bokmal: "nob",
  nynorsk: "nno",
  slovene: "slv",
  sinhalese: "sin",
  myanmar: "mya",
  chichewa: "nya",
  sesotho: "sot",
  luganda: "lug",
};

const SUBTAG_WORDS = {
  simplified: "Hans",
  traditional: "Hant",
  latin: "Latn",
  cyrillic: "Cyrl",
  arabic: "Arab",
  brazilian: "BR",
  european: "PT",
  canadian: "CA",
  mexican: "MX",
  british: "GB",
  american: "US",
  latinamerican: "419",
  latinamerica: "419",
};

const displayNames = new Map<string, Intl.DisplayNames>();

function displayName(type: "language" | "script" | "region", code: string): string | undefined {
  if (!displayNames.has(type)) displayNames.set(type, new Intl.DisplayNames("en", { type, fallback: "none" }));
  return displayNames.get(type)!.of(code);
}

export const languageName = (code: string): string =>
  OWN_NAMES.get(code) ?? displayName("language", code) ?? isoName(code);

/** The English name of an ISO 15924 code, or undefined for four letters that are none. */
export const scriptName = (script: string): string | undefined => displayName("script", script);

export const regionName = (region: string): string | undefined => displayName("region", region);

const fold = (name: string) =>
  name
    .normalize("NFD")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

let codesByName: Map<string, string> | undefined;

/** The ISO 639-3 code of an English language name. */
export function codeOfName(name: string): string | null {
  if (!codesByName) {
    const { common, rare } = allCodes();
    // Later entries win, so that a name shared with a small language goes to the well-known one.
    codesByName = new Map([
      ...rare.map((code) => [fold(isoName(code)), code] as const),
      ...common.map((code) => [fold(languageName(code)), code] as const),
      ...common.map((code) => [fold(isoName(code)), code] as const),
      ...Object.entries(OTHER_NAMES),
    ]);
  }
  return codesByName.get(fold(name)) ?? null;
}

let subtagsByName: Map<string, string> | undefined;

/** The script or region code for words such as "Simplified", "Brazilian" or "Canada". */
export function subtagOfName(name: string): string | null {
  if (!subtagsByName) {
    const letters = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
    const regions = letters
      .flatMap((first) => letters.map((second) => first + second))
      .filter((region) => regionName(region) && new Intl.Locale("und", { region }).region === region);
    subtagsByName = new Map([
      ...regions.map((region) => [fold(regionName(region)!), region] as const),
      ...Object.entries(SUBTAG_WORDS),
    ]);
  }
  return subtagsByName.get(fold(name)) ?? null;
}
