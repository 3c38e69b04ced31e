import type { RunOptions } from "../options.js";
import { contentHash } from "../store/content-hash.js";
import { VERSION } from "../version.js";
import { type Backend, type Handler, WORKER_ENTRY } from "./handler.js";
import { parseQueueAddress } from "./queue/address.js";
import { openThreadPool } from "./threads/pool.js";

/** Units under way per worker: one running and one at hand, so that no worker waits for the next. */
const UNITS_PER_WORKER = 2;
/** Workers may join a queue while no unit finishes. */
const RECOUNT_MS = 500;

/** Runs a handler's units of work in local threads or, with `options.queue`, on its workers. Nothing starts until needed. */
export function openRunner<Setup, Work, Result, Loaded>(
  handler: Handler<Setup, Work, Result, Loaded>,
  setup: Setup,
  options: RunOptions,
  entry = WORKER_ENTRY,
): Runner<Work, Result> {
  return new Runner(contentHash([VERSION, handler.kind, setup]), options, async () => {
    if (options.queue === undefined) return openThreadPool(handler, setup, options, entry);
    const address = parseQueueAddress(options.queue);
    const { openQueue } = await import("./queue/coordinator.js");
    const selfChecked = (options.precision ?? "auto") === "auto";
    return openQueue(address, { action: "run", kind: handler.kind, setup, selfChecked }, options);
  });
}

export class Runner<Work, Result> {
  #opening: Promise<Backend> | undefined;
  #backend: Backend | undefined;

  constructor(
    /** A hash of all that results depend on besides the work: version, kind and setup. */
    readonly scope: string,
    readonly options: RunOptions,
    private readonly open: () => Promise<Backend>,
  ) {}

  /** Loads the model, in no more threads than there are `units`, so that loading can be timed apart. */
  async ready(units = Number.POSITIVE_INFINITY): Promise<void> {
    await (await this.#start()).ready(units);
  }

  /** How many units can run at once. */
  async concurrency(): Promise<number> {
    return (await this.#start()).concurrency();
  }

  async run(work: Work): Promise<Result> {
    return (await (await this.#start()).run(work)) as Result;
  }

  /**
   * Calls `action`, which is expected to `run` something, for just enough items at once to keep every worker busy, so
   * that memory does not grow with their number. After a failure it starts no more, and lets those under way finish.
   */
  async each<Item>(items: Iterable<Item> | AsyncIterable<Item>, action: (item: Item) => Promise<void>): Promise<void> {
    const failures: unknown[] = [];
    let active = 0;
    let wake = () => {};
    const change = () => new Promise<void>((resolve) => (wake = resolve));
    const recount = setInterval(() => wake(), RECOUNT_MS);
    const track = async (item: Item) => {
      active++;
      try {
        await action(item);
      } catch (error) {
        failures.push(error);
      }
      active--;
      wake();
    };
    try {
      for await (const item of items) {
        while (active >= UNITS_PER_WORKER * (this.#backend?.concurrency() || 1)) await change();
        if (failures.length > 0) break;
        this.options.signal?.throwIfAborted();
        void track(item);
      }
    } finally {
      while (active > 0) await change();
      clearInterval(recount);
    }
    if (failures.length > 0) throw failures[0];
  }

  async close(): Promise<void> {
    await (await this.#opening?.catch(() => null))?.close();
  }

  async #start(): Promise<Backend> {
    this.options.signal?.throwIfAborted();
    this.#opening ??= this.open();
    this.#backend = await this.#opening;
    return this.#backend;
  }
}
