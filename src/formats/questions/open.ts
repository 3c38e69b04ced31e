import { basename, dirname, resolve, sep } from "node:path";
import { selectLanguages } from "../../catalog/find.js";
import type { Control } from "../../options.js";
import { builtInTree, folderTree, type Tree } from "../corpus/tree.js";
import { badInput, inspect, quotedList } from "../input.js";
import { type TableSource, tablePlace } from "../table/read.js";
import { findQuestionFiles, labelFile } from "./files.js";
import type { LanguageQuestions } from "./question.js";
import { readQuestions } from "./table.js";

const HUB_TASKS = new Map([
  ["arc", "alexandrainst/m_arc"],
  ["mmlu", "alexandrainst/m_mmlu"],
  ["belebele", "facebook/belebele"],
]);
const OKAPI_FOLDERS = ["m_arc", "m_mmlu"];
/** The paper asks only the questions that have exactly this many. */
const PAPER_OPTIONS = 4;

interface TaskOptions extends Control {
  /** Codes or names. Default: all. Only their files are downloaded. */
  languages?: readonly string[];
}

/** `arc`, `mmlu` and `belebele` are always the built-in tasks; `./arc` is a folder of that name. */
export async function readTask(nameOrPath: TableSource, options: TaskOptions = {}): Promise<LanguageQuestions[]> {
  if (typeof nameOrPath !== "string") return readOne(nameOrPath, "questions", options);
  const tree = await builtInTree(
    nameOrPath,
    { kind: "task", names: "arc, mmlu, belebele", datasets: HUB_TASKS },
    options,
  );
  if (tree) {
    const paths = tree.paths.filter((path) => path.startsWith(`${tree.name}/data/`));
    return readTree({ ...tree, paths }, options, PAPER_OPTIONS);
  }
  const whole = resolve(nameOrPath);
  const optionCount = whole.split(sep).some((folder) => OKAPI_FOLDERS.includes(folder)) ? PAPER_OPTIONS : undefined;
  if ((await inspect(nameOrPath)).isDirectory()) return readTree(await folderTree(nameOrPath), options, optionCount);

  const { language } = labelFile(`${basename(dirname(whole))}/${basename(whole)}`);
  return readOne(nameOrPath, language, options, optionCount);
}

async function readOne(source: TableSource, label: string, options: TaskOptions, optionCount?: number) {
  const languages = await readQuestions([source], label, optionCount);
  const ids = languages.map(({ id }) => id);
  const wanted = new Set(selectLanguages(options.languages, ids, tablePlace(source)));
  return languages.filter(({ id }) => wanted.has(id));
}

async function readTree(tree: Tree, options: TaskOptions, optionCount?: number): Promise<LanguageQuestions[]> {
  const files = findQuestionFiles(tree.name, tree.paths);
  const languages: LanguageQuestions[] = [];
  for (const id of selectLanguages(options.languages, [...files.keys()], tree.name)) {
    options.signal?.throwIfAborted();
    const paths = await Promise.all(files.get(id)!.map(tree.fetch));
    const found = await readQuestions(paths, id, optionCount);
    if (found.length > 1) {
      const ids = quotedList(found.map((language) => language.id));
      throw badInput(paths[0]!, `this file holds several languages (${ids}). Give it as the task, not its folder.`);
    }
    languages.push({ ...found[0]!, id });
  }
  return languages;
}
