import { parentGroup } from "./cldr.js";
import { macrolanguage, shortCode, usualCode } from "./codes.js";

/** ISO 639-5 groups at the level where people compare languages. The nearest listed ancestor names the family. */
const FAMILIES = new Map(
  Object.entries({
    roa: "Romance",
    gem: "Germanic",
    sla: "Slavic",
    bat: "Baltic",
    cel: "Celtic",
    inc: "Indo-Aryan",
    ira: "Iranian",
    ine: "Other Indo-European",
    bnt: "Bantu",
    nic: "Other Niger-Congo",
    sem: "Semitic",
    cus: "Cushitic",
    cdc: "Chadic",
    ber: "Berber",
    afa: "Other Afro-Asiatic",
    ssa: "Nilo-Saharan",
    trk: "Turkic",
    xgn: "Mongolic",
    tuw: "Tungusic",
    urj: "Uralic",
    dra: "Dravidian",
    zhx: "Sinitic",
    sit: "Tibeto-Burman",
    hmx: "Hmong-Mien",
    tai: "Tai",
    aav: "Austroasiatic",
    map: "Austronesian",
    jpx: "Japonic",
    ko: "Koreanic",
    ccs: "Kartvelian",
    cau: "North Caucasian",
    euq: "Basque",
    esx: "Eskaleut",
    alg: "Algonquian",
    ath: "Athabaskan",
    iro: "Iroquoian",
    azc: "Uto-Aztecan",
    omq: "Oto-Manguean",
    myn: "Mayan",
    qwe: "Quechuan",
    ay: "Aymaran",
    tup: "Tupian",
    awd: "Arawakan",
    cpe: "Creole",
    cpf: "Creole",
    cpp: "Creole",
    art: "Constructed",
  }),
);

export function familyOf(code: string): string | null {
  for (const start of [code, usualCode(code), macrolanguage(code) ?? code]) {
    for (let group: string | undefined = shortCode(start); group; group = parentGroup(group)) {
      const family = FAMILIES.get(group);
      if (family) return family;
    }
  }
  return null;
}
