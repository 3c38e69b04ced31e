import { badInput, quoted } from "../input.js";
import { TAGGED_NAMES } from "../table/column-names.js";
import { countAdded, countLost, type MarkedText } from "./markup.js";
import type { LanguageTable, PassedOn } from "./types.js";

/** One solution's translation of one segment. */
export interface TranslationRow {
  /** Null where the source text identifies the segment. */
  segment: string | null;
  document?: string;
  sourceLanguage?: string | null;
  solution: string;
  source: MarkedText | null;
  translation: MarkedText | null;
  /** Where the row gives its segment's human translation beside the solution's. */
  reference?: MarkedText | null;
  passedOn?: PassedOn;
  /** In the order of the table's metrics. NaN or absent where there is none. */
  scores: readonly (number | undefined)[];
  /** Where it stands in the input, for messages. */
  place(): string;
}

/** A solution's cells by segment. */
interface Column {
  /** Typed arrays keep millions of cells out of the collector's way. NaN marks a gap. */
  rows: Float64Array;
  scores: (Float64Array | undefined)[];
  translations: string[];
  lost: number[];
  added: number[];
  passedOn: PassedOn[];
}

const emptyColumn = (): Column => ({
  rows: new Float64Array(0),
  scores: [],
  translations: [],
  lost: [],
  added: [],
  passedOn: [],
});

/** WMT has `ref.stud`, and in 2020 `Human-A.0`. */
const REFERENCE =
  /^(ref[a-z\d]?|ref[-_]\w|ref\.\w+|human-[a-z]\.0|reference([-_ ]?\w|[-_ ]translation)?|synthetic_ref)$/i;

export const isReference = (solution: string): boolean => REFERENCE.test(solution);

/** V8 keeps a whole piece of the file alive for as long as any slice of it is. */
export const detached = (text: string): string => structuredClone(text);

const comparable = (text: string) => text.normalize("NFC").replace(/\s+/g, " ").trim();

export const sourceAsId = ({ text, codes }: MarkedText): string => comparable(text) || codes.join("");

export const inDocument = (document: string | undefined, segment: string): string =>
  document ? `${document}/${segment}` : segment;

export class LanguageBuilder {
  private readonly segments = new Map<string, number>();
  private readonly sources: (MarkedText | undefined)[] = [];
  private readonly documents: (string | undefined)[] = [];
  /** The segments whose id another document had taken. */
  private readonly renamed = new Set<number>();
  private sourceLanguage: string | null = null;
  private readonly columns = new Map<string, Column>();
  /** Per solution and source text, how often that text has come again. */
  private readonly repeats = new Map<string, number>();
  /** What the rows give beside their translations. It becomes the solution "reference". */
  private readonly reference = emptyColumn();
  private hasTranslations = false;

  constructor(
    readonly id: string,
    private readonly metrics: readonly string[],
    private readonly passesOn = false,
  ) {}

  get solutions(): string[] {
    return [...this.columns.keys()];
  }

  get cells(): number {
    return this.segments.size * this.columns.size;
  }

  /** `row + 1` is kept for its reference. */
  add(entry: TranslationRow, row: number): void {
    const { solution, source, translation, reference, scores } = entry;
    let column = this.columns.get(solution);
    if (!column) {
      column = emptyColumn();
      this.columns.set(detached(solution), column);
    }
    const segment = this.segmentOf(entry, column);
    if (this.has(column, segment)) {
      throw badInput(
        entry.place(),
        `${quoted(solution)} already has a row for segment ${quoted(entry.segment!)} in ${this.id}.`,
      );
    }
    column.rows = withValue(column.rows, segment, row);
    for (let metric = 0; metric < scores.length; metric++) {
      const score = scores[metric] ?? Number.NaN;
      if (!Number.isNaN(score)) column.scores[metric] = withValue(column.scores[metric], segment, score);
    }
    if (entry.document) this.documents[segment] ??= detached(entry.document);
    if (entry.sourceLanguage) this.sourceLanguage ??= detached(entry.sourceLanguage);

    if (source?.text.trim()) this.setSource(segment, source, entry);
    if (translation) this.setTranslation(column, segment, translation, entry);
    if (!reference?.text.trim() || this.has(this.reference, segment)) return;
    this.reference.rows = withValue(this.reference.rows, segment, row + 1);
    this.setTranslation(this.reference, segment, reference, entry);
  }

  private setTranslation(
    column: Column,
    segment: number,
    { text, codes, tagged }: MarkedText,
    entry: TranslationRow,
  ): void {
    this.hasTranslations = true;
    column.translations[segment] = text;
    const source = entry.source?.text.trim() ? entry.source : this.sources[segment];
    const [own, id] = [source?.codes ?? [], entry.segment ?? ""];
    if (own.length > 0) column.lost[segment] = Math.min(255, countLost(own, codes, id));
    if (codes.length > 0 && source) column.added[segment] = Math.min(255, countAdded(own, codes, id));
    if (!this.passesOn) return;
    column.passedOn[segment] = {
      ...entry.passedOn,
      ...(source?.tagged && { [TAGGED_NAMES.source]: source.tagged }),
      ...(tagged && { [TAGGED_NAMES.translation]: tagged }),
    };
  }

  private has(column: Column, segment: number): boolean {
    return (column.rows[segment] ?? -1) >= 0;
  }

  private indexOf(id: string): number {
    let index = this.segments.get(id);
    if (index === undefined) {
      index = this.segments.size;
      this.segments.set(detached(id), index);
    }
    return index;
  }

  /** Where sources stand in for ids, a text that comes again, as "OK" does in software, is a segment of its own. */
  private segmentOf({ segment, document, solution, source, place }: TranslationRow, column: Column): number {
    if (segment !== null) return this.namedSegment(segment, document);
    const text = sourceAsId(source!);
    if (!text) throw badInput(place(), "the source is empty, and there is no segment id to go by.");
    let index = this.indexOf(text);
    while (this.has(column, index)) {
      const key = `${solution}\n${text}`;
      this.repeats.set(key, (this.repeats.get(key) ?? 1) + 1);
      index = this.indexOf(`${text} #${this.repeats.get(key)}`);
    }
    return index;
  }

  /** Ids may start anew in each document. */
  private namedSegment(id: string, document: string | undefined): number {
    const index = this.indexOf(id);
    if (!document || (this.documents[index] ?? document) === document) return index;
    const own = this.indexOf(inDocument(document, id));
    this.renamed.add(own);
    return own;
  }

  private setSource(segment: number, source: MarkedText, entry: TranslationRow): void {
    const known = this.sources[segment];
    if (!known) this.sources[segment] = source;
    else if (known.text !== source.text && comparable(known.text) !== comparable(source.text)) {
      throw badInput(
        entry.place(),
        `segment ${quoted(entry.segment ?? "")} of ${this.id} has the source ${quoted(source.text)} here, but ${quoted(known.text)} earlier. An id must name one source text.`,
      );
    }
  }

  /** Takes out the solutions that have no text and no score in this language, and names them. */
  dropEmptySolutions(): string[] {
    const empty = [...this.columns].filter(
      ([, column]) => !column.translations.some((text) => text.trim()) && column.scores.length === 0,
    );
    for (const [name] of empty) this.columns.delete(name);
    return empty.map(([name]) => name);
  }

  finish(): LanguageTable {
    const segments = Array.from(this.segments.keys(), (id, segment) =>
      this.renamed.size === 0 || this.renamed.has(segment) ? id : inDocument(this.documents[segment], id),
    );
    if (this.reference.rows.length > 0 && !this.columns.has("reference")) this.columns.set("reference", this.reference);
    const solutions = [...this.columns.keys()].sort();
    const width = solutions.length;
    const rows = new Int32Array(this.cells).fill(-1);
    const translations = this.hasTranslations ? new Array<string>(this.cells).fill("") : null;
    const counts = () => (this.hasTranslations ? new Uint8Array(this.cells) : null);
    const [lostPlaceholders, addedPlaceholders] = [counts(), counts()];
    const passedOn = this.passesOn ? new Array<PassedOn | undefined>(this.cells) : null;
    const scores: (Float64Array | undefined)[] = [];
    for (const [place, solution] of solutions.entries()) {
      const column = this.columns.get(solution)!;
      for (let segment = 0, cell = place; segment < segments.length; segment++, cell += width) {
        if (!this.has(column, segment)) continue;
        rows[cell] = column.rows[segment]!;
        if (translations) translations[cell] = column.translations[segment] ?? "";
        if (lostPlaceholders) lostPlaceholders[cell] = column.lost[segment] ?? 0;
        if (addedPlaceholders) addedPlaceholders[cell] = column.added[segment] ?? 0;
        if (passedOn) passedOn[cell] = column.passedOn[segment];
        for (let metric = 0; metric < column.scores.length; metric++) {
          const score = column.scores[metric]?.[segment] ?? Number.NaN;
          if (Number.isNaN(score)) continue;
          scores[metric] ??= new Float64Array(rows.length).fill(Number.NaN);
          scores[metric]![cell] = score;
        }
      }
    }
    return {
      id: this.id,
      segments,
      documents: this.documents.length > 0 ? segments.map((_, segment) => this.documents[segment] ?? "") : null,
      sourceLanguage: this.sourceLanguage,
      solutions,
      references: solutions.filter(isReference),
      rows,
      sources: this.sources.length > 0 ? segments.map((_, segment) => this.sources[segment]?.text ?? "") : null,
      translations,
      lostPlaceholders,
      addedPlaceholders,
      brokenMessages: counts(),
      passedOn,
      scores: new Map(this.metrics.flatMap((id, metric) => (scores[metric] ? [[id, scores[metric]]] : []))),
    };
  }
}

/** `numbers`, or a longer copy where it has no room, with `value` put in. */
function withValue(numbers: Float64Array | undefined, index: number, value: number): Float64Array {
  let roomy = numbers;
  if (!roomy || index >= roomy.length) {
    roomy = new Float64Array(Math.ceil((index + 8) * 1.3)).fill(Number.NaN);
    if (numbers) roomy.set(numbers);
  }
  roomy[index] = value;
  return roomy;
}
