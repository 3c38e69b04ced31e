import { posix } from "node:path";
import { parseLabel } from "../../catalog/label.js";
import { badInput, quotedList } from "../input.js";
import { TABLE_FILE } from "../table/read.js";

/** The preferred first. */
const SPLITS = ["test", "", "validation", "valid", "val", "dev", "train"];
const SPLIT = new RegExp(`(?:^|[-_. ])(${SPLITS.filter(Boolean).join("|")})(?=$|[-_. ])`, "i");
const SHARD = /-\d+-of-\d+/;
/** `arc` is also the code of Aramaic. */
const TASK_NAME = /^(m[-_]?)?(arc|mmlu|belebele)[-_. ]/i;
const NOT_QUESTIONS = /^(dataset_\w+|state|metadata|readme)\.|^~\$/i;

/** All of the label must fit, or `my_quiz_de` would be a form of Burmese. */
const isLanguage = (label: string) => parseLabel(label)?.target.variant === null;

interface Labelled {
  path: string;
  language: string;
  split: number;
  /** The folder that holds the whole task. */
  home: string;
}

/** `de_test.json`, `test.de.jsonl`, `quiz_de.csv`, `deu_Latn.jsonl`, `test/de.csv` and `de/test.jsonl` are German. */
export function labelFile(path: string): Labelled {
  const folders = posix.dirname(path).split("/");
  const stem = posix.basename(path, posix.extname(path)).replace(SHARD, "");
  const splitFolder = folders.length > 1 && SPLITS.includes(folders.at(-1)!) ? folders.pop() : undefined;
  const split = SPLITS.indexOf(SPLIT.exec(stem)?.[1]?.toLowerCase() ?? splitFolder ?? "");
  const name = stem
    .replace(SPLIT, "")
    .replace(TASK_NAME, "")
    .replace(/^[-_. ]+/, "");
  const endings = Array.from(name.matchAll(/^|[-_. ]/g), ({ index, 0: gap }) => name.slice(index + gap.length));
  const own = endings.find(isLanguage);
  const folder = folders.at(-1)!;
  // The top folder's name is the last resort, since it may be any word.
  const inFolder = !name || (folders.length > 1 && (own ? own === folder : isLanguage(folder)));
  if (inFolder) folders.pop();
  return { path, language: inFolder ? folder : (own ?? name), split, home: folders.join("/") };
}

/** Each language's file, or its shards, from the most test-like split that it has. */
export function findQuestionFiles(place: string, paths: readonly string[]): Map<string, string[]> {
  const tables = paths.filter((path) => TABLE_FILE.test(path) && !NOT_QUESTIONS.test(posix.basename(path)));
  const files = tables.toSorted().map(labelFile);
  if (files.length === 0)
    throw badInput(place, "there are no tables of questions here, such as de.csv or de_test.json.");
  const homes = [...new Set(files.map(({ home }) => home))];
  if (homes.length > 1)
    throw badInput(place, `several folders hold questions: ${quotedList(homes)}. Give one of them.`);

  return new Map(
    Array.from(new Set(files.map(({ language }) => language)), (language) => {
      const own = files.filter((file) => file.language === language);
      const best = Math.min(...own.map(({ split }) => split));
      const chosen = own.flatMap(({ path, split }) => (split === best ? path : []));
      if (new Set(chosen.map((path) => path.replace(SHARD, ""))).size > 1) {
        throw badInput(place, `${quotedList(chosen)} are all ${language}. Keep one task in each folder.`);
      }
      return [language, chosen];
    }),
  );
}
