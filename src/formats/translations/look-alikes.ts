import { groupBy } from "../../stats/descriptive.js";
import { badInput, quotedList } from "../input.js";
import type { LanguageTable } from "./table.js";

/** Groups of names that differ only in case, character width or a closing full stop. */
export function lookAlikes(names: readonly string[]): string[][] {
  const groups = groupBy(names, (name) => name.normalize("NFKC").toLowerCase().replace(/\.$/, ""));
  return [...groups.values()].filter((group) => group.length > 1);
}

/** Look-alike solutions that never share a segment are one solution, misspelled, and each would lose for its gaps. */
export function checkSpellings(input: string, { id, segments, solutions, rows }: LanguageTable): void {
  for (const names of lookAlikes(solutions)) {
    const places = names.map((name) => solutions.indexOf(name));
    const isShared = (segment: number) =>
      places.filter((place) => rows[segment * solutions.length + place]! >= 0).length > 1;
    if (segments.some((_, segment) => isShared(segment))) continue;
    throw badInput(
      input,
      `in ${id}, ${quotedList(names)} look like one solution. Spell them alike, or tell them clearly apart.`,
    );
  }
}
