import { planEngine } from "../engine/device/estimate.js";
import type { Program } from "../engine/programs/program.js";
import type { Handler } from "../jobs/handler.js";
import { prepareSetup } from "../jobs/prepare-setup.js";
import { type CachedWork, runCached } from "../jobs/run-cached.js";
import { openRunner } from "../jobs/runner.js";
import type { RunOptions } from "../options.js";
import type { EngineSetup, ModelSource } from "../record/engine.js";
import type { MetricPlan } from "./metric.js";

/** For estimates only: multilingual vocabularies come close to this in every script. */
const BYTES_PER_TOKEN = 4.5;

export async function planOnEngine(program: Program, textBytes: number, options: RunOptions): Promise<MetricPlan> {
  const { tokensPerSecond, ...plan } = await planEngine(program, options);
  return { ...plan, seconds: tokensPerSecond && textBytes / BYTES_PER_TOKEN / tokensPerSecond, apiTexts: null };
}

/** An item's result, its number of tokens, and whether its text was cut. */
export type Counted<Value> = readonly [Value, number, boolean];

/** Chooses the precision, runs what the cache lacks, frees the model, and accounts for it all. */
export async function scoreOnEngine<
  Setup extends { model: ModelSource; engine: EngineSetup },
  Item,
  Result,
  Value,
  Loaded,
>(
  handler: Handler<Setup, Item[], Result, Loaded>,
  openTask: () => Promise<Omit<Setup, "engine">>,
  job: Pick<CachedWork<Item, Item[], Result, Counted<Value>>, "items" | "values"> & {
    perUnit: Record<EngineSetup["device"], number>;
    bytes(item: Item): number;
    onValue(value: Value, index: number): void;
  },
  options: RunOptions,
) {
  const started = performance.now();
  const setup = await prepareSetup(handler, await openTask(), options);
  const { model, engine } = setup;
  const prepared = performance.now();
  let [tokens, truncated] = [0, 0];

  const runner = openRunner(handler, setup, options);
  try {
    const { loadSeconds } = await runCached(runner, {
      model: model.name,
      items: job.items,
      key: (item) => item,
      batchSize: job.perUnit[engine.device],
      tapers: engine.device === "cpu",
      work: (items) => items,
      values: job.values,
      onValue([value, count, cut], index) {
        job.onValue(value, index);
        tokens += count;
        truncated += Number(cut);
      },
      progress: { label: model.name, weight: job.bytes },
    });
    const scoreSeconds = (performance.now() - prepared) / 1000 - loadSeconds;
    // Freeing the model counts with loading it.
    await runner.close();
    const timing = { loadSeconds: (performance.now() - started) / 1000 - scoreSeconds, scoreSeconds, tokens };
    const signature = `${model.name}@${model.revision.replace(/(\w{12})\w+/g, "$1")},${engine.precision}`;
    return { engine, account: { signature, truncated, timing } };
  } finally {
    await runner.close();
  }
}
