import { basename, extname, posix } from "node:path";
import { selectLanguages } from "../../catalog/find.js";
import { listed } from "../../present/format.js";
import { badInput, IN_MEMORY, inspect } from "../input.js";
import { mayBeLocalised, readLocalised } from "../locale/read.js";
import { TABLE_FILE } from "../table/read.js";
import { readTextFile } from "../text/lines.js";
import { hasFormatExtension, refuseOtherFormat, startsAsTable } from "../text/other-formats.js";
import { alignedCorpus } from "./aligned.js";
import {
  type Corpus,
  type CorpusOptions,
  type CorpusText,
  type CorpusTexts,
  corpusName,
  noticeTo,
  type PlainTexts,
} from "./corpus.js";
import { floresArchiveFiles, floresPlusFiles } from "./flores.js";
import { withGaps } from "./gaps.js";
import { labelFiles, NOT_A_TEXT, namesLanguages } from "./line-files.js";
import { findLocalised, localisedCorpus, localisedTexts } from "./localised.js";
import { findBitexts, findDownloads, findWmtBitexts } from "./pair-folders.js";
import { pairedCorpus } from "./paired.js";
import { tableCorpus, tableTexts } from "./tables.js";
import { builtInTree, byFolder, folderTree, type Tree, testsAmong } from "./tree.js";

const HUB_CORPORA = new Map([
  ["opus100", "Helsinki-NLP/opus-100"],
  ["flores", "openlanguagedata/flores_plus"],
]);

/** `udhr`, `opus100` and `flores` are always the built-in corpora; `./flores` is a folder of that name. */
export async function openCorpus(nameOrPath: string | CorpusTexts, options: CorpusOptions = {}): Promise<Corpus> {
  if (typeof nameOrPath !== "string") return alignedCorpus(IN_MEMORY, inMemory(nameOrPath), options);
  if (nameOrPath === "udhr") return (await import("./udhr.js")).openUdhr(options);
  const tree = await builtInTree(
    nameOrPath,
    { kind: "corpus", names: "udhr, opus100, flores", datasets: HUB_CORPORA },
    options,
  );
  if (tree) return treeCorpus(tree, options);
  if ((await inspect(nameOrPath)).isDirectory()) {
    const wmt = await findWmtBitexts(nameOrPath);
    return wmt.length > 0 ? pairedCorpus(nameOrPath, wmt, options) : treeCorpus(await folderTree(nameOrPath), options);
  }
  const file = await readLocalised(nameOrPath, noticeTo(options));
  if (file) return localisedCorpus(nameOrPath, [file], options);
  if (/\.(tar\.gz|tgz)$/i.test(nameOrPath))
    return alignedCorpus(nameOrPath, await floresArchiveFiles(nameOrPath), options);
  return tableCorpus(nameOrPath, [nameOrPath], options);
}

async function treeCorpus(tree: Tree, options: CorpusOptions): Promise<Corpus> {
  const tests = findBitexts(tree);
  const bitexts = tests.length > 0 ? tests : findDownloads(tree);
  if (bitexts.length > 0) return pairedCorpus(tree.name, bitexts, options);
  const plus = floresPlusFiles(tree);
  const files = plus.size > 0 ? plus : lineFiles(tree, true, namesLanguages);
  if (files.size > 0) return alignedCorpus(tree.name, files, options);
  const localised = await findLocalised(tree, options);
  if (localised.length > 0) return localisedCorpus(tree.name, localised, options);
  const unknown = lineFiles(tree, true);
  if (unknown.size > 0) return alignedCorpus(tree.name, unknown, options);
  const tables = await tablesIn(tree);
  if (tables.length > 0) return tableCorpus(tree.name, tables, options);
  throw await noCorpus(
    tree,
    "there is no corpus here. Expected two or more line-aligned files such as en.txt and de.txt, folders of pairs such as de-en, locale files, tables, or TMX or XLIFF files.",
  );
}

const candidates = ({ paths }: Tree) => paths.filter((path) => !NOT_A_TEXT.test(posix.basename(path)));

function tablesIn(tree: Tree): Promise<string[]> {
  const tables = candidates(tree).filter((path) => TABLE_FILE.test(path));
  return Promise.all(testsAmong(tables, (path) => posix.basename(path)).map(tree.fetch));
}

/** A file in a format that is not read is the likelier cause. */
async function noCorpus(tree: Tree, problem: string) {
  const other = candidates(tree).find((path) => hasFormatExtension(path) && !mayBeLocalised(path));
  if (other) await refuseOtherFormat(await tree.fetch(other), "plain text");
  return badInput(tree.name, problem);
}

/** The text files in the tree's own folder or else in the one below it that has any, such as FLORES's `devtest`. */
function lineFiles(tree: Tree, isParallel: boolean, isWanted = (_names: string[]) => true): Readers {
  const folders = [...byFolder(tree.paths)].filter(([, names]) => isWanted(names));
  const labelled = (some: typeof folders) =>
    some
      .map(([folder, names]) => ({ folder, files: labelFiles(folder, names) }))
      .filter(({ files }) => files.size > Number(isParallel));
  let found = labelled(folders.filter(([folder]) => !folder.includes("/")));
  if (found.length === 0) found = labelled(folders.filter(([folder]) => posix.basename(folder) === "devtest"));
  if (found.length === 0) found = labelled(folders);
  if (found.length > 1) {
    const names = found.map(({ folder }) => folder);
    throw badInput(tree.name, `several folders hold a corpus (${listed(names, 5)}). Give one of them.`);
  }
  const { folder, files } = found[0] ?? { folder: "", files: new Map<string, string>() };
  const read = async (name: string) => withGaps(await readTextFile(await tree.fetch(`${folder}/${name}`)), isParallel);
  return new Map(Array.from(files, ([id, name]) => [id, () => read(name)]));
}

type Readers = Map<string, () => Promise<CorpusText>>;

const inMemory = (corpus: CorpusTexts): Readers =>
  new Map(
    Object.entries(corpus).map(([id, texts]) => [id, async () => ({ place: `the list for ${id}`, lines: [...texts] })]),
  );

/** Text that need not be parallel: a text file, locale file or table, or a folder of one of these kinds. */
export async function openTexts(corpus: string | CorpusTexts, options: CorpusOptions = {}): Promise<PlainTexts[]> {
  const files = typeof corpus === "string" ? await textReaders(corpus, options) : inMemory(corpus);
  if (files.size === 0) throw badInput(corpusName(corpus), "there are no texts here.");
  return selectLanguages(options.languages, [...files.keys()], corpusName(corpus)).map((id) => ({
    id,
    texts: files.get(id)!,
  }));
}

const ready = (texts: ReadonlyMap<string, CorpusText>): Readers =>
  new Map(Array.from(texts, ([id, text]) => [id, async () => text]));

async function textReaders(path: string, options: CorpusOptions): Promise<Readers> {
  if ((await inspect(path)).isDirectory()) return folderTexts(await folderTree(path), options);
  const file = await readLocalised(path, noticeTo(options));
  if (file) return ready(localisedTexts([file], options));
  if (TABLE_FILE.test(path) || (await startsAsTable(path))) return ready(await tableTexts([path], options));
  return new Map([[basename(path, extname(path)), async () => withGaps(await readTextFile(path), false)]]);
}

async function folderTexts(tree: Tree, options: CorpusOptions): Promise<Readers> {
  const files = lineFiles(tree, false, namesLanguages);
  if (files.size > 0) return files;
  const localised = await findLocalised(tree, options);
  if (localised.length > 0) return ready(localisedTexts(localised, options));
  const unknown = lineFiles(tree, false);
  if (unknown.size > 0) return unknown;
  const tables = await tablesIn(tree);
  if (tables.length > 0) return ready(await tableTexts(tables, options));
  throw await noCorpus(tree, "there are no text files such as de.txt here, nor locale files or tables.");
}
