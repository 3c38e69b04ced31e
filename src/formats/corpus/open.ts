import { basename, extname, posix } from "node:path";
import { selectLanguages } from "../../catalog/find.js";
import { listed } from "../../present/format.js";
import { BILINGUAL_FILE } from "../bilingual/read.js";
import { badInput, IN_MEMORY, inspect } from "../input.js";
import { TABLE_FILE } from "../table/read.js";
import { readTextFile, type TextFile } from "../text/lines.js";
import { alignedCorpus } from "./aligned.js";
import { bilingualCorpus } from "./bilingual.js";
import {
  type Corpus,
  type CorpusOptions,
  type CorpusText,
  type CorpusTexts,
  corpusName,
  type PlainTexts,
} from "./corpus.js";
import { floresArchiveFiles, floresPlusFiles } from "./flores.js";
import { labelFiles } from "./line-files.js";
import { findBitexts } from "./pair-folders.js";
import { pairedCorpus } from "./paired.js";
import { tableCorpus, tableTexts } from "./tables.js";
import { builtInTree, byFolder, folderTree, type Tree } from "./tree.js";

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
  if ((await inspect(nameOrPath)).isDirectory()) return treeCorpus(await folderTree(nameOrPath), options);
  if (BILINGUAL_FILE.test(nameOrPath)) return bilingualCorpus(nameOrPath, [nameOrPath], options);
  if (/\.(tar\.gz|tgz)$/i.test(nameOrPath))
    return alignedCorpus(nameOrPath, await floresArchiveFiles(nameOrPath), options);
  return tableCorpus(nameOrPath, options);
}

async function treeCorpus(tree: Tree, options: CorpusOptions): Promise<Corpus> {
  const bitexts = findBitexts(tree);
  if (bitexts.length > 0) return pairedCorpus(tree.name, bitexts, options);
  const plus = floresPlusFiles(tree);
  const files = plus.size > 0 ? plus : lineFiles(tree, 2);
  if (files.size > 0) return alignedCorpus(tree.name, files, options);
  const bilingual = tree.paths.filter((path) => BILINGUAL_FILE.test(path));
  if (bilingual.length > 0) return bilingualCorpus(tree.name, await Promise.all(bilingual.map(tree.fetch)), options);
  throw badInput(
    tree.name,
    "there is no corpus here. Expected two or more line-aligned files such as en.txt and de.txt, folders of pairs such as de-en, or TMX or XLIFF files.",
  );
}

/** The text files in the tree's own folder or else in the one below it that has any, such as FLORES's `devtest`. */
function lineFiles(tree: Tree, least: number): Map<string, () => Promise<TextFile>> {
  const folders = [...byFolder(tree.paths)];
  const labelled = (some: typeof folders) =>
    some
      .map(([folder, names]) => ({ folder, files: labelFiles(folder, names) }))
      .filter(({ files }) => files.size >= least);
  let found = labelled(folders.filter(([folder]) => !folder.includes("/")));
  if (found.length === 0) found = labelled(folders.filter(([folder]) => posix.basename(folder) === "devtest"));
  if (found.length === 0) found = labelled(folders);
  if (found.length > 1) {
    const names = found.map(({ folder }) => folder);
    throw badInput(tree.name, `several folders hold a corpus (${listed(names, 5)}). Give one of them.`);
  }
  const { folder, files } = found[0] ?? { folder: "", files: new Map<string, string>() };
  return new Map(
    Array.from(files, ([id, name]) => [id, async () => readTextFile(await tree.fetch(`${folder}/${name}`))]),
  );
}

type Readers = Map<string, () => Promise<CorpusText>>;

const inMemory = (corpus: CorpusTexts): Readers =>
  new Map(
    Object.entries(corpus).map(([id, texts]) => [id, async () => ({ place: `the list for ${id}`, lines: [...texts] })]),
  );

/** Text that need not be parallel: a folder of `<language>.txt` files, one such file, or a table. */
export async function openTexts(corpus: string | CorpusTexts, options: CorpusOptions = {}): Promise<PlainTexts[]> {
  const files = typeof corpus === "string" ? await textReaders(corpus, options) : inMemory(corpus);
  if (files.size === 0) throw badInput(corpusName(corpus), "there are no text files such as de.txt here.");
  return selectLanguages(options.languages, [...files.keys()], corpusName(corpus)).map((id) => ({
    id,
    texts: files.get(id)!,
  }));
}

async function textReaders(path: string, options: CorpusOptions): Promise<Readers> {
  if ((await inspect(path)).isDirectory()) return lineFiles(await folderTree(path), 1);
  if (BILINGUAL_FILE.test(path)) throw badInput(path, "this file holds translations. Leave out --monolingual.");
  if (!TABLE_FILE.test(path)) return new Map([[basename(path, extname(path)), () => readTextFile(path)]]);
  return new Map(Array.from(await tableTexts(path, options), ([id, text]) => [id, async () => text]));
}
