import { badInput, quoted } from "../input.js";
import { LETTERS } from "./question.js";

/** A row's answer as it is written. */
interface Keyed {
  key: string;
  options: string[];
  place(): string;
}

/** The option's index, or a number that is none. */
type Reading = (row: Keyed) => number;

const byLetter: Reading = ({ key }) => LETTERS.indexOf(/^\(?([a-z])[.)]?$/i.exec(key)?.[1]?.toUpperCase() ?? "");
/** ARC's own files mix letters and numbers. */
const byNumber =
  (first: number): Reading =>
  (row) =>
    /^\d+([.,]0+)?$/.test(row.key) ? Number.parseInt(row.key, 10) - first : byLetter(row);
const byText: Reading = ({ key, options }) =>
  options.indexOf(key) === options.lastIndexOf(key) ? options.indexOf(key) : -1;

const READINGS = new Map([
  ["numbers from 1", byNumber(1)],
  ["numbers from 0", byNumber(0)],
  ["the options' texts", byText],
]);

const fits = (reading: Reading, row: Keyed) => reading(row) >= 0 && reading(row) < row.options.length;

/** The index of each row's right option, under the one way of writing answers that fits all the rows. */
export function readAnswers(rows: readonly Keyed[], countsFromOne: boolean): number[] {
  const isLetters = rows.every((row) => fits(byLetter, row));
  const readings = [...READINGS].slice(0, isLetters || countsFromOne ? 1 : undefined);
  const misfits = readings.map(([, reading]) => rows.filter((row) => !fits(reading, row)));
  const [first, ...others] = readings.filter((_, index) => misfits[index]!.length === 0);
  if (!first) {
    const { key, options, place } = misfits.reduce((a, b) => (b.length < a.length ? b : a))[0]!;
    throw badInput(
      place(),
      `the answer ${quoted(key)} is none of the ${options.length} options. Give a letter from A to ${LETTERS[options.length - 1]}.`,
    );
  }
  for (const [name, reading] of others) {
    const row = rows.find((row) => reading(row) !== first[1](row));
    if (!row) continue;
    throw badInput(
      row.place(),
      `the answer ${quoted(row.key)} is ambiguous: the answers may be ${first[0]} or ${name}. Write them as letters.`,
    );
  }
  return rows.map(first[1]);
}
