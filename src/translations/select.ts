import { LingrankError } from "../errors.js";
import type { LanguageTable } from "../formats/translations/table.js";
import { shuffled } from "../stats/random.js";

export const SAMPLE_SEED = 1;

export interface Selection {
  /** Use only these solutions. Default: all but the human references that the input marks as such. */
  solutions?: readonly string[];
  /** Leave these solutions out. */
  exclude?: readonly string[];
  /** Treat the input's human references as solutions. */
  references?: boolean;
  /** Use only the segments that every solution has. */
  sharedSegments?: boolean;
  /** A random sample of this many segments in each language. A larger sample contains every smaller one. */
  limit?: number;
}

export function checkSolutionNames(tables: readonly LanguageTable[], names: readonly string[] = []): void {
  const known = new Set(tables.flatMap(({ solutions }) => solutions));
  const unknown = names.find((name) => !known.has(name));
  if (unknown === undefined) return;
  throw new LingrankError("bad-option", `There is no solution "${unknown}" among ${[...known].sort().join(", ")}.`);
}

export function selectSolutions(table: LanguageTable, { solutions, exclude, references }: Selection): LanguageTable {
  const isWanted = (name: string) =>
    !exclude?.includes(name) && (solutions ? solutions.includes(name) : references || !table.references.includes(name));
  const kept = indices(table.solutions).filter((solution) => isWanted(table.solutions[solution]!));
  const isAnswered = (segment: number) => kept.some((solution) => isPresent(table, segment, solution));
  return subtable(table, indices(table.segments).filter(isAnswered), kept);
}

export function selectSegments(table: LanguageTable, { sharedSegments, limit }: Selection): LanguageTable {
  const solutions = indices(table.solutions);
  let segments = indices(table.segments);
  if (sharedSegments) segments = segments.filter((segment) => solutions.every((s) => isPresent(table, segment, s)));
  if (limit !== undefined)
    segments = shuffled(segments, SAMPLE_SEED)
      .slice(0, limit)
      .sort((a, b) => a - b);
  return subtable(table, segments, solutions);
}

const indices = (items: readonly unknown[]): number[] => items.map((_, index) => index);

const isPresent = (table: LanguageTable, segment: number, solution: number): boolean =>
  table.rows[segment * table.solutions.length + solution]! >= 0;

function subtable(table: LanguageTable, segments: readonly number[], solutions: readonly number[]): LanguageTable {
  if (segments.length === table.segments.length && solutions.length === table.solutions.length) return table;
  const cells = segments.flatMap((segment) => solutions.map((solution) => segment * table.solutions.length + solution));
  const take = <Item>(items: ArrayLike<Item>, places: readonly number[]) => places.map((place) => items[place]!);
  const names = take(table.solutions, solutions);
  return {
    ...table,
    segments: take(table.segments, segments),
    solutions: names,
    references: table.references.filter((name) => names.includes(name)),
    rows: new Int32Array(take(table.rows, cells)),
    sources: table.sources && take(table.sources, segments),
    translations: table.translations && take(table.translations, cells),
    lostPlaceholders: table.lostPlaceholders && new Uint8Array(take(table.lostPlaceholders, cells)),
    scores: new Map(Array.from(table.scores, ([id, scores]) => [id, new Float64Array(take(scores, cells))])),
  };
}
