import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import { LingrankError } from "../../errors.js";
import { contentHash } from "../../store/content-hash.js";
import { fromFailure } from "../failure.js";
import { Packer } from "./parcel.js";
import { KEYS, type Outcome, outcomeSchema, readMessage } from "./protocol.js";
import type { Server } from "./server.js";

/** Long enough for another run that wants the same unit to read it too. */
const LINGER_SECONDS = 3;

interface Unit {
  work: unknown;
  submitted: boolean;
  outcome: Promise<Outcome>;
  settle(outcome: Outcome): void;
}

/** Puts units of work on one BullMQ queue and collects their outcomes. A unit's id is the hash of its contents. */
export class Dispatcher {
  readonly #units = new Map<string, Unit>();
  readonly #queue: Queue;
  readonly #listener: Redis;
  readonly #packer: Packer;

  constructor(
    private readonly server: Server,
    private readonly name: string,
    /** Makes the ids unique, where results left by an earlier run must not be used. */
    private readonly salt: string,
  ) {
    // What gets lost in an error here is found by `reconcile`.
    this.#queue = new Queue(name, { ...server.bullOptions, streams: { events: { maxLen: 100 } } }).on(
      "error",
      () => {},
    );
    this.#packer = new Packer(server.redis);
    this.#listener = server.newConnection();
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
    const id = `u${contentHash([this.salt, this.#packer.pack(work)])}`;
    let unit = this.#units.get(id);
    if (!unit) {
      let settle: Unit["settle"] = () => {};
      const outcome = new Promise<Outcome>((resolve) => (settle = resolve));
      unit = { work, submitted: false, outcome, settle };
      this.#units.set(id, unit);
      await this.#submit(id, unit).catch((error) => {
        throw this.server.explain(error);
      });
    }
    const outcome = await unit.outcome;
    if ("failure" in outcome) throw fromFailure(outcome.failure);
    return outcome.result;
  }

  /** Mends what a restarted server or a dropped connection lost: notices of outcomes, or the units themselves. */
  async reconcile(): Promise<void> {
    const check = async ([id, unit]: [string, Unit]) => {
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
    await this.server.briefly(Promise.all([...this.#units.keys()].map((id) => this.#queue.remove(id))));
    await this.server.briefly(this.#queue.close());
  }

  async #submit(id: string, unit: Unit): Promise<void> {
    // A killed run may have left the result. A failure that it left is tried again.
    const left = await this.#read(id);
    if (left && !("failure" in left)) return this.#collect(id);
    if (left) await this.server.redis.del(KEYS.outcome(this.name, id));
    await this.#add(id, unit);
    unit.submitted = true;
  }

  async #add(id: string, { work }: Unit): Promise<void> {
    await this.#queue.add("unit", await this.#packer.send(work), { jobId: id, removeOnComplete: true });
  }

  async #read(id: string): Promise<Outcome | null> {
    return readMessage(outcomeSchema, await this.server.redis.getBuffer(KEYS.outcome(this.name, id)));
  }

  async #collect(id: string): Promise<void> {
    const outcome = this.#units.has(id) && (await this.#read(id));
    if (!outcome) return;
    this.#units.get(id)?.settle(outcome);
    this.#units.delete(id);
    await this.server.redis.expire(KEYS.outcome(this.name, id), LINGER_SECONDS);
  }
}
