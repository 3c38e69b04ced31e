import { readFileSync } from "node:fs";
import { fixture } from "./paths.js";

export const KINDS = ["languages", "accuracy", "compare", "translations", "score", "thresholds"];
export const MARKUP = "</script><img src=x onerror=alert(1)>";

export const storedPath = (kind) => fixture(`records/format-1/${kind}.json`);
export const stored = (kind) => JSON.parse(readFileSync(storedPath(kind), "utf8"));

const USERS_TEXT =
  /^(id|name|label|solution|source|translation|segment|input|model|family|script|signature|explanation|a|b|run|base)$/;

/** A stored record in which every text that a user can choose starts with `text`. */
export const storedWith = (kind, text) =>
  JSON.parse(readFileSync(storedPath(kind), "utf8"), (key, value) =>
    typeof value === "string" && USERS_TEXT.test(key) ? text + value : value,
  );

/** The stored languages run, grown to `count` languages of 100 points each. */
export function manyLanguages(count) {
  const record = stored("languages");
  const languages = Array.from({ length: count }, (_, index) => {
    const language = record.languages[index % record.languages.length];
    const points = Array.from({ length: 100 }, (_, point) => [Math.sin(point + index), Math.cos(point * index)]);
    return { ...language, id: `x${index}`, name: `Language ${index}`, geometry: { ...language.geometry, points } };
  });
  return { ...record, languages };
}

/** The stored translations run, grown to `count` languages with `width` solutions each. */
export function manySolutions(count, width) {
  const record = stored("translations");
  const ranking = Array.from({ length: width }, (_, index) => ({
    solution: `Engine ${index}`,
    rank: { best: Math.max(1, index - 2), worst: Math.min(width, index + 4) },
    score: { value: -index / width, low: -index / width - 0.05, high: -index / width + 0.05 },
  }));
  const solutions = ranking.map(({ solution }) => ({ ...record.languages[0].solutions[0], solution, empty: 1 }));
  const language = (_, index) => ({
    ...record.languages[0],
    id: `x${index}`,
    name: `Language ${index}`,
    ranking,
    solutions,
  });
  const overall = ranking.map(({ solution }) => ({ ...record.overall[0], solution }));
  return { ...record, languages: Array.from({ length: count }, language), overall };
}
