import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import { LingrankError } from "../../errors.js";
import { contentHash } from "../../store/content-hash.js";
import { fromFailure } from "../handler.js";
import type { RedisConnection } from "./connection.js";
import { PayloadEncoder } from "./payload.js";
import { type JobOutcome, jobOutcomeSchema, KEYS, readMessage } from "./protocol.js";

/** Long enough for another run that wants the same unit to read it too. */
const LINGER_SECONDS = 3;

interface PendingJob {
  work: unknown;
  submitted: boolean;
  outcome: Promise<JobOutcome>;
  settle(outcome: JobOutcome): void;
}

/** Puts units of work on one BullMQ queue and collects their outcomes. A unit's id is the hash of its contents. */
export class Dispatcher {
  readonly #units = new Map<string, PendingJob>();
  readonly #queue: Queue;
  readonly #listener: Redis;
  readonly #encoder: PayloadEncoder;

  constructor(
    private readonly connection: RedisConnection,
    private readonly name: string,
    /** Makes the ids unique, where results left by an earlier run must not be used. */
    private readonly salt: string,
  ) {
    // What gets lost in an error here is found by `reconcile`.
    this.#queue = new Queue(name, { ...connection.bullOptions, streams: { events: { maxLen: 100 } } });
    this.#queue.on("error", () => {});
    this.#encoder = new PayloadEncoder(connection.redis);
    this.#listener = connection.newClient();
    this.#listener.on("message", (_channel, id) => this.#collect(id).catch(() => {}));
  }

  get pending(): number {
    return this.#units.size;
  }

  async start(): Promise<void> {
    await this.#listener.subscribe(KEYS.finished(this.name));
    await this.#queue.clean(0, 0, "failed");
  }

  async run(work: unknown): Promise<unknown> {
    // BullMQ refuses an id that is all digits.
    const id = `u${contentHash([this.salt, this.#encoder.encode(work)])}`;
    let unit = this.#units.get(id);
    if (!unit) {
      let settle: PendingJob["settle"] = () => {};
      const outcome = new Promise<JobOutcome>((resolve) => (settle = resolve));
      unit = { work, submitted: false, outcome, settle };
      this.#units.set(id, unit);
      await this.#submit(id, unit).catch((error) => {
        throw this.connection.explain(error);
      });
    }
    const outcome = await unit.outcome;
    if ("failure" in outcome) throw fromFailure(outcome.failure);
    return outcome.result;
  }

  /** Mends what a restarted server or a dropped connection lost: notices of outcomes, or the units themselves. */
  async reconcile(): Promise<void> {
    const check = async ([id, unit]: [string, PendingJob]) => {
      // In this order, because a worker stores the outcome before its job goes.
      const state = await this.#queue.getJobState(id);
      await this.#collect(id);
      if (!this.#units.has(id)) return;
      if (state === "unknown") await this.#add(id, unit);
      if (state === "failed") {
        const reason = (await this.#queue.getJob(id))?.failedReason;
        const advice = "If its workers died, they may be short of memory. Finished work is kept.";
        throw new LingrankError("queue", `A unit of work could not be finished (${reason}). ${advice}`);
      }
    };
    await Promise.all([...this.#units].filter(([, unit]) => unit.submitted).map(check));
  }

  async close(): Promise<void> {
    await this.connection.briefly(Promise.all([...this.#units.keys()].map((id) => this.#queue.remove(id))));
    await this.connection.briefly(this.#queue.close());
  }

  async #submit(id: string, unit: PendingJob): Promise<void> {
    // A killed run may have left the result. A failure that it left is tried again.
    const left = await this.#read(id);
    if (left && !("failure" in left)) return this.#collect(id);
    if (left) await this.connection.redis.del(KEYS.outcome(this.name, id));
    await this.#add(id, unit);
    unit.submitted = true;
  }

  async #add(id: string, { work }: PendingJob): Promise<void> {
    await this.#queue.add("unit", await this.#encoder.send(work), { jobId: id, removeOnComplete: true });
  }

  async #read(id: string): Promise<JobOutcome | null> {
    return readMessage(jobOutcomeSchema, await this.connection.redis.getBuffer(KEYS.outcome(this.name, id)));
  }

  async #collect(id: string): Promise<void> {
    const outcome = this.#units.has(id) && (await this.#read(id));
    if (!outcome) return;
    this.#units.get(id)?.settle(outcome);
    this.#units.delete(id);
    await this.connection.redis.expire(KEYS.outcome(this.name, id), LINGER_SECONDS);
  }
}
