import { readdir, stat } from "node:fs/promises";
import { join, parse, sep } from "node:path";
import { LingrankError } from "../../errors.js";
import { plainLocale } from "../locale/paths.js";

const FIELD = /\{(\w*)\}|\*/g;
const FIELDS = ["solution", "language", "document"];

export const isPattern = (input: string): boolean => /\{\w*\}|\*/.test(input);

/** What a file's path says of its rows. */
export interface Given {
  language?: string;
  solution?: string;
  /** Keeps apart the segments of several files. */
  document?: string;
}

export interface PathMatch extends Given {
  path: string;
}

/** The files that fit a pattern such as `out/{solution}/{language}.xlf`. A `*` is a `{document}` without a name. */
export async function expandPattern(pattern: string): Promise<PathMatch[]> {
  const unknown = Array.from(pattern.matchAll(FIELD), ([, field]) => field).find(
    (field) => field !== undefined && !FIELDS.includes(field),
  );
  if (unknown !== undefined) {
    throw new LingrankError(
      "bad-option",
      `A pattern can hold {solution}, {language}, {document} and *, but not {${unknown}}.`,
    );
  }
  const { root } = parse(pattern);
  let matches: PathMatch[] = [{ path: root }];
  for (const part of pattern.slice(root.length).replaceAll(sep, "/").split("/").filter(Boolean)) {
    matches = (await Promise.all(matches.map((match) => descend(match, part)))).flat();
  }
  const stats = await Promise.all(matches.map(({ path }) => stat(path).catch(() => null)));
  return matches
    .filter((_, index) => stats[index]?.isFile())
    .map((match) => (match.language ? { ...match, language: plainLocale(match.language) } : match));
}

/** `text` for use in a regular expression. */
export const literal = (text: string) => text.replace(/[.+?^$()[\]{}|\\*]/g, "\\$&");

async function descend(match: PathMatch, part: string): Promise<PathMatch[]> {
  if (!isPattern(part)) return [{ ...match, path: join(match.path, part) }];
  const fields: (keyof Given | "*")[] = [];
  const source = part.split(/(\{\w+\}|\*)/).map((piece, index) => {
    if (index % 2 === 0) return literal(piece);
    const field = piece.replace(/[{}]/g, "") as keyof Given | "*";
    const known = field === "*" || field === "document" ? undefined : match[field];
    if (known !== undefined) return literal(known);
    fields.push(field);
    // Solutions have dots and dashes in their names (GPT-4.1); languages have no dots.
    return field === "language" ? "([^.]+(?:\\.lproj)?)" : "(.+)";
  });
  const expression = new RegExp(`^${source.join("")}$`, "i");
  const names = await readdir(match.path || ".").catch(() => []);
  return names.sort().flatMap((name) => {
    const values = /^(\.|~\$|__MACOSX$)/.test(name) ? null : expression.exec(name);
    if (!values) return [];
    const found = { ...match, path: join(match.path, name) };
    for (const [index, field] of fields.entries()) {
      const value = values[index + 1]!;
      if (field === "solution" || field === "language") found[field] = value;
      else found.document = found.document ? `${found.document}/${value}` : value;
    }
    return [found];
  });
}
