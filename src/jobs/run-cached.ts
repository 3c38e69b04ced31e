import { setImmediate as nextTurn } from "node:timers/promises";
import { contentHash } from "../store/content-hash.js";
import { ScoreCache } from "../store/score-cache.js";
import type { Runner } from "./runner.js";
import { nextChunkBytes } from "./split.js";

/** Large values are computed a few at a time, so reading by units bounds the memory that a read takes. */
const UNITS_PER_READ = 8;

export interface CachedWork<Item, Work, Result, Value> {
  /** The name that the values are filed under, as `lingrank cache` shows it. */
  model: string;
  items: readonly Item[];
  /** Plain data that holds all that an item's value depends on, besides the runner's setup. */
  key(item: Item): unknown;
  /** Items per unit of work, taken in their order. Default 1. */
  batchSize?: number;
  /** The progress weights are bytes of text, and the last units are cut smaller by them. */
  tapers?: boolean;
  /** Called only for items that the cache lacks, and only when a worker is about to need them. */
  work(batch: Item[]): Work | Promise<Work>;
  /** One value per item of the batch. Each is stored by itself. */
  values(result: Result, batch: Item[]): ArrayLike<Value>;
  /** Gets every item's value once, in no fixed order. */
  onValue(value: Value, index: number, cached: boolean): void | Promise<void>;
  /** Without it no progress is reported. `weight` is an item's share of the work, by default 1. */
  progress?: { label: string; weight?(item: Item): number };
}

/**
 * Takes what it can from the score cache, and runs the rest, storing each unit as it finishes.
 * No worker starts if all is cached. Returns how long it waited for models to load.
 */
export async function runCached<Item, Work, Result, Value>(
  runner: Runner<Work, Result>,
  task: CachedWork<Item, Work, Result, Value>,
): Promise<{ loadSeconds: number }> {
  const { items, batchSize = 1, progress } = task;
  const { options } = runner;
  const keyAt = (index: number) => contentHash([runner.scope, task.key(items[index]!)]);
  const weigh = (indexes: number[]) => indexes.reduce((sum, i) => sum + (progress?.weight?.(items[i]!) ?? 1), 0);
  const cache = new ScoreCache(task.model, options);

  async function readCached(): Promise<number[]> {
    const missing: number[] = [];
    for (const indexes of chunks(items.keys(), UNITS_PER_READ * batchSize)) {
      // Reading never waits, so an abort needs this turn to arrive.
      await nextTurn();
      options.signal?.throwIfAborted();
      for (const [position, value] of (await cache.getMany<Value>(indexes.map(keyAt))).entries()) {
        if (value === undefined) missing.push(indexes[position]!);
        else await task.onValue(value, indexes[position]!, true);
      }
    }
    return missing;
  }

  async function compute(indexes: number[]): Promise<void> {
    const batch = indexes.map((index) => items[index]!);
    const values = task.values(await runner.run(await task.work(batch)), batch);
    if (values.length !== batch.length) throw new Error(`Got ${values.length} values for ${batch.length} items.`);
    await cache.putMany(indexes.map((index, position) => [keyAt(index), values[position]]));
    for (const [position, index] of indexes.entries()) await task.onValue(values[position]!, index, false);
  }

  function* taperedChunks(indexes: number[], bytesLeft: number, concurrency: number): Generator<number[]> {
    for (let next = 0; next < indexes.length; ) {
      const chunk: number[] = [];
      const floor = bytesLeft - nextChunkBytes(bytesLeft, concurrency);
      while (next < indexes.length && chunk.length < batchSize && bytesLeft > floor) {
        chunk.push(indexes[next]!);
        bytesLeft -= weigh([indexes[next++]!]);
      }
      yield chunk;
    }
  }

  try {
    const missing = await readCached();
    if (missing.length === 0) return { loadSeconds: 0 };
    const started = performance.now();
    await runner.ready(task.tapers ? missing.length : Math.ceil(missing.length / batchSize));
    const loadSeconds = (performance.now() - started) / 1000;

    const total = weigh(missing);
    const units = task.tapers ? taperedChunks(missing, total, await runner.concurrency()) : chunks(missing, batchSize);
    let done = 0;
    const report = () =>
      progress && options.onProgress?.({ type: "progress", phase: "score", label: progress.label, done, total });
    report();
    await runner.each(units, async (indexes) => {
      await compute(indexes);
      done += weigh(indexes);
      report();
    });
    return { loadSeconds };
  } finally {
    await cache.close();
  }
}

function* chunks<T>(values: Iterable<T>, size: number): Generator<T[]> {
  let chunk: T[] = [];
  for (const value of values) {
    if (chunk.push(value) < size) continue;
    yield chunk;
    chunk = [];
  }
  if (chunk.length > 0) yield chunk;
}
