import { findLanguages } from "../../catalog/find.js";
import type { TranslationUnit } from "../bilingual/unit.js";
import { badInput, quoted } from "../input.js";
import { type Catalog, someOf, type Warn } from "./catalog.js";
import { joinCatalogs } from "./join.js";
import { localeInPath } from "./paths.js";
import type { LocalisedFile } from "./read.js";

/** `cart.empty`, `CART_EMPTY`. */
const isKey = (text: string): boolean => /^[\w.-]*\w$/.test(text) && /[^._][._]\w/.test(text);

/** Symfony and others put a message's key where its source belongs. */
export const hasKeysAsSources = ({ units }: LocalisedFile): boolean =>
  units.filter(({ source, targets }) => isKey(source.text) && source.text !== targets[0]?.text).length * 2 >
  units.length;

/** The language that a file's own texts are in, by its contents or else its path. */
export const ownLanguage = ({ path, units, catalogs }: LocalisedFile): string | null =>
  (catalogs[0] ?? units[0]?.targets[0])?.language ?? localeInPath(path).language;

/** Of a file with several languages, the one that the others translate. */
const ownOriginal = (file: LocalisedFile): Catalog | undefined =>
  file.catalogs.find(({ isOriginal }) => isOriginal) ?? catalogOf(file, "en");

/** Of a file with several languages, the one that `query` names. */
export function catalogOf({ catalogs }: LocalisedFile, query: string): Catalog | undefined {
  const [label] = findLanguages(query, catalogs.length > 1 ? catalogs.map(({ language }) => language!) : []);
  return catalogs.find(({ language }) => language === label);
}

/** A file's texts as the sources of other files, by key. */
export function asOriginal(file: LocalisedFile): Catalog {
  const { units, catalogs } = file;
  const language = ownLanguage(file);
  if (catalogs.length > 0) return ownOriginal(file) ?? { ...catalogs[0]!, language };
  const sources = units.map(({ id, source }) => [id ?? source.text, source.text] as const);
  const texts = units.flatMap(({ source, targets }) =>
    targets[0]?.text ? [[source.text, targets[0].text] as const] : [],
  );
  return hasKeysAsSources(file) && texts.length > 0
    ? { language, messages: new Map(texts) }
    : { language: units[0]?.source.language ?? null, messages: new Map(sources) };
}

/** Whether a file's sources are in another file. */
export const needsOriginal = (file: LocalisedFile): boolean =>
  file.catalogs.length > 0 ? !ownOriginal(file) : hasKeysAsSources(file);

export interface Pairing {
  /** Required where the file needs one. */
  original?: Catalog;
  /** Of a file with one catalog. */
  language?: string;
  warn: Warn;
}

/** A file's segments, each with its source. */
export function pairedUnits(file: LocalisedFile, pairing: Pairing): TranslationUnit[] {
  const { path, units, catalogs } = file;
  const { original = ownOriginal(file), language, warn } = pairing;
  if (catalogs.length === 0) return withoutDrafts(path, original ? withSources(file, original, warn) : units, warn);
  if (catalogs.length === 1 && !catalogs[0]!.isOriginal)
    return joinCatalogs(path, original!, { ...catalogs[0]!, language: language ?? null }, warn);
  return catalogs
    .filter((catalog) => catalog.language !== original!.language)
    .flatMap((catalog) => joinCatalogs(path, original!, catalog, warn));
}

export const noOriginal = ({ path, units }: LocalisedFile, advice: string) =>
  badInput(
    path,
    units.length > 0
      ? `its sources are message keys, such as ${quoted(units.find(({ source }) => isKey(source.text))!.source.text)}. ${advice}`
      : `it holds one language's messages without their sources. ${advice}`,
  );

function withSources({ path, units }: LocalisedFile, { language, messages }: Catalog, warn: Warn): TranslationUnit[] {
  const strays = units.map(({ source }) => source.text).filter((key) => !messages.has(key));
  if (strays.length > 0) warn(`${path}: left out for having no source: ${someOf(strays, "key")}.`);
  return units.flatMap(({ source: { text: key }, targets, ...unit }) => {
    const text = messages.get(key);
    // Symfony fills an open message with its key.
    const own = targets.map((target) =>
      target.text.replace(/^__/, "") === key && text !== key ? { ...target, text: "" } : target,
    );
    return text?.trim()
      ? { ...unit, id: isKey(unit.id ?? "") ? unit.id : key, source: { text, language }, targets: own }
      : [];
  });
}

/** An app never shows a draft. But a file of nothing else is an engine's output, which tools mark like that. */
function withoutDrafts(path: string, units: TranslationUnit[], warn: Warn): TranslationUnit[] {
  const filled = units.filter(({ targets }) => targets[0]?.text);
  const drafts = filled.filter(({ targets }) => targets[0]!.isDraft).map(({ id, source }) => id ?? source.text);
  if (drafts.length === 0) return units;
  if (drafts.length === filled.length) {
    warn(`${path}: every translation is marked fuzzy or needs-translation, so the marks are ignored.`);
    return units;
  }
  warn(`${path}: marked fuzzy or needs-translation, and so no output: ${someOf(drafts, "segment")}.`);
  return units.map((unit) => ({
    ...unit,
    targets: unit.targets.map((target) => (target.isDraft ? { ...target, text: "" } : target)),
  }));
}
