import { findLanguages } from "../../catalog/find.js";
import { groupBy } from "../../stats/descriptive.js";
import { placeOf, type TranslationUnit, type Variant } from "../bilingual/unit.js";
import { badInput, quotedList } from "../input.js";
import type { Catalog } from "../locale/catalog.js";
import { localeInPath } from "../locale/paths.js";
import { type LocalisedFile, readLocalised } from "../locale/read.js";
import { asOriginal, needsOriginal, noOriginal, pairedUnits } from "../locale/units.js";
import type { TableBuilder } from "./builder.js";
import { inDocument, sourceAsId } from "./language-builder.js";
import { withoutMarkup } from "./markup.js";
import { noLanguage, solutionOf, sourceFor } from "./matches.js";
import type { PathMatch } from "./pattern.js";

/** What `adoptIds` needs of a segment. */
interface Named extends Pick<TranslationUnit, "id" | "document"> {
  source: string;
}

/** Android's and Apple's folder for the app's own language, where a pattern takes it for a language. */
const isBase = (language: string | undefined) => language === "values" || language === "Base";

/** Adds the XLIFF, TMX and locale files of one input. */
export class LocalisedFiles {
  private readonly originals = new Map<string, Catalog>();
  /** Per language and document, the segments of the first file. */
  private readonly first = new Map<string, Named[]>();

  constructor(
    private readonly builder: TableBuilder,
    private readonly matches: readonly PathMatch[],
    private readonly sources: readonly PathMatch[],
  ) {}

  private readonly warn = (message: string) => this.builder.warn(message);

  /** False for a file of another kind. */
  async add(match: PathMatch): Promise<boolean> {
    const { builder, warn } = this;
    const file = await readLocalised(match.path, warn);
    if (!file) return false;
    // A * takes in Android's colors.xml too.
    if (match.document && file.units.length === 0 && file.catalogs.every(({ messages }) => messages.size === 0))
      return true;
    const solution = solutionOf(match, builder.input);
    const original = needsOriginal(file) ? await this.originalFor(match, file) : undefined;
    const stated = file.catalogs[0]?.language ?? file.units[0]?.targets[0]?.language;
    const own = stated === original?.language ? null : stated;
    const fallback = builder.options.language ?? localeInPath(match.path).language ?? undefined;
    const language = match.language ?? own ?? fallback;
    const units = pairedUnits(file, { original, language, warn });
    if (units.length === 0) throw badInput(match.path, "there is no translatable segment.");
    // A pattern takes in the project's own source file too.
    const isSource = original && (language === original.language || isBase(language));
    if (isSource && units.every(({ source, targets }) => source.text === targets[0]!.text)) return true;
    if (file.units.length > 0 && !original) this.adoptIds(`${language}\n${match.document}`, units);
    this.addUnits(match, solution, units, fallback);
    return true;
  }

  private addUnits(match: PathMatch, solution: string, units: readonly TranslationUnit[], fallback?: string): void {
    const { path, document } = match;
    const wanted = targetFilter(units, match);
    for (const unit of units) {
      const source = withoutMarkup(unit.source.text);
      for (const target of unit.targets.filter(wanted)) {
        const language = match.language ?? target.language ?? fallback;
        if (language === undefined) throw noLanguage(path);
        this.builder.add(language, {
          segment: unit.id && inDocument(document, unit.id),
          document: unit.document ? inDocument(document, unit.document) : document,
          sourceLanguage: unit.source.language,
          solution,
          source,
          translation: withoutMarkup(target.text),
          scores: [],
          passedOn: unit.source.language ? { "source language": unit.source.language } : undefined,
          place: () => placeOf(path, unit),
        });
      }
    }
  }

  /** The file that `--source` names, else the English or base one that the pattern found beside this. */
  private async originalFor(match: PathMatch, file: LocalisedFile): Promise<Catalog> {
    const siblings = this.matches.filter(({ solution }) => solution === match.solution);
    const [english] = findLanguages("en", [...new Set(siblings.flatMap(({ language }) => language ?? []))]);
    const named = english ?? siblings.find(({ language }) => isBase(language))?.language;
    const own = siblings.flatMap((other) =>
      named && other.language === named ? { ...other, language: undefined } : [],
    );
    const source = sourceFor(match, this.sources.length > 0 ? this.sources : own);
    if (!source) throw noOriginal(file, "Give the source language's file, or a pattern, with --source.");
    if (!this.originals.has(source.path)) {
      const found = await readLocalised(source.path, this.warn);
      if (!found) throw badInput(source.path, `this is no locale file, so it cannot be the source of ${match.path}.`);
      this.originals.set(source.path, asOriginal(found));
    }
    return this.originals.get(source.path)!;
  }

  /** Trados and Phrase make up new ids for each job. Such a file's segments take the ids of the first file's. */
  private adoptIds(group: string, units: TranslationUnit[]): void {
    const own = units.map(({ id, document, source }) => ({
      id,
      document,
      source: sourceAsId(withoutMarkup(source.text)),
    }));
    const first = this.first.get(group) ?? own;
    this.first.set(group, first);
    if (first === own) return;
    const sources = new Map(first.map(({ id, source }) => [id, source]));
    const bySource = groupBy(first.toReversed(), ({ source }) => source);
    const shared = own.filter(({ source }) => bySource.has(source));
    const moved = shared.filter(({ id, source }) => id !== null && sources.get(id) !== source);
    const isShifted = moved.some(({ id }) => sources.has(id));
    if (!isShifted && moved.length * 2 <= shared.length) return;
    for (const [index, { source }] of own.entries()) {
      const twin = bySource.get(source)?.pop();
      Object.assign(units[index]!, twin ? { id: twin.id, document: twin.document } : { id: null });
    }
  }
}

/** Of a file with several target languages, only the one in its path counts. */
function targetFilter(units: readonly TranslationUnit[], { language, path }: PathMatch): (target: Variant) => boolean {
  const languages = [...new Set(units.flatMap(({ targets }) => targets.map((target) => target.language ?? "")))];
  if (language === undefined || languages.length <= 1) return () => true;
  const found = findLanguages(language, languages);
  if (found.length === 1) return (target) => target.language === found[0];
  throw badInput(
    path,
    `its path says ${language}, which is not exactly one of its languages: ${quotedList(languages)}.`,
  );
}
