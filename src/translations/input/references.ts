import { LingrankError } from "../../errors.js";
import type { LanguageTable } from "../../formats/translations/types.js";
import { counted, joined } from "../../present/format.js";
import type { TranslationInput } from "./read.js";

export interface Reference {
  /** The solutions that it is taken from. */
  names: string[];
  /** By segment id. A segment without one is absent. */
  texts: Map<string, string>;
}

/** Each segment's reference: the first by name that has it. One that is `ranked` cannot serve. */
export function referenceOf(
  table: LanguageTable,
  ranked: readonly string[],
  excluded: readonly string[] = [],
): Reference {
  const { references, solutions, segments, translations } = table;
  const reference: Reference = { names: [], texts: new Map() };
  for (const name of references.filter((one) => !ranked.includes(one) && !excluded.includes(one))) {
    const [column, before] = [solutions.indexOf(name), reference.texts.size];
    segments.forEach((segment, row) => {
      const text = translations?.[row * solutions.length + column];
      if (text?.trim() && !reference.texts.has(segment)) reference.texts.set(segment, text);
    });
    if (reference.texts.size > before) reference.names.push(name);
  }
  return reference;
}

/** Warns where the reference is one of several, or has gaps. */
export function aboutReference(grid: LanguageTable, whole: LanguageTable, { names, texts }: Reference): string[] {
  const gaps = grid.segments.filter((segment) => !texts.has(segment)).length;
  return [
    gaps > 0
      ? `${grid.id} has no reference for ${counted(gaps, "segment")}, which the metrics that need one leave out.`
      : [],
    names.length > 0 && whole.references.length > 1
      ? `The reference of ${grid.id} is ${joined(names)}; --exclude ${names[0]} takes another.`
      : [],
  ].flat();
}

export function noReferences(metric: string, { name, grids }: TranslationInput): LingrankError {
  const advice = grids.some(({ references }) => references.length > 0)
    ? "Its references are ranked as solutions here; leave one out of --solutions, or drop --references."
    : 'Add a column, solution or file called "reference".';
  return new LingrankError("bad-input", `${metric} needs reference translations, and ${name} gives it none. ${advice}`);
}
