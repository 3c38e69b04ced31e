import type { Redis } from "ioredis";
import type { z } from "zod";
import { encodeData } from "../../store/codec.js";
import { readMessage } from "./protocol.js";

const LAPSE_SECONDS = 10;

/** Who is there: each member renews its own entry, and the entry of one that died lapses. */
export class Roster<Entry> {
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
