import { planDownload } from "../../engine/device/estimate.js";
import { type ErrorCode, LingrankError } from "../../errors.js";
import { openPinned } from "../../hub/repository.js";
import { estimateCost, localModel } from "../../jobs/local-model.js";
import { eachInput, withModelRun } from "../../jobs/model-run.js";
import type { Usage } from "../../jobs/usage.js";
import type { RunOptions } from "../../options.js";
import { formatBytes } from "../../present/format.js";
import type { Precision } from "../../record/engine.js";
import type { Metric, MetricScores, TextPair } from "../metric.js";
import type { QualityFamily, QualityModel } from "./family.js";
import { type FamilyName, ORDER_LIMIT, QUALITY_FAMILIES, qualityHandler, smoothed } from "./handler.js";

/** An XL model spends about half a minute on such a unit of sentences on two cores, or a second on a GPU. */
const PAIRS_PER_UNIT = { cpu: 16, cuda: 512 };

/** The precisions that can cost agreement, each with the one that settles a narrow miss. */
const FINER: Partial<Record<Precision, Precision>> = { int8: "mixed", float16: "float32", bfloat16: "float32" };

/** COMET, COMET-Kiwi or MetricX, in any size, from the hub or a folder. */
export function qualityMetric(id: FamilyName, name: string): Metric {
  const family: QualityFamily = QUALITY_FAMILIES[id];
  return {
    plan: (pairs, options) =>
      namingOtherWays(
        id,
        async () =>
          (await estimateCost(await sketch(family, name, options), distinct(pairs, family).items, options)).step,
      ),
    score: (pairs, options, usage) => namingOtherWays(id, () => qualityScores(id, name, pairs, options, usage)),
  };
}

async function qualityScores(
  id: FamilyName,
  name: string,
  pairs: readonly TextPair[],
  options: RunOptions,
  usage: Usage,
): Promise<MetricScores> {
  const family: QualityFamily = QUALITY_FAMILIES[id];
  const [lowest, highest] = family.range ?? [-Infinity, Infinity];
  const { items, places } = distinct(pairs, family);
  const scores = new Float64Array(items.length);
  let truncated = 0;
  const opened = await usage.loading(() => sketch(family, name, options));
  const model = localModel(qualityHandler, { family: id, model: opened.program.model.source }, opened, options);
  const job = { usage, inputs: () => items };
  const { engine, signature } = await withModelRun(model, job, options, async (run) => {
    await run.cached({
      ...eachInput(run, items),
      unitSize: PAIRS_PER_UNIT[run.model.engine!.device],
      onValue({ score, cut }, index) {
        scores[index] = Math.min(Math.max(score, lowest), highest);
        truncated += Number(cut);
      },
    });
    return run.model;
  });
  const precision = FINER[engine!.precision];
  const finer = precision && {
    // Noise lowers a correlation by at most the share that it takes from the scores' own order.
    agreementLoss: ORDER_LIMIT,
    score: (again: readonly TextPair[]) =>
      qualityScores(id, name, again, { ...options, device: engine!.device, precision }, usage),
  };
  return { values: Float64Array.from(places, (place) => scores[place]!), signature, truncated, finer };
}

/** Each distinct pair, longest first for even batches, and the place among them of each pair given. */
function distinct(
  pairs: readonly TextPair[],
  { needsReference }: QualityFamily,
): { items: TextPair[]; places: number[] } {
  const known = new Map<string, TextPair>();
  const copies = pairs.map(({ source, translation, reference }) => {
    const item = { source, translation, ...(needsReference && { reference }) };
    const key = JSON.stringify(item);
    return known.get(key) ?? known.set(key, item).get(key)!;
  });
  // With a reference, a segment's translations stay together, so that what they share is read once.
  const length = ({ source, translation, reference = translation }: TextPair) => source.length + reference.length;
  const items = [...new Set(copies)].sort((a, b) => length(b) - length(a));
  const placeOf = new Map(items.map((item, place) => [item, place]));
  return { items, places: copies.map((copy) => placeOf.get(copy)!) };
}

/** Pins the model without downloading its weights, and states the size and the terms of that download. */
async function sketch(family: QualityFamily, name: string, options: RunOptions): Promise<QualityModel> {
  const opened = smoothed(await (family.sketch ?? family.open)(await openPinned(name, options), options));
  // A queue's workers do their own downloading.
  if (options.queue !== undefined) return opened;
  const bytes = await planDownload(opened.program, { device: "cpu", precision: "float32" });
  if (bytes === 0) return opened;
  const size = `${opened.program.model.source.name} is a download of ${formatBytes(bytes)}.`;
  options.onProgress?.({
    type: "notice",
    message: [size, family.licence, family.howToAccept].filter(Boolean).join(" "),
  });
  return opened;
}

const UNOBTAINABLE: ErrorCode[] = ["gated", "not-found", "network", "disk-full"];

async function namingOtherWays<Result>(id: FamilyName, attempt: () => Promise<Result>): Promise<Result> {
  const family: QualityFamily = QUALITY_FAMILIES[id];
  try {
    return await attempt();
  } catch (cause) {
    if (!(cause instanceof LingrankError && UNOBTAINABLE.includes(cause.code))) throw cause;
    const advice = [
      cause.code === "gated" && family.licence,
      `Without these weights, import its scores as a ${id} column.`,
      family.otherWay,
    ];
    throw new LingrankError(cause.code, [cause.message, ...advice].filter(Boolean).join("\n"), { cause });
  }
}
