import { type Job, WaitingError, Worker } from "bullmq";
import type { Control, ProgressEvent } from "../../control.js";
import { encodeData } from "../../store/codec.js";
import { counted } from "../../units.js";
import { toFailure } from "../failure.js";
import { Unpacker } from "./parcel.js";
import { type Announcement, KEEP_SECONDS, KEYS, type Outcome, type Status } from "./protocol.js";
import type { Server } from "./server.js";
import { type Duty, takeUp } from "./take-up.js";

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
export class Shift {
  readonly queue: string;
  seats = 0;
  loading: Status["loading"] = null;
  /** Why this machine cannot serve the queue. */
  fault: string | null = null;
  readonly #stop = new AbortController();
  readonly #underWay = new Set<Promise<void>>();
  readonly #unpacker: Unpacker;
  readonly #opened: Promise<void>;
  #duty: Duty | undefined;
  #worker: Worker | undefined;

  constructor(
    private readonly server: Server,
    run: Announcement,
    entry: URL,
    private readonly control: Control,
  ) {
    this.queue = run.queue;
    this.#unpacker = new Unpacker(server.redis);
    this.#opened = this.#open(run, entry).catch((error) => {
      this.fault = toFailure(error).message;
    });
  }

  /** Hands back the units under way. The model is freed as soon as its threads reach the end of a step. */
  async close(): Promise<void> {
    await this.#worker?.pause(true);
    this.#stop.abort();
    await this.server.briefly(Promise.allSettled(this.#underWay));
    await this.#worker?.close(true);
    await this.#opened;
    await this.#duty?.backend.close();
  }

  async #open(run: Announcement, entry: URL): Promise<void> {
    const onProgress = (event: ProgressEvent) => {
      if (event.type === "progress") this.loading = event.done < event.total ? event : null;
      this.control.onProgress?.(event);
    };
    const duty = await takeUp(run, entry, { signal: this.#stop.signal, onProgress });
    if (this.#stop.signal.aborted) return duty.backend.close();
    [this.#duty, this.seats, this.loading] = [duty, duty.backend.seats(), null];
    const options = { ...this.server.bullOptions, ...LOCKS, drainDelay: 1, concurrency: this.seats };
    const take = (job: Job, token?: string) => {
      const unit = this.#process(duty, job, token);
      this.#underWay.add(unit);
      return unit.finally(() => this.#underWay.delete(unit));
    };
    // Its errors are those of the connection, which the server reports, and of lost locks, which are harmless.
    this.#worker = new Worker(this.queue, take, options).on("error", () => {});
    onProgress({
      type: "notice",
      message: `Working on ${duty.description}, ${counted(this.seats, "unit")} at a time.`,
    });
  }

  async #process(duty: Duty, job: Job, token?: string): Promise<void> {
    let outcome: Outcome;
    try {
      const unit = await this.#unpacker.unpack(job.data);
      if (!unit) return;
      outcome = { result: await duty.backend.run(unit.work) };
    } catch (error) {
      if (this.#worker!.isPaused() || duty.isOwnFault(error)) {
        this.fault ??= toFailure(error).message;
        await this.#worker!.pause(true);
        await job.moveToWait(token);
        throw new WaitingError();
      }
      outcome = { failure: toFailure(error) };
    }
    await this.server.redis.set(KEYS.outcome(this.queue, job.id!), encodeData(outcome), "EX", KEEP_SECONDS);
    await this.server.redis.publish(KEYS.finished(this.queue), job.id!);
  }
}
