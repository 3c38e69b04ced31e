import { posix } from "node:path";
import { isoCode } from "../../catalog/codes.js";
import { splitPair } from "../../catalog/label.js";
import { groupBy } from "../../stats/descriptive.js";
import { badInput, quoted } from "../input.js";
import { headerlessRows } from "../table/delimited.js";
import { columnTexts, readTable, requireColumn, TABLE_FILE } from "../table/read.js";
import { alignedLength, readTextFile } from "../text/lines.js";
import { isReference } from "../translations/language-builder.js";
import { findWmtFolder } from "../translations/wmt-files.js";
import { findWmtPairs } from "../translations/wmt-layouts.js";
import { withGaps } from "./gaps.js";
import type { Bitext } from "./paired.js";
import { byFolder, type Tree, testsAmong } from "./tree.js";

type Sides = Bitext["sides"];

function sidesOf(pair: string): Sides | null {
  const [, a, b] = /^([a-z]{2,3}(?:_\w+)?)-([a-z]{2,3}(?:_\w+)?)$/.exec(pair) ?? [];
  return a && b && a !== b && [a, b].every((side) => isoCode(side.split("_")[0]!)) ? [a, b] : null;
}

/** Two line-aligned files, in the order of `sides`. */
interface FilePair {
  name: string;
  sides: Sides;
  paths(): Promise<string[]>;
}

/** One bitext of all the files in the same two languages. */
function joinFiles(all: readonly FilePair[]): Bitext[] {
  return Array.from(groupBy(all, ({ sides }) => sides.toSorted().join("-")).values(), (corpora) => {
    const { sides } = corpora[0]!;
    async function read(): ReturnType<Bitext["read"]> {
      const parts = [];
      for (const { name, sides: own, paths } of corpora) {
        const files = await paths();
        const [first, second] = await readTexts(files[own.indexOf(sides[0])]!, files[own.indexOf(sides[1])]!);
        parts.push({
          first,
          second,
          ids: first.map((_, row) => (corpora.length > 1 ? `${name}:${row + 1}` : row + 1)),
        });
      }
      return [
        parts.flatMap(({ first }) => first),
        parts.flatMap(({ second }) => second),
        parts.flatMap(({ ids }) => ids),
      ];
    }
    return { sides, read };
  });
}

/**
 * OPUS's downloads, `Books.de-en.de` beside `Books.de-en.en`, in any folders: the test sets, where there are any.
 * None for a lone download, which is line-aligned files.
 */
export function findDownloads(tree: Tree): Bitext[] {
  const paths = new Set(tree.paths);
  const downloads = tree.paths.flatMap((path): FilePair[] => {
    const [, stem, name = "", pair = "", suffix] = /^(.*\/([^/]+)\.([\w-]+)\.)(\w+)$/.exec(path) ?? [];
    const sides = sidesOf(pair);
    if (!sides || suffix !== sides[0] || !paths.has(stem + sides[1])) return [];
    return [{ name, sides, paths: () => Promise.all(sides.map((side) => tree.fetch(stem + side))) }];
  });
  const byPair = [...groupBy(downloads, ({ sides }) => sides.toSorted().join("-")).values()];
  return downloads.length < 2 ? [] : joinFiles(byPair.flatMap((own) => testsAmong(own, ({ name }) => name)));
}

/** A WMT folder's sources, each with its first reference. */
export async function findWmtBitexts(folder: string): Promise<Bitext[]> {
  const outputs = await findWmtFolder(folder, "system-outputs");
  return joinFiles(
    [...(outputs ? await findWmtPairs(outputs) : [])].flatMap(([name, { source, outputs: files }]) => {
      const [sides, reference] = [splitPair(name), [...files.keys()].sort().find(isReference)];
      return sides && reference ? { name, sides, paths: async () => [source, files.get(reference)!] } : [];
    }),
  );
}

/** The test sets in folders named `<a>-<b>`: OPUS-100 as Parquet or as its original text files, and Tatoeba. */
export function findBitexts(tree: Tree): Bitext[] {
  const bitexts = new Map<string, Bitext & { folder: string }>();
  for (const [folder, names] of byFolder(tree.paths)) {
    const pair = posix.basename(folder);
    const sides = sidesOf(pair);
    if (!sides) continue;
    const tests = names.filter((name) => /test/i.test(name));
    const bitext = bitextOf(tests, sides, (name) => tree.fetch(`${folder}/${name}`));
    if (!bitext) continue;
    const other = bitexts.get(pair)?.folder;
    if (other) throw badInput(tree.name, `${pair} is in both ${other} and ${folder}. Give the folder of one release.`);
    bitexts.set(pair, { ...bitext, folder });
  }
  return [...bitexts.values()];
}

function bitextOf(names: string[], sides: Sides, fetch: Tree["fetch"]): Bitext | null {
  const tables = names.filter((name) => TABLE_FILE.test(name));
  const [first, second] = sides.map((side) => names.find((name) => name.endsWith(`.${side}`)));
  // OPUS-100's few pairs without English are an extra, and no part of its 94 languages.
  if (first && second)
    return { sides, onRequest: true, read: async () => readTexts(await fetch(first), await fetch(second)) };
  if (tables.length > 0) return { sides, onRequest: true, read: () => readTables(tables, sides, fetch) };
  if (names.includes("test.txt")) return { sides, read: async () => readTatoeba(await fetch("test.txt"), sides) };
  return null;
}

async function readTexts(firstPath: string, secondPath: string): Promise<[string[], string[]]> {
  const [first, second] = [await readTextFile(firstPath), await readTextFile(secondPath)];
  const length = alignedLength(first, second);
  return [withGaps(first, true).lines.slice(0, length), withGaps(second, true).lines.slice(0, length)];
}

async function readTables(names: string[], sides: Sides, fetch: Tree["fetch"]): Promise<[string[], string[]]> {
  const shards: string[][][] = [];
  // A split's shards share a format. The same rows in a second format would count twice.
  for (const name of names.filter((other) => posix.extname(other) === posix.extname(names[0]!))) {
    const table = await readTable(await fetch(name), sides);
    shards.push(sides.map((side) => columnTexts(table, requireColumn(table.sheet, [side]))));
  }
  return [shards.flatMap((shard) => shard[0]!), shards.flatMap((shard) => shard[1]!)];
}

const LAYOUT = { cells: 4, name: "Tatoeba's test sets" };
/** A label may be finer than its folder's language: `cmn_Hans` in `fra-zho`. */
const LABEL = /^([a-z]{2,3})(_\w+)?$/i;

/** Two language labels and two sentences a line. Returns the sentences of each of the folder's `sides`. */
export async function readTatoeba(path: string, sides: readonly [string, string]): Promise<[string[], string[]]> {
  const texts: [string[], string[]] = [[], []];
  for await (const [cells, place] of headerlessRows(path, LAYOUT)) {
    const [first, second] = cells.slice(0, 2).map((cell) => {
      const code = LABEL.exec(cell.trim())?.[1];
      if (code) return code.toLowerCase();
      throw badInput(place, `${quoted(cell)} is no language code. Each line of ${LAYOUT.name} starts with two.`);
    });
    const turned = first === sides[1] || second === sides[0];
    texts[0].push(cells[turned ? 3 : 2]!);
    texts[1].push(cells[turned ? 2 : 3]!);
  }
  if (texts[0].length === 0) throw badInput(path, "there are no sentences.");
  return texts;
}
