import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { groupBy } from "../../stats/descriptive.js";
import { literal } from "./pattern.js";
import { namesIn } from "./wmt-files.js";

/** The files of one pair of languages. */
export interface WmtPair {
  source: string;
  /** It need not exist. */
  documents: string;
  /** By name, the systems and the references. */
  outputs: Map<string, string>;
  /** The id of its first line, as the ratings that go with it count. */
  firstId: number;
}

/** Other sets in the same folders are test suites and special tasks. */
const SET = "((?:news|general|flores)test)";
const PAIR = "([a-z_]+-[a-z_]+)";
/** `newstest2020.en-de.OPPO.1535.txt`, and from 2021 `generaltest2022.en-de.hyp.Online-A.de`. */
const OUTPUT = new RegExp(`^${SET}(\\d{4})\\.${PAIR}\\.(?:hyp\\.)?(.+)\\.\\w+$`);

/** The pairs in a WMT `txt` folder of any year from 2020, or in mt-metrics-eval's, given its `system-outputs`. */
export async function findWmtPairs(folder: string): Promise<Map<string, WmtPair>> {
  const root = join(folder, "..");
  const references = await namesIn(join(root, "references"));
  /** The references whose file `pattern` fits, under the name that its group gives. */
  const referencesLike = (pattern: string, nameOf: (found: string) => string) =>
    references.flatMap((file) => {
      const found = new RegExp(`^${pattern}$`).exec(file)?.[1];
      return found === undefined ? [] : [[nameOf(found), join(root, "references", file)] as const];
    });

  const pairs = new Map<string, WmtPair>();
  const paths: string[] = [];
  for (const name of await namesIn(folder)) {
    const inner = (await namesIn(join(folder, name), ".txt")).map((file) => join(folder, name, file));
    paths.push(join(folder, name), ...inner);
    if (inner.length === 0 || inner.some((path) => OUTPUT.test(basename(path)))) continue;
    const systems = inner.map((path) => [basename(path, ".txt"), path] as const);
    pairs.set(name, {
      source: join(root, "sources", `${name}.txt`),
      documents: join(root, "documents", `${name}.docs`),
      outputs: new Map([...systems, ...referencesLike(`${literal(name)}\\.(.+)\\.txt`, String)]),
      firstId: 0,
    });
  }

  const named = paths.flatMap((path) => {
    const [, set, year, pair, system] = OUTPUT.exec(basename(path)) ?? [];
    return pair && system ? { path, set, year, pair, system } : [];
  });
  for (const [pair, files] of groupBy(named, (file) => file.pair)) {
    const { set, year } = files[0]!;
    const [from, joined, stem] = [pair.split("-")[0], pair.replace("-", ""), `${set}${year}.${pair}`];
    const older = join(root, "sources", `${set}${year}-${joined}-src.${from}.txt`);
    pairs.set(pair, {
      source: existsSync(older) ? older : join(root, "sources", `${stem}.src.${from}`),
      documents: join(root, "metainfo", `${stem}.meta.jsonl`),
      outputs: new Map([
        ...files.map(({ system, path }) => [system, path] as const),
        ...referencesLike(`${set}([A-Z]?)${year}-${joined}-ref\\.\\w+\\.txt`, (letter) => `ref${letter || "A"}`),
        ...referencesLike(`${stem}\\.ref\\.(?:ref)?(.+)\\.\\w+`, (own) =>
          own.length > 1 ? `ref.${own}` : `ref${own}`,
        ),
      ]),
      firstId: 1,
    });
  }
  return pairs;
}
