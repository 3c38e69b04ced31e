import type { Program } from "../../engine/programs/program.js";
import { buildStages, tensorsNeeded } from "../../engine/runtime/stages.js";
import { type ErrorCode, LingrankError } from "../../errors.js";
import { openRepository, type Repository } from "../../hub/repository.js";
import type { Control, RunOptions } from "../../options.js";
import { formatBytes } from "../../present/format.js";
import type { Precision } from "../../record/engine.js";
import type { Metric, MetricScores, TextPair } from "../metric.js";
import { planOnEngine, scoreOnEngine } from "../on-engine.js";
import type { QualityFamily } from "./family.js";
import { type FamilyName, ORDER_LIMIT, QUALITY_FAMILIES, qualityHandler, tunedProgram } from "./handler.js";

/** An XL model spends about half a minute on such a unit of sentences on two cores, or a second on a GPU. */
const PAIRS_PER_UNIT = { cpu: 16, cuda: 512 };

/** The precisions that can cost agreement, each with the one that settles a narrow miss. */
const FINER: Partial<Record<Precision, Precision>> = { int8: "mixed", float16: "float32", bfloat16: "float32" };

/** COMET-Kiwi or MetricX, in any size, from the hub or a folder. */
export function qualityMetric(id: FamilyName, model: string): Metric {
  const family: QualityFamily = QUALITY_FAMILIES[id];
  return {
    id,
    model,
    higherIsBetter: family.higherIsBetter,
    plan: (pairs, options) =>
      namingOtherWays(family, async () => {
        const program = await announce(family, await openRepository(model, options), options);
        const bytes = distinct(pairs).items.reduce((sum, pair) => sum + bytesOf(pair), 0);
        return planOnEngine(program, bytes, options);
      }),
    score: (pairs, options) => namingOtherWays(family, () => qualityScores(id, model, pairs, options)),
  };
}

async function qualityScores(
  id: FamilyName,
  name: string,
  pairs: readonly TextPair[],
  options: RunOptions,
): Promise<MetricScores> {
  const family: QualityFamily = QUALITY_FAMILIES[id];
  const [lowest, highest] = family.range ?? [-Infinity, Infinity];
  const { items, places } = distinct(pairs);
  const scores = new Float64Array(items.length);

  async function openTask() {
    const repository = await openRepository(name, options);
    if (options.queue === undefined) await announce(family, repository, options);
    return { family: id, model: repository.source };
  }
  const { engine, account } = await scoreOnEngine(
    qualityHandler,
    openTask,
    {
      items,
      perUnit: PAIRS_PER_UNIT,
      bytes: bytesOf,
      values: (scored) => scored,
      onValue(score, index) {
        scores[index] = Math.min(Math.max(score, lowest), highest);
      },
    },
    options,
  );

  const precision = FINER[engine.precision];
  const finer = precision && {
    // Noise lowers a correlation by at most the share that it takes from the scores' own order.
    agreementLoss: ORDER_LIMIT,
    score: (again: readonly TextPair[]) =>
      qualityScores(id, name, again, { ...options, device: engine.device, precision }),
  };
  return { ...account, values: Float64Array.from(places, (place) => scores[place]!), finer };
}

const bytesOf = ({ source, translation }: TextPair) => Buffer.byteLength(source) + Buffer.byteLength(translation);

/** Each distinct pair, longest first for even batches, and the place among them of each pair given. */
function distinct(pairs: readonly TextPair[]): { items: TextPair[]; places: number[] } {
  const bySource = new Map<string, Map<string, TextPair>>();
  const copies = pairs.map(({ source, translation }) => {
    const known = bySource.get(source) ?? bySource.set(source, new Map()).get(source)!;
    return known.get(translation) ?? known.set(translation, { source, translation }).get(translation)!;
  });
  const length = ({ source, translation }: TextPair) => source.length + translation.length;
  const items = [...new Set(copies)].sort((a, b) => length(b) - length(a));
  const placeOf = new Map(items.map((item, place) => [item, place]));
  return { items, places: copies.map((copy) => placeOf.get(copy)!) };
}

/** States the size and the terms of a download before it starts, and returns the program that it is for. */
async function announce(family: QualityFamily, repository: Repository, control: Control): Promise<Program> {
  const program = tunedProgram(await (family.sketch ?? family.open)(repository, control));
  const stages = buildStages(program, { device: "cpu", precision: "float32" });
  const bytes = await program.model.checkpoint.missingBytes(tensorsNeeded(stages));
  const size = `${repository.source.name} is a download of ${formatBytes(bytes)}.`;
  const message = [size, family.licence, family.howToAccept].filter(Boolean).join(" ");
  if (bytes > 0) control.onProgress?.({ type: "notice", message });
  return program;
}

const UNOBTAINABLE: ErrorCode[] = ["gated", "not-found", "network", "disk-full"];

async function namingOtherWays<Result>(family: QualityFamily, attempt: () => Promise<Result>): Promise<Result> {
  try {
    return await attempt();
  } catch (cause) {
    if (!(cause instanceof LingrankError && UNOBTAINABLE.includes(cause.code))) throw cause;
    const advice = [
      cause.code === "gated" && family.licence,
      "Without these weights, import scores as comet-kiwi and metricx columns, or use --pairs open.",
      family.otherWay,
    ];
    throw new LingrankError(cause.code, [cause.message, ...advice].filter(Boolean).join("\n"), { cause });
  }
}
