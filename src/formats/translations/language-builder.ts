import type { MarkedText } from "../bilingual/unit.js";
import { badInput, quoted } from "../input.js";
import { countLost } from "./markup.js";
import type { LanguageTable } from "./types.js";

/** One solution's translation of one segment. */
export interface TranslationRow {
  /** Null where the source text identifies the segment. */
  segment: string | null;
  solution: string;
  source: MarkedText | null;
  translation: MarkedText | null;
  /** In the order of the table's metrics. NaN where there is none. */
  scores: readonly number[];
  /** Where it stands in the input, for messages. */
  place(): string;
}

/** A solution's cells by segment. */
interface Column {
  /** Per segment, the row and then each score. A typed array keeps millions of cells out of the collector's way. */
  numbers: Float64Array;
  translations: string[];
  lost: number[];
}

const REFERENCE = /^(ref[a-z\d]?|ref[-_]\w|reference([-_ ]?\w|[-_ ]translation)?|synthetic_ref)$/i;

/** V8 keeps a whole piece of the file alive for as long as any slice of it is. */
export const detached = (text: string): string => structuredClone(text);

const comparable = (text: string) => text.normalize("NFC").replace(/\s+/g, " ").trim();

export const sourceAsId = ({ text, codes }: MarkedText): string => comparable(text) || codes.join("");

export class LanguageBuilder {
  private readonly segments = new Map<string, number>();
  private readonly sources: (MarkedText | undefined)[] = [];
  private readonly columns = new Map<string, Column>();
  /** Per solution and source text, how often that text has come again. */
  private readonly repeats = new Map<string, number>();
  private hasTranslations = false;
  private readonly stride: number;

  constructor(
    readonly id: string,
    private readonly metrics: readonly string[],
  ) {
    this.stride = metrics.length + 1;
  }

  get cells(): number {
    return this.segments.size * this.columns.size;
  }

  add(entry: TranslationRow, row: number): void {
    const { solution, source, translation, scores } = entry;
    let column = this.columns.get(solution);
    if (!column) {
      column = { numbers: new Float64Array(0), translations: [], lost: [] };
      this.columns.set(detached(solution), column);
    }
    const segment = this.segmentOf(entry, column);
    if (this.has(column, segment)) {
      throw badInput(
        entry.place(),
        `${quoted(solution)} already has a row for segment ${quoted(entry.segment!)} in ${this.id}.`,
      );
    }
    const start = segment * this.stride;
    if (start >= column.numbers.length)
      column.numbers = grown(column.numbers, Math.ceil((segment + 8) * 1.3) * this.stride);
    column.numbers[start] = row;
    for (let metric = 0; metric < scores.length; metric++) column.numbers[start + 1 + metric] = scores[metric]!;

    if (source?.text.trim()) this.setSource(segment, source, entry);
    if (!translation) return;
    this.hasTranslations = true;
    column.translations[segment] = translation.text;
    const codes = source?.text.trim() ? source.codes : this.sources[segment]?.codes;
    if (codes?.length) column.lost[segment] = Math.min(255, countLost(codes, translation.codes));
  }

  private has(column: Column, segment: number): boolean {
    return (column.numbers[segment * this.stride] ?? -1) >= 0;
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
  private segmentOf({ segment, solution, source, place }: TranslationRow, column: Column): number {
    if (segment !== null) return this.indexOf(segment);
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
    const hasScore = ({ numbers }: Column) =>
      numbers.some((value, index) => index % this.stride > 0 && !Number.isNaN(value));
    const empty = [...this.columns].filter(
      ([, column]) => !column.translations.some((text) => text.trim()) && !hasScore(column),
    );
    for (const [name] of empty) this.columns.delete(name);
    return empty.map(([name]) => name);
  }

  finish(): LanguageTable {
    const segments = [...this.segments.keys()];
    const solutions = [...this.columns.keys()].sort();
    const width = solutions.length;
    const rows = new Int32Array(this.cells).fill(-1);
    const translations = this.hasTranslations ? new Array<string>(this.cells).fill("") : null;
    const lostPlaceholders = this.hasTranslations ? new Uint8Array(this.cells) : null;
    const scores: (Float64Array | undefined)[] = [];
    for (const [place, solution] of solutions.entries()) {
      const column = this.columns.get(solution)!;
      for (let segment = 0, cell = place; segment < segments.length; segment++, cell += width) {
        if (!this.has(column, segment)) continue;
        rows[cell] = column.numbers[segment * this.stride]!;
        if (translations) translations[cell] = column.translations[segment] ?? "";
        if (lostPlaceholders) lostPlaceholders[cell] = column.lost[segment] ?? 0;
        for (let metric = 0; metric < this.metrics.length; metric++) {
          const score = column.numbers[segment * this.stride + 1 + metric]!;
          if (Number.isNaN(score)) continue;
          scores[metric] ??= new Float64Array(rows.length).fill(Number.NaN);
          scores[metric]![cell] = score;
        }
      }
    }
    return {
      id: this.id,
      segments,
      solutions,
      references: solutions.filter((name) => REFERENCE.test(name)),
      rows,
      sources: this.sources.length > 0 ? segments.map((_, segment) => this.sources[segment]?.text ?? "") : null,
      translations,
      lostPlaceholders,
      scores: new Map(this.metrics.flatMap((id, metric) => (scores[metric] ? [[id, scores[metric]]] : []))),
    };
  }
}

function grown(numbers: Float64Array, length: number): Float64Array {
  const larger = new Float64Array(length).fill(Number.NaN, numbers.length);
  larger.set(numbers);
  return larger;
}
