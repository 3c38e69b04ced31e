import { iso6393, type Language } from "iso-639-3/iso6393.js";
import { languageAlias } from "./cldr.js";

/** ISO 639-3 macrolanguages and those of their members that occur in multilingual test sets. */
const MEMBERS: Record<string, string> = {
  aka: "fat twi",
  ara: "acm acq aeb afb ajp apc apd arb arq ars ary arz ayl ayn ayp shu",
  aym: "ayc ayr",
  aze: "azb azj",
  bal: "bcc bgn bgp",
  chm: "mhr mrj",
  din: "dib dik dip diw dks",
  est: "ekk vro",
  fas: "pes prs",
  ful: "ffm fub fuc fue fuf fuh fui fuq fuv",
  grn: "gnw gug gui gun nhd",
  hbs: "bos cnr hrv srp",
  hmn: "hea hms hnj mww",
  iku: "ike ikt",
  kau: "kby knc krt",
  kok: "gom knn",
  kom: "koi kpv",
  kon: "kng kwy ldi",
  kur: "ckb kmr sdh",
  lav: "ltg lvs",
  mon: "khk mvf",
  // ISO counts Indonesian and its neighbours as Malay too, but no data set means them by "ms".
  msa: "zlm zsm",
  nep: "dty npi",
  nor: "nno nob",
  orm: "gax gaz hae orc",
  pus: "pbt pbu pst",
  que: "qug quh qul quy quz qva qvc qvh qvm qvn qwh qxn qxu",
  rom: "rmc rmf rml rmn rmo rmw rmy",
  sqi: "aae aat aln als",
  srd: "sdc sdn src sro",
  swa: "swc swh",
  uzb: "uzn uzs",
  yid: "ydd yih",
  zho: "cdo cjy cmn cpx gan hak hsn lzh mnp nan wuu yue",
};

const MACROLANGUAGE = new Map(
  Object.entries(MEMBERS).flatMap(([macro, members]) => members.split(" ").map((member) => [member, macro] as const)),
);

/** Codes that data sets use for the same written language, beyond those that CLDR lists. */
const USUAL_CODE = new Map(Object.entries({ nob: "nor", prs: "fas", fil: "tgl", zlm: "msa", pbt: "pus", twi: "aka" }));

let byCode: Map<string, Language> | undefined;

function isoEntry(code: string): Language | undefined {
  if (!byCode) {
    byCode = new Map();
    for (const entry of iso6393) {
      if (entry.scope === "special") continue;
      for (const key of [entry.iso6393, entry.iso6391, entry.iso6392B]) if (key) byCode.set(key, entry);
    }
  }
  return byCode.get(code);
}

/** The ISO 639-3 code for a two- or three-letter code in any case, retired ones such as `iw` included. */
export function isoCode(text: string): string | null {
  if (!/^[a-z]{2,3}$/i.test(text)) return null;
  const code = text.toLowerCase();
  return (isoEntry(code) ?? isoEntry(languageAlias(code)?._replacement ?? ""))?.iso6393 ?? null;
}

/** The two-letter code where there is one: `deu` gives `de`. */
export const shortCode = (code: string): string => isoEntry(code)?.iso6391 ?? code;

/** One code for a macrolanguage and the member that it usually stands for: `arb` and `ara` both give `ara`. */
export function usualCode(code: string): string {
  const alias = languageAlias(code);
  const macro = alias?._reason === "macrolanguage" ? isoCode(alias._replacement) : null;
  return USUAL_CODE.get(code) ?? macro ?? code;
}

export const macrolanguage = (code: string): string | null => MACROLANGUAGE.get(code) ?? null;

/** ISO's name, without notes such as "(macrolanguage)". */
export const isoName = (code: string): string => isoEntry(code)?.name.replace(/ \(.*\)$/, "") ?? code;

/** Every code, those with the most use first. */
export function allCodes(): { common: string[]; rare: string[] } {
  const entries = iso6393.filter((entry) => entry.scope !== "special");
  return {
    common: entries.filter((entry) => entry.iso6391 || entry.iso6392B).map((entry) => entry.iso6393),
    rare: entries.filter((entry) => !entry.iso6391 && !entry.iso6392B).map((entry) => entry.iso6393),
  };
}
