import { type Job, WaitingError, Worker } from "bullmq";
import { LingrankError } from "../../errors.js";
import type { Control, ProgressEvent } from "../../options.js";
import { counted } from "../../present/format.js";
import { type EngineSetup, PRECISIONS } from "../../record/engine.js";
import { buildId } from "../../store/code-hash.js";
import { encodeData } from "../../store/codec.js";
import { abortable, type Backend, findHandler, type HandlerTable, toFailure, validate } from "../handler.js";
import { openThreadPool, Thread, type ThreadCall } from "../threads/pool.js";
import type { RedisConnection } from "./connection.js";
import { PayloadDecoder } from "./payload.js";
import { type Announcement, assignmentSchema, type JobOutcome, KEEP_SECONDS, KEYS, type Status } from "./protocol.js";

// Inference never blocks the thread that renews the locks, so they can be short and a dead worker's units move on soon.
// A unit that is done twice gives the same result.
const LOCKS = {
  lockDuration: 6000,
  lockRenewTime: 1500,
  stalledInterval: 1500,
  maxStalledCount: 10,
  runRetryDelay: 500,
};

/** A worker's time on one queue: it loads the assignment, and then takes units until it is closed or finds a fault. */
export class QueueConsumer {
  readonly queue: string;
  concurrency = 0;
  staged = false;
  loading: Status["loading"] = null;
  /** Why this machine cannot serve the queue. */
  fault: string | null = null;
  readonly #stop = new AbortController();
  readonly #underWay = new Set<Promise<void>>();
  readonly #decoder: PayloadDecoder;
  readonly #opened: Promise<void>;
  #loaded: LoadedAssignment | undefined;
  #worker: Worker | undefined;

  constructor(
    private readonly connection: RedisConnection,
    run: Announcement,
    entry: URL,
    private readonly control: Control,
  ) {
    this.queue = run.queue;
    this.#decoder = new PayloadDecoder(connection.redis);
    this.#opened = this.#open(run, entry).catch((error) => {
      this.fault = toFailure(error).message;
    });
  }

  /** Hands back the units under way. The model is freed as soon as its threads reach the end of a step. */
  async close(): Promise<void> {
    await this.#worker?.pause(true);
    this.#stop.abort();
    await this.connection.briefly(Promise.allSettled(this.#underWay));
    await this.#worker?.close(true);
    await this.#opened;
    await this.#loaded?.backend.close();
  }

  async #open(run: Announcement, entry: URL): Promise<void> {
    const onProgress = (event: ProgressEvent) => {
      if (event.type === "progress") this.loading = event.done < event.total ? event : null;
      this.control.onProgress?.(event);
    };
    const loaded = await loadAssignment(run, entry, { signal: this.#stop.signal, onProgress });
    if (this.#stop.signal.aborted) return loaded.backend.close();
    [this.#loaded, this.concurrency, this.loading] = [loaded, loaded.backend.concurrency(), null];
    this.staged = loaded.backend.isStaged();
    const options = { ...this.connection.bullOptions, ...LOCKS, drainDelay: 1, concurrency: this.concurrency };
    const take = (job: Job, token?: string) => {
      const unit = this.#process(loaded, job, token);
      this.#underWay.add(unit);
      return unit.finally(() => this.#underWay.delete(unit));
    };
    // Its errors are those of the connection, which the server reports, and of lost locks, which are harmless.
    this.#worker = new Worker(this.queue, take, options).on("error", () => {});
    onProgress({
      type: "notice",
      message: `Working on ${loaded.description}, ${counted(this.concurrency, "unit")} at a time.`,
    });
  }

  async #process(loaded: LoadedAssignment, job: Job, token?: string): Promise<void> {
    let outcome: JobOutcome;
    try {
      const unit = await this.#decoder.decode(job.data);
      if (!unit) return;
      outcome = { result: await loaded.backend.run(unit.work) };
    } catch (error) {
      if (this.#worker!.isPaused() || loaded.isOwnFault(error)) {
        this.fault ??= toFailure(error).message;
        await this.#worker!.pause(true);
        await job.moveToWait(token);
        throw new WaitingError();
      }
      outcome = { failure: toFailure(error) };
    }
    await this.connection.redis.set(KEYS.outcome(this.queue, job.id!), encodeData(outcome), "EX", KEEP_SECONDS);
    await this.connection.redis.publish(KEYS.finished(this.queue), job.id!);
  }
}

/** What this machine does for a run. */
interface LoadedAssignment {
  /** For the worker's log. */
  description: string;
  backend: Omit<Backend, "ready">;
  /** Whether this error of a unit is the machine's own, so that another worker may do better. */
  isOwnFault(error: unknown): boolean;
}

const OWN_FAULTS = ["device", "disk-full", "network", "gated", "not-found"];

/** Loads what a run asks for, or fails with the reason why this machine cannot match it. */
async function loadAssignment(run: Announcement, entry: URL, control: Control): Promise<LoadedAssignment> {
  if (run.version !== buildId()) {
    throw new LingrankError("queue", `It has lingrank ${buildId()}, and the run needs ${run.version}.`);
  }
  const assignment = validate(assignmentSchema, run.assignment, "assignment");
  const { HANDLERS }: { HANDLERS: HandlerTable } = await import(entry.href);
  const handler = await findHandler(HANDLERS, assignment.kind);
  const task = validate(handler.task, assignment.task, "task");
  const description = `${task.model.name} (${handler.kind})`;
  if (assignment.action === "prepare") {
    const run = () => callOnce(assignment, entry, control);
    const backend = { concurrency: () => 1, isStaged: () => false, run, close: async () => {} };
    return { description: `the self-check of ${description}`, backend, isOwnFault: () => true };
  }

  const { engine } = assignment;
  const precision = assignment.selfChecked ? "auto" : engine.precision;
  const call = { action: "prepare", kind: handler.kind, task, device: engine.device, precision } as const;
  requireMatch(engine, (await callOnce(call, entry, control)) as EngineSetup);
  const backend = await openThreadPool(handler, { ...task, engine }, control, entry);
  await backend.ready(backend.concurrency()).catch(async (error) => {
    await backend.close();
    throw error;
  });
  const isOwnFault = (error: unknown) => error instanceof LingrankError && OWN_FAULTS.includes(error.code);
  return { description, backend, isOwnFault };
}

function requireMatch(planned: EngineSetup, own: EngineSetup): void {
  const refuse = (reason: string) => new LingrankError("device", reason);
  if (own.model.revision !== planned.model.revision) {
    throw refuse(`It has revision ${own.model.revision}, and the run needs ${planned.model.revision}.`);
  }
  if (own.device !== planned.device) throw refuse(`It runs on ${own.device}, and the run needs ${planned.device}.`);
  // The list goes from the fastest to the safest.
  if (PRECISIONS.indexOf(own.precision) > PRECISIONS.indexOf(planned.precision)) {
    throw refuse(`${planned.precision} is not exact enough on it. To use it, run with --precision ${own.precision}.`);
  }
}

/** In a thread, because this one must go on telling the server that the worker is alive. */
async function callOnce(call: ThreadCall, entry: URL, { signal, onProgress }: Control): Promise<unknown> {
  const thread = new Thread(entry, onProgress);
  try {
    return await abortable(thread.call(call), signal);
  } finally {
    await abortable(thread.close(), signal);
  }
}
