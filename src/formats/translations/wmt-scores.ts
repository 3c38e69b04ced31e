import { basename, join } from "node:path";
import { z } from "zod";
import { badInput, quoted } from "../input.js";
import { streamJsonLines } from "../table/json.js";
import type { TableBuilder } from "./builder.js";
import type { MetricSource } from "./metric-names.js";
import { namesIn, wmtScore } from "./wmt-files.js";

const documentSchema = z.object({
  language_pair: z.string().min(1),
  domain: z.string(),
  document_id: z.union([z.string(), z.number()]),
  metric_scores: z.record(z.string(), z.array(z.number().nullable())),
});

/** WMT25's `automatic_scores`: a file per system, a line per document, and per metric a score for each paragraph. */
export async function addWmtScores(builder: TableBuilder, folder: string): Promise<void> {
  const choices = new Map<string, MetricSource[]>();
  const paragraphs = new Map<string, number>();

  function addDocument(solution: string, value: unknown, place: () => string): void {
    const parsed = documentSchema.safeParse(value);
    if (!parsed.success)
      throw badInput(
        place(),
        `this is not a line of WMT25's scores: see ${parsed.error.issues[0]!.path.join(".") || "its shape"}.`,
      );
    const { language_pair: pair, domain, document_id: id, metric_scores: offered } = parsed.data;
    const names = Object.keys(offered);
    const sources = choices.get(names.join()) ?? builder.importMetrics(place(), names);
    choices.set(names.join(), sources);

    const key = `${pair}/${domain}/${id}`;
    for (const { name } of sources) {
      const count = offered[name]!.length;
      if (count !== (paragraphs.get(key) ?? count)) {
        throw badInput(
          place(),
          `${name} has ${count} scores for ${quoted(id)}, which has ${paragraphs.get(key)} paragraphs elsewhere.`,
        );
      }
      paragraphs.set(key, count);
    }
    const scores = builder.metrics.map(() => Number.NaN);
    for (let index = 0; index < (sources.length > 0 ? paragraphs.get(key)! : 0); index++) {
      for (const { metric, name, negated } of sources) {
        scores[metric] = wmtScore(builder.metrics[metric]!, negated, offered[name]![index] ?? Number.NaN);
      }
      builder.add(pair, {
        segment: `${domain}/${id}/${index}`,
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
    const path = join(folder, file);
    for await (const { values, lines } of streamJsonLines(path)) {
      for (const [index, value] of values.entries())
        addDocument(basename(file, ".jsonl"), value, () => `${path}, line ${lines[index]}`);
    }
  }
}
