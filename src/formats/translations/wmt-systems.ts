import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { selectLanguages } from "../../catalog/find.js";
import { isCanary } from "../corpus/gaps.js";
import { badInput, quoted } from "../input.js";
import { columnTexts, readTable, requireColumn } from "../table/read.js";
import { alignedLength, filledLength, readLines, readTextFile, type TextFile } from "../text/lines.js";
import type { TableBuilder } from "./builder.js";
import { withoutMarkup } from "./markup.js";
import { asksForReferenceScores } from "./metric-names.js";
import { namesIn, readScoreFile, wmtScore } from "./wmt-files.js";
import { findWmtPairs } from "./wmt-layouts.js";

const SEGMENT_SCORES = ".seg.score";

/** The organisers' scores and ratings are of the text as it is, so tags stay in it and are only counted. */
const asItIs = (text: string) => ({ text, codes: withoutMarkup(text).codes });

/** The layout of mt-metrics-eval and of WMT's `txt` folders, given its `system-outputs`. A segment's id is its line. */
export async function addWmtSystems(builder: TableBuilder, outputs: string): Promise<void> {
  const [root, pairs] = [join(outputs, ".."), await findWmtPairs(outputs)];
  builder.dropsEmptySolutions = true;
  for (const pair of selectLanguages(builder.options.languages, [...pairs.keys()], builder.input)) {
    const files = pairs.get(pair)!;
    const source = await readTextFile(files.source);
    const length = filledLength(source.lines);
    const sources = source.lines.map(asItIs);
    const documents = await readDocuments(files.documents, source);
    const metrics = await readMetrics(builder, join(root, "metric-scores", pair), length);
    for (const [solution, path] of files.outputs) {
      builder.options.signal?.throwIfAborted();
      // What a system wrote may look like any format.
      const output = { place: path, lines: await readLines(path) };
      const first = isCanary(source.lines[0]) ? 1 : 0;
      if (filledLength(output.lines) > first) alignedLength(source, output);
      for (let line = first; line < length; line++) {
        builder.add(pair, {
          segment: String(line + files.firstId),
          document: documents[line],
          solution,
          source: sources[line]!,
          translation: asItIs(output.lines[line] ?? ""),
          scores: metrics.map((systems) => systems?.get(solution)?.[line] ?? Number.NaN),
          place: () => `${path}, line ${line + 1}`,
        });
      }
    }
  }
}

/** Per line, its domain and the name of its document. */
async function readDocuments(path: string, source: TextFile): Promise<string[]> {
  if (!existsSync(path)) return [];
  const lines = path.endsWith(".jsonl") ? await readMetainfo(path) : await readLines(path);
  return lines.slice(0, alignedLength(source, { place: path, lines })).map((line) => line.trim().replace(/\s+/, "/"));
}

async function readMetainfo(path: string): Promise<string[]> {
  const table = await readTable(path);
  const [domains, names] = ["domain", "docid"].map((title) => columnTexts(table, requireColumn(table.sheet, [title])));
  return names!.map((name, row) => `${domains![row]} ${name}`);
}

/** Per metric of the builder, each system's scores. Metrics that saw a reference are used only when asked for. */
async function readMetrics(builder: TableBuilder, folder: string, length: number) {
  const asked = Object.values(builder.options.columns ?? {}).map((name) => name.replace(/^-/, ""));
  const files = new Map<string, string>();
  for (const file of await namesIn(folder, SEGMENT_SCORES)) {
    const name = basename(file, SEGMENT_SCORES);
    if (asked.includes(name)) files.set(name, file);
    else if (name.endsWith("-src")) files.set(name.slice(0, -"-src".length), file);
    else if (asksForReferenceScores(builder.options)) files.set(name, file);
  }
  const metrics: (Map<string, number[]> | undefined)[] = [];
  for (const { metric, name, negated } of builder.importMetrics(folder, [...files.keys()])) {
    const path = join(folder, files.get(name)!);
    const systems = await readScoreFile(path);
    for (const [system, scores] of systems) {
      if (scores.length !== length)
        throw badInput(path, `${quoted(system)} has ${scores.length} scores for ${length} segments.`);
      const oriented = scores.map((score) => wmtScore(builder.metrics[metric]!, negated, score));
      systems.set(system, oriented);
    }
    metrics[metric] = systems;
  }
  return metrics;
}
