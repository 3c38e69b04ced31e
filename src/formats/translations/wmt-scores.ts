import { basename, join } from "node:path";
import { badInput, quoted } from "../input.js";
import { streamJsonLines } from "../table/json.js";
import { isObject } from "../table/objects.js";
import type { TableBuilder } from "./builder.js";
import type { MetricSource } from "./metric-names.js";
import { namesIn, wmtScore } from "./wmt-files.js";

const isScoreList = (value: unknown): value is (number | null)[] =>
  Array.isArray(value) && value.every((score) => score === null || Number.isFinite(score));

const notScores = (place: string, field: string) =>
  badInput(place, `this is not a line of WMT25's scores: see ${field}.`);

/** A schema library would take as long over these 100,000 lines as parsing them does. */
function checkDocument(value: unknown, place: () => string) {
  const { language_pair: pair, domain, document_id: id, metric_scores: offered } = value as Record<string, unknown>;
  if (typeof pair !== "string" || pair === "") throw notScores(place(), "language_pair");
  if (typeof domain !== "string") throw notScores(place(), "domain");
  if (typeof id !== "string" && typeof id !== "number") throw notScores(place(), "document_id");
  if (!isObject(offered)) throw notScores(place(), "metric_scores");
  return { pair, domain, id, offered };
}

/** WMT25's `automatic_scores`: a file per system, a line per document, and per metric a score for each paragraph. */
export async function addWmtScores(builder: TableBuilder, folder: string): Promise<void> {
  let chosen: { names: string[]; sources: MetricSource[] } | undefined;
  /** The ids of each document's paragraphs. */
  const documents = new Map<string, string[]>();

  function addDocument(solution: string, value: unknown, place: () => string): void {
    const { pair, domain, id, offered } = checkDocument(value, place);
    const names = Object.keys(offered);
    if (names.length !== chosen?.names.length || names.some((name, index) => name !== chosen!.names[index])) {
      chosen = { names, sources: builder.importMetrics(place(), names) };
    }
    const { sources } = chosen;

    const document = `${domain}/${id}`;
    const key = `${pair}/${document}`;
    let segments = documents.get(key);
    const lists = sources.map(({ name }) => {
      const list = offered[name];
      if (!isScoreList(list)) throw notScores(place(), `metric_scores.${name}`);
      if (!segments) {
        segments = list.map((_, index) => `${document}/${index}`);
        documents.set(key, segments);
      }
      if (list.length === segments.length) return list;
      throw badInput(
        place(),
        `${name} has ${list.length} scores for ${quoted(id)}, which has ${segments.length} paragraphs elsewhere.`,
      );
    });

    const scores = builder.metrics.map(() => Number.NaN);
    for (let index = 0; index < (lists[0]?.length ?? 0); index++) {
      for (let source = 0; source < sources.length; source++) {
        const { metric, negated } = sources[source]!;
        scores[metric] = wmtScore(builder.metrics[metric]!, negated, lists[source]![index] ?? Number.NaN);
      }
      builder.add(pair, {
        segment: segments![index]!,
        document,
        solution,
        source: null,
        translation: null,
        scores,
        place,
      });
    }
  }

  for (const file of await namesIn(folder, ".jsonl")) {
    builder.options.signal?.throwIfAborted();
    const [path, solution] = [join(folder, file), basename(file, ".jsonl")];
    for await (const { values, lines } of streamJsonLines(path)) {
      for (const [index, value] of values.entries())
        addDocument(solution, value, () => `${path}, line ${lines[index]}`);
    }
  }
}
