// The scoring pipeline. Every command that runs a model, here or behind a service, goes through `withModelRun`.

import { setImmediate as nextTurn } from "node:timers/promises";
import { LONG_SECONDS } from "../engine/device/estimate.js";
import type { RunOptions } from "../options.js";
import { counted, formatBytes, formatDuration } from "../present/format.js";
import type { SignatureParts } from "../record/common.js";
import type { EngineSetup } from "../record/engine.js";
import type { PlanStep } from "../record/plan.js";
import { sum } from "../stats/descriptive.js";
import { ScoreCache } from "../store/score-cache.js";
import type { Backend, UnitResult } from "./handler.js";
import { cutUnits, inputBytes } from "./split.js";
import type { Usage } from "./usage.js";

const ITEMS_PER_READ = 512;
/** One running and one at hand, so that no worker waits for the next. */
const UNITS_PER_WORKER = 2;
/** Workers may join a queue while no unit finishes. */
const RECOUNT_MS = 500;
/** A staged model reads all its weights for each unit. This much text repays that, and its states fit in memory. */
const STAGED_UNIT_BYTES = 2 ** 16;

/** A model as the pipeline sees it. `Input` is what it reads: a text, or a pair of texts. */
export interface ScoringModel<Input, Work, Result extends UnitResult> {
  /** Its results are filed under this name, as `lingrank cache` shows it. */
  name: string;
  needsDownload(): Promise<boolean>;
  /** Whether the user should hear beforehand what `inputs` cost. Quicker than `estimate`. */
  isCostly(inputs: readonly Input[]): Promise<boolean>;
  estimate(inputs: readonly Input[]): Promise<PlanStep>;
  /** Settles all that results depend on. It may download and check the model, but leaves nothing loaded. */
  prepare(): Promise<PreparedModel<Work, Result>>;
}

interface PreparedModel<Work, Result> {
  /** Null for a service. */
  engine: EngineSetup | null;
  signature: SignatureParts;
  /** The cache key of a result, given all else that it depends on. */
  key(content: unknown): string;
  open(): Promise<Backend<Work, Result>>;
}

interface ModelJob<Input> {
  usage: Usage;
  /** All that the model would read if nothing were cached. */
  inputs(): readonly Input[];
  /** How to shorten a long run, if not in the usual way. */
  advice?: string;
}

export interface CachedWork<Input, Item, Value> {
  items: readonly Item[];
  /** Plain data that holds all that an item's value depends on, besides the model. */
  key(item: Item): unknown;
  /** What the model reads for these items. */
  inputs(items: Item[]): readonly Input[];
  /** An item's share of the work. */
  bytes(item: NoInfer<Item>): number;
  /** Names the progress bar. Default: the model. */
  label?: string;
  phase?: "translate" | undefined;
  /** The most items in a unit of work. Without it, each item is a unit. */
  unitSize?: number;
  /** The most `bytes` in a unit of several items. */
  unitBytes?: number;
  /** How many workers one item can keep busy. Default 1. */
  workersPerItem?: number;
  /** Picks and orders what is to be computed, if not all that the cache lacks. */
  order?(missing: Item[]): Item[];
  /** Runs while the model loads. */
  warmUp?(): Promise<unknown>;
  /** For work that may end early. The items of one sequence run in turn, and only while they are needed. */
  earlyStop?: { sequenceOf(item: Item): unknown; isNeeded(item: Item): boolean; isLikely(item: Item): boolean };
  /** One value per item. `beside` is stored with them, for `read`. */
  compute(unit: Item[]): Promise<{ values: ArrayLike<Value>; beside?: [content: unknown, value: unknown][] }>;
  /** Whether a computed value goes into the cache. Default: all do. */
  isKept?(value: Value): boolean;
  /** Gets each value once, from the cache or the model, in no fixed order. */
  onValue(value: Value, index: number): void;
}

/** The usual case: the items are what the model reads, a unit is a list of them, and each gets one value. */
export const eachInput = <Input extends string | object, Value>(
  run: ModelRun<Input, Input[], UnitResult & { values: Value[] }>,
  items: readonly Input[],
): Omit<CachedWork<Input, Input, Value>, "onValue"> => ({
  items,
  key: (input) => input,
  inputs: (inputs) => inputs,
  bytes: inputBytes,
  compute: (inputs) => run.compute(inputs),
});

/** Prepares the model, lets `use` score with it, and frees it. No worker starts unless something is computed. */
export async function withModelRun<Input, Work, Result extends UnitResult, Outcome>(
  model: ScoringModel<Input, Work, Result>,
  job: ModelJob<Input>,
  options: RunOptions,
  use: (run: ModelRun<Input, Work, Result>) => Promise<Outcome>,
): Promise<Outcome> {
  const { usage, advice = "--limit or --languages would shorten it." } = job;
  const { onProgress } = options;
  let announced = !onProgress;
  async function announce(inputs: () => readonly Input[]): Promise<void> {
    if (announced || !(await model.isCostly(inputs()))) return;
    announced = true;
    onProgress?.({ type: "notice", message: costNotice(await model.estimate(inputs()), advice) });
  }
  const prepared = await usage.loading(async () => {
    // Without a download the notice can wait until the cache has said how much is left.
    if (!announced && (await model.needsDownload())) await announce(job.inputs);
    return model.prepare();
  });
  const run = new ModelRun(model.name, prepared, options, usage, announce);
  try {
    return await use(run);
  } finally {
    await usage.loading(() => run.close());
  }
}

function costNotice(step: PlanStep, advice: string): string {
  const { label, downloadBytes, memoryBytes, seconds, apiTexts, apiCharacters } = step;
  const size = apiCharacters ? ` (${counted(apiCharacters, "character")})` : "";
  if (apiTexts !== null) return `Sending ${counted(apiTexts, "text")}${size} to ${label}.`;
  const needs = [
    downloadBytes > 0 && `a download of ${formatBytes(downloadBytes)}`,
    memoryBytes !== null && `${formatBytes(memoryBytes)} of memory`,
    seconds !== null && `roughly ${formatDuration(seconds)} of scoring`,
  ];
  return `Running ${label} takes ${needs.filter(Boolean).join(", ")}. ${(seconds ?? 0) > LONG_SECONDS ? advice : ""}`.trim();
}

/** A prepared model, with its workers and its part of the score cache. */
export class ModelRun<Input, Work, Result extends UnitResult> {
  readonly #cache: ScoreCache;
  #opening: Promise<Backend<Work, Result>> | undefined;

  constructor(
    private readonly name: string,
    readonly model: PreparedModel<Work, Result>,
    readonly options: RunOptions,
    private readonly usage: Usage,
    private readonly announce: (inputs: () => readonly Input[]) => Promise<void>,
  ) {
    this.#cache = new ScoreCache(name, options);
  }

  async backend(): Promise<Backend<Work, Result>> {
    this.options.signal?.throwIfAborted();
    this.#opening ??= this.model.open();
    return this.#opening;
  }

  /** Runs one unit of work. Only here are tokens counted, so cached ones never are. */
  async compute(work: Work): Promise<Result> {
    const result = await (await this.backend()).run(work);
    this.usage.tokens += result.tokens;
    return result;
  }

  async read<Value>(content: unknown): Promise<Value | undefined> {
    return (await this.#cache.getMany<Value>([this.model.key(content)]))[0];
  }

  write(entries: [content: unknown, value: unknown][]): Promise<void> {
    return this.#cache.putMany(entries.map(([content, value]) => [this.model.key(content), value]));
  }

  /** Hands over the values that the cache has, and returns the places of the items that it lacks. */
  async readCached<Item, Value>(work: Pick<CachedWork<Input, Item, Value>, "items" | "key" | "onValue">) {
    const { items, key, onValue } = work;
    const missing = new Map<Item, number>();
    for (let start = 0; start < items.length; start += ITEMS_PER_READ) {
      // Reading never waits, so an abort needs this turn to arrive.
      await nextTurn();
      this.options.signal?.throwIfAborted();
      const some = items.slice(start, start + ITEMS_PER_READ);
      const values = await this.#cache.getMany<Value>(some.map((item) => this.model.key(key(item))));
      for (const [at, value] of values.entries()) {
        if (value === undefined) missing.set(some[at]!, start + at);
        else onValue(value, start + at);
      }
    }
    return missing;
  }

  /** Takes what it can from the cache and computes the rest, storing each unit as it finishes. Items are distinct. */
  async cached<Item, Value>(work: CachedWork<Input, Item, Value>): Promise<void> {
    const { bytes, earlyStop, label = this.name, phase = "score" } = work;
    const missing = await this.readCached(work);
    const due = work.order?.([...missing.keys()]) ?? [...missing.keys()];
    if (due.length === 0) return;
    const backend = await this.usage.loading(() => this.#load(work, due));

    const total = sum(due.map(bytes));
    let done = 0;
    const report = () => {
      const likely = earlyStop && due.filter((item) => missing.has(item) && earlyStop.isLikely(item));
      const expected = likely ? done + sum(likely.map(bytes)) : total;
      this.options.onProgress?.({ type: "progress", phase, label, done, total: expected });
    };
    const compute = async (unit: Item[]) => {
      const { values, beside = [] } = await work.compute(unit);
      if (values.length !== unit.length) throw new Error(`Got ${values.length} values for ${unit.length} items.`);
      const entries = unit.map((item, at): [unknown, Value] => [work.key(item), values[at]!]);
      await this.write([...entries.filter(([, value]) => work.isKept?.(value) ?? true), ...beside]);
      for (const [at, item] of unit.entries()) {
        work.onValue(values[at]!, missing.get(item)!);
        missing.delete(item);
        done += bytes(item);
      }
      report();
    };
    const latest = new Map<unknown, Promise<void>>();
    const inSequence = (unit: Item[]) => {
      const sequence = earlyStop!.sequenceOf(unit[0]!);
      const ifNeeded = () => (earlyStop!.isNeeded(unit[0]!) ? compute(unit) : undefined);
      return latest.set(sequence, Promise.resolve(latest.get(sequence)).then(ifNeeded)).get(sequence)!;
    };
    const units = cutUnits(due, bytes, {
      size: work.unitSize ?? 1,
      // A GPU wants full batches to the end.
      workers: this.model.engine?.device === "cpu" ? backend.concurrency() : 1,
      leastBytes: work.unitSize && backend.isStaged() ? STAGED_UNIT_BYTES : 0,
      mostBytes: work.unitBytes,
    });
    report();
    await this.each(units, earlyStop ? inSequence : compute);
  }

  /**
   * Calls `action`, which is expected to compute something, for just enough units at once to keep every worker busy,
   * so that memory does not grow with their number. After a failure it starts no more, and lets those under way finish.
   */
  async each<Unit>(units: Iterable<Unit>, action: (unit: Unit) => Promise<void>): Promise<void> {
    const backend = await this.backend();
    const failures: unknown[] = [];
    // A paid call keeps its place until its reply is stored, so that a kill loses no more than were under way.
    const perWorker = this.model.engine ? UNITS_PER_WORKER : 1;
    let active = 0;
    let wake = () => {};
    const change = () => new Promise<void>((resolve) => (wake = resolve));
    const recount = setInterval(() => wake(), RECOUNT_MS);
    try {
      for (const unit of units) {
        while (active >= perWorker * (backend.concurrency() || 1)) await change();
        if (failures.length > 0) break;
        this.options.signal?.throwIfAborted();
        active++;
        void action(unit)
          .catch((error) => failures.push(error))
          .then(() => {
            active--;
            wake();
          });
      }
    } finally {
      while (active > 0) await change();
      clearInterval(recount);
    }
    if (failures.length > 0) throw failures[0];
  }

  async close(): Promise<void> {
    await (await this.#opening?.catch(() => null))?.close();
    await this.#cache.close();
  }

  async #load<Item>(work: CachedWork<Input, Item, unknown>, due: Item[]) {
    const backend = await this.backend();
    await this.announce(() => work.inputs(due));
    const perWorker = this.model.engine?.device === "cuda" ? (work.unitSize ?? 1) : 1 / (work.workersPerItem ?? 1);
    await Promise.all([backend.ready(Math.ceil(due.length / perWorker)), work.warmUp?.()]);
    return backend;
  }
}
