import { basename, extname, posix } from "node:path";
import { selectLanguages } from "../../catalog/find.js";
import { listed } from "../../present/format.js";
import { BILINGUAL_FILE } from "../bilingual/read.js";
import { badInput, inspect } from "../input.js";
import { readLines, readTextFile, type TextFile } from "../text/lines.js";
import { alignedCorpus } from "./aligned.js";
import { bilingualCorpus } from "./bilingual.js";
import type { Corpus, CorpusOptions, PlainTexts } from "./corpus.js";
import { floresArchiveFiles, floresPlusFiles } from "./flores.js";
import { labelFiles } from "./line-files.js";
import { findBitexts } from "./pair-folders.js";
import { pairedCorpus } from "./paired.js";
import { tableCorpus } from "./tables.js";
import { builtInTree, byFolder, folderTree, type Tree } from "./tree.js";

const HUB_CORPORA = new Map([
  ["opus100", "Helsinki-NLP/opus-100"],
  ["flores", "openlanguagedata/flores_plus"],
]);

/** `udhr`, `opus100` and `flores` are always the built-in corpora; `./flores` is a folder of that name. */
export async function openCorpus(nameOrPath: string, options: CorpusOptions = {}): Promise<Corpus> {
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

/** Text that need not be parallel: a folder of `<language>.txt` files, or one such file. Blank lines are left out. */
export async function openTexts(path: string, options: Pick<CorpusOptions, "languages"> = {}): Promise<PlainTexts[]> {
  const files = (await inspect(path)).isDirectory()
    ? lineFiles(await folderTree(path), 1)
    : new Map([[basename(path, extname(path)), async () => ({ lines: await readLines(path) })]]);
  if (files.size === 0) throw badInput(path, "there are no text files such as de.txt here.");
  return selectLanguages(options.languages, [...files.keys()], path).map((id) => ({
    id,
    texts: async () => (await files.get(id)!()).lines.filter((line) => line.trim()),
  }));
}
