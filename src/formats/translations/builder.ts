import { describeLanguage } from "../../catalog/describe.js";
import { findLanguages, selectLanguages } from "../../catalog/find.js";
import { listed } from "../../present/format.js";
import { groupBy } from "../../stats/descriptive.js";
import { badInput, LIMITS, overLimit, quoted, quotedList } from "../input.js";
import { detached, LanguageBuilder, type TranslationRow } from "./language-builder.js";
import { chooseMetrics, isJudge, type MetricSource, metricIds } from "./metric-names.js";
import type { LanguageTable, TranslationInputOptions, TranslationTable } from "./types.js";

/** Takes entries in any order, from any reader, and lays them out as one grid per language. */
export class TableBuilder {
  /** Grows as judges turn up. */
  readonly metrics: string[];
  private readonly languages = new Map<string, LanguageBuilder>();
  private readonly importedAs = new Map<string, Set<string>>();
  private readonly offered = new Set<string>();
  private readonly warnings = new Set<string>();
  private rows = 0;
  private cells = 0;
  /** Set by readers of grids, where a solution without any output just does not cover the language. */
  dropsEmptySolutions = false;

  constructor(
    readonly input: string,
    readonly options: TranslationInputOptions,
  ) {
    this.metrics = metricIds(options);
  }

  warn(message: string): void {
    this.warnings.add(message);
  }

  isMetric(name: string): boolean {
    return name !== "" && chooseMetrics(this.input, [name], this.metrics, this.options).length > 0;
  }

  /** Picks the metrics to import from those that one part of the input offers. `modelOf` may know a fuller name. */
  importMetrics(
    place: string,
    names: readonly string[],
    holdsNumbers = (_: string) => true,
    modelOf = (_id: string) => "",
  ): MetricSource[] {
    const choose = () => chooseMetrics(place, names, this.metrics, this.options);
    const taken = new Set(choose().map(({ name }) => name));
    for (const name of this.options.judges ? names : []) {
      if (isJudge(name) && !taken.has(name) && !this.metrics.includes(name) && holdsNumbers(name))
        this.metrics.push(name);
    }
    const sources = choose();
    for (const name of names) this.offered.add(name);
    for (const { metric, name } of sources) {
      const id = this.metrics[metric]!;
      this.importedAs.set(id, (this.importedAs.get(id) ?? new Set<string>()).add(modelOf(id) || name));
    }
    return sources;
  }

  add(language: string, entry: TranslationRow): void {
    let builder = this.languages.get(language);
    if (!builder) {
      builder = new LanguageBuilder(detached(language), this.metrics, this.options.passesOn);
      this.languages.set(builder.id, builder);
    }
    this.cells -= builder.cells;
    builder.add(entry, this.rows);
    this.rows += entry.reference ? 2 : 1;
    this.cells += builder.cells;
    if (this.cells > LIMITS.cells) throw overLimit(entry.place(), "segments times solutions", LIMITS.cells, "cells");
  }

  finish(): TranslationTable {
    if (this.rows === 0) throw badInput(this.input, "there are no translations or scores.");
    this.checkChosenMetrics();
    this.checkLabels();
    const languages: LanguageTable[] = [];
    for (const id of selectLanguages(this.options.languages, [...this.languages.keys()], this.input)) {
      const builder = this.languages.get(id)!;
      // Frees each language's columns as its grid is made.
      this.languages.delete(id);
      const empty = this.dropsEmptySolutions ? builder.dropEmptySolutions() : [];
      if (empty.length > 0) this.warn(`${id}: left out for having no output: ${empty.join(", ")}.`);
      if (builder.cells > 0) languages.push(builder.finish());
    }
    if (languages.length === 0) throw badInput(this.input, "every translation is empty.");
    for (const table of languages) {
      checkSpellings(this.input, table);
      checkSegmentIds(this.input, table);
    }
    const solutions = new Set(languages.flatMap((table) => table.solutions));
    for (const names of [...lookAlikes(languages.map(({ id }) => id)), ...lookAlikes([...solutions])]) {
      this.warn(`${quotedList(names)} are kept apart. If they are the same, spell them alike.`);
    }
    closeRowGaps(languages, this.rows);
    const scored = [...this.importedAs].filter(([id]) => languages.some(({ scores }) => scores.has(id)));
    const importedAs = new Map(scored.map(([id, names]) => [id, [...names].join(", ")]));
    return { languages, importedAs, warnings: [...this.warnings] };
  }

  /** One vendor's `de-DE` beside the others' `de` would be compared with nobody. */
  private checkLabels(): void {
    const sharesNone = (one: LanguageBuilder, other: LanguageBuilder) =>
      !one.solutions.some((name) => other.solutions.includes(name));
    const byCode = groupBy([...this.languages.values()], ({ id }) => describeLanguage(id).code ?? id);
    for (const alike of byCode.values()) {
      for (const [at, one] of alike.entries()) {
        const finds = (query: LanguageBuilder, { id }: LanguageBuilder) => findLanguages(query.id, [id]).length > 0;
        const other = alike
          .slice(at + 1)
          .find((next) => sharesNone(one, next) && (finds(one, next) || finds(next, one)));
        if (!other) continue;
        const [first, second] = [one, other].map(({ id, solutions }) => `${quoted(id)} (${listed(solutions, 5)})`);
        this.warn(
          `${first} and ${second} are kept apart, so their solutions are not compared. If they are one language, spell them alike.`,
        );
      }
    }
  }

  private checkChosenMetrics(): void {
    for (const [id, name] of Object.entries(this.options.columns ?? {})) {
      if (!this.metrics.includes(id) || this.importedAs.has(id)) continue;
      const others = this.offered.size > 0 ? ` There are ${quotedList([...this.offered])}.` : "";
      throw badInput(this.input, `there are no scores named ${quoted(name)} to use as ${id}.${others}`);
    }
  }
}

/** Numbers the rows that are left from 0 again, in their order. */
function closeRowGaps(languages: readonly LanguageTable[], count: number): void {
  const renumbered = new Int32Array(count);
  for (const { rows } of languages) for (const row of rows) if (row >= 0) renumbered[row] = 1;
  for (let row = 0, next = 0; row < count; row++) renumbered[row] = renumbered[row] ? next++ : -1;
  for (const { rows } of languages) {
    for (let cell = 0; cell < rows.length; cell++) rows[cell] = renumbered[rows[cell]!] ?? -1;
  }
}

/** Groups of names that differ only in case, character width or a closing full stop. */
function lookAlikes(names: readonly string[]): string[][] {
  const groups = groupBy(names, (name) => name.normalize("NFKC").toLowerCase().replace(/\.$/, ""));
  return [...groups.values()].filter((group) => group.length > 1);
}

/** Look-alike solutions that never share a segment are one solution, misspelled, and each would lose for its gaps. */
function checkSpellings(input: string, { id, segments, solutions, rows }: LanguageTable): void {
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

/** Fewer could be a recurring text, such as "OK", that two solutions lack in different places. */
const FEWEST_TWINS = 3;

/** A segment that one solution calls 1 and another 001 would count as two, each with gaps. */
function checkSegmentIds(input: string, { id, segments, solutions, rows, sources }: LanguageTable): void {
  const width = solutions.length;
  const rowsOf = (segment: number) => rows.subarray(segment * width, (segment + 1) * width);
  const partial = [...segments.keys()].filter((segment) => rowsOf(segment).includes(-1));
  const alike = groupBy(partial, (segment) => sources?.[segment] || segments[segment]!.replace(/\b0+\B|\.0+$/g, ""));
  const twins = [...alike.values()].flatMap(([first, ...others]) => {
    const twin = others.find((other) => rowsOf(other).every((row, place) => row < 0 || rowsOf(first!)[place]! < 0));
    return twin === undefined ? [] : [[first!, twin]];
  });
  if (twins.length < FEWEST_TWINS || twins.length * 2 <= alike.size) return;
  const [one, other] = twins[0]!.map(
    (segment) => `${quoted(segments[segment]!)} for ${solutions[rowsOf(segment).findIndex((row) => row >= 0)]}`,
  );
  throw badInput(
    input,
    `in ${id}, the solutions give the same segments different ids: ${one} is ${other}. ` +
      "Spell the ids and documents alike, or remove the ids so that the sources match the rows.",
  );
}
