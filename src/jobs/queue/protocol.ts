import type { Redis } from "ioredis";
import { z } from "zod";
import { ERROR_CODES } from "../../errors.js";
import { DEVICES, engineSetupSchema, PRECISIONS } from "../../record/engine.js";
import { decodeData, encodeData } from "../../store/codec.js";

// A run announces its assignment and fills a BullMQ queue that is named after it. A worker reads the announcements,
// and either loads the assignment and serves that queue, or says in its status why it cannot.

export const TICK_MS = 250;
/** How long an abandoned run's units and results stay on the server, for the same command to pick up. */
export const KEEP_SECONDS = 3600;

const precision = z.enum(["auto", ...PRECISIONS]);

export const assignmentSchema = z.discriminatedUnion("action", [
  z.object({
    action: z.literal("prepare"),
    kind: z.string(),
    task: z.unknown(),
    device: z.enum(["auto", ...DEVICES]),
    precision,
  }),
  z.object({
    action: z.literal("run"),
    kind: z.string(),
    task: z.unknown(),
    engine: engineSetupSchema,
    /** The precision came from a self-check, which each worker must then pass on its own hardware. */
    selfChecked: z.boolean(),
  }),
]);
export type Assignment = z.infer<typeof assignmentSchema>;

// Every version must be able to read these two, so that a mismatch can be explained. Only add optional fields.
export const announcementSchema = z.object({
  /** From `buildId`. */
  version: z.string(),
  queue: z.string().regex(/^[0-9a-f]{32}$/),
  assignment: z.unknown(),
  /** Whether it is waiting for workers just now. */
  busy: z.boolean(),
});
export type Announcement = z.infer<typeof announcementSchema>;

export const statusSchema = z.object({
  name: z.string(),
  queue: z.string().nullable(),
  /** How many units it runs at once: 0 until the model is loaded. */
  /** Units that it runs at once. Other builds read this status, so the name is fixed. */
  seats: z.int().nonnegative(),
  staged: z.boolean().optional(),
  loading: z
    .object({
      phase: z.enum(["download", "convert", "check", "score", "translate"]),
      label: z.string(),
      done: z.number(),
      total: z.number(),
    })
    .nullable(),
  /** Reasons, by the id of the run. */
  refusals: z.record(z.string(), z.string()),
});
export type Status = z.infer<typeof statusSchema>;

export const jobOutcomeSchema = z.union([
  z.object({
    failure: z.object({ message: z.string(), code: z.enum(ERROR_CODES).nullable(), stack: z.string().optional() }),
  }),
  z.object({ result: z.unknown().optional() }),
]);
export type JobOutcome = z.infer<typeof jobOutcomeSchema>;

export const KEYS = {
  runs: "lingrank:runs",
  workers: "lingrank:workers",
  queues: "lingrank:queues",
  /** Exists while a queue may still be of use. */
  keep: (queue: string) => `lingrank:${queue}:keep`,
  /** Results go round BullMQ, which would hold each as text and copy it into its event log. */
  outcome: (queue: string, unit: string) => `lingrank:${queue}:outcome:${unit}`,
  attachment: (hash: string) => `lingrank:attachment:${hash}`,
  finished: (queue: string) => `lingrank:${queue}:finished`,
};

/** Null for anything that is absent, damaged or not of the expected form. */
export function readMessage<T>(schema: z.ZodType<T>, bytes: Uint8Array | null | undefined): T | null {
  try {
    return bytes ? schema.parse(decodeData(bytes)) : null;
  } catch {
    return null;
  }
}

const LAPSE_SECONDS = 10;

/** Who is there: each member renews its own entry, and the entry of one that died lapses. */
export class Presence<Entry> {
  constructor(
    private readonly redis: Redis,
    private readonly key: string,
    private readonly schema: z.ZodType<Entry>,
  ) {}

  async renew(id: string, entry: Entry): Promise<void> {
    await this.redis.set(`${this.key}:${id}`, encodeData(entry), "EX", LAPSE_SECONDS);
    await this.redis.sadd(this.key, id);
  }

  async leave(id: string): Promise<void> {
    await Promise.all([this.redis.del(`${this.key}:${id}`), this.redis.srem(this.key, id)]);
  }

  /** By id, in the order of the ids. */
  async list(): Promise<Map<string, Entry>> {
    const ids = (await this.redis.smembers(this.key)).sort();
    const stored = ids.length > 0 ? await this.redis.mgetBuffer(ids.map((id) => `${this.key}:${id}`)) : [];
    const entries = new Map<string, Entry>();
    for (const [index, id] of ids.entries()) {
      const entry = readMessage(this.schema, stored[index]);
      if (entry) entries.set(id, entry);
      else if (!stored[index]) await this.redis.srem(this.key, id);
    }
    return entries;
  }
}

/** Unique, and sorts by age. */
export function newId(): string {
  return `${Date.now()}-${crypto.randomUUID().slice(0, 8)}`;
}
