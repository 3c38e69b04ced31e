import type { Redis } from "ioredis";
import { z } from "zod";
import { LingrankError } from "../../errors.js";
import { decodeData, encodeData } from "../../store/codec.js";
import { contentHash } from "../../store/content-hash.js";
import { KEYS, readMessage } from "./protocol.js";

// Hundreds of units may share one large field, such as a baseline's vectors. It travels once, beside the jobs.
const ATTACH_FROM_BYTES = 1 << 18;
const ATTACHMENT_SECONDS = 300;

const payloadSchema = z.object({
  /** The work, less its attached fields. */
  inline: z.unknown(),
  /** Content hashes, by field. */
  attached: z.record(z.string(), z.string()),
});
type JobPayload = z.infer<typeof payloadSchema>;

/** Turns units of work into the data of jobs. */
export class PayloadEncoder {
  /** Null for a value that is too small to attach. */
  readonly #hashes = new WeakMap<object, string | null>();
  readonly #uploads = new Map<string, Promise<unknown>>();

  constructor(private readonly redis: Redis) {}

  encode(work: unknown): JobPayload {
    if (!isRecord(work)) return { inline: work, attached: {} };
    const payload = { inline: { ...work }, attached: {} as JobPayload["attached"] };
    for (const [field, value] of Object.entries(work)) {
      const hash = typeof value === "object" && value && this.#hashIfLarge(value);
      if (!hash) continue;
      payload.attached[field] = hash;
      delete payload.inline[field];
    }
    return payload;
  }

  /** Makes sure that the server has the attachments of `work`, and returns the job's data. */
  async send(work: unknown): Promise<string> {
    const payload = this.encode(work);
    for (const [field, hash] of Object.entries(payload.attached)) {
      if (!this.#uploads.has(hash)) {
        const upload = this.#upload(KEYS.attachment(hash), (work as Record<string, unknown>)[field]);
        this.#uploads.set(
          hash,
          upload.finally(() => this.#uploads.delete(hash)),
        );
      }
      await this.#uploads.get(hash);
    }
    return encodeData(payload).toString("base64");
  }

  async #upload(key: string, value: unknown): Promise<void> {
    if (await this.redis.expire(key, ATTACHMENT_SECONDS)) return;
    await this.redis.set(key, encodeData(value), "EX", ATTACHMENT_SECONDS);
  }

  #hashIfLarge(value: object): string | null {
    if (!this.#hashes.has(value)) {
      this.#hashes.set(value, encodeData(value).length < ATTACH_FROM_BYTES ? null : contentHash(value));
    }
    return this.#hashes.get(value)!;
  }
}

/** Turns the data of jobs back into units of work, and keeps the last unit's attachments for the next. */
export class PayloadDecoder {
  #latest = new Map<string, unknown>();

  constructor(private readonly redis: Redis) {}

  /** Null if an attachment has lapsed. The run then sends the unit again. */
  async decode(data: unknown): Promise<{ work: unknown } | null> {
    const payload = readMessage(payloadSchema, Buffer.from(String(data), "base64"));
    if (!payload) throw new LingrankError("queue", "Invalid unit of work: it cannot be decoded.");
    if (!isRecord(payload.inline)) return { work: payload.inline };
    const values = new Map<string, unknown>();
    for (const hash of Object.values(payload.attached)) {
      const value = this.#latest.get(hash) ?? (await this.#download(hash));
      if (value === null) return null;
      values.set(hash, value);
    }
    this.#latest = values;
    const fields = Object.entries(payload.attached).map(([field, hash]) => [field, values.get(hash)]);
    return { work: { ...payload.inline, ...Object.fromEntries(fields) } };
  }

  async #download(hash: string): Promise<unknown> {
    const bytes = await this.redis.getBuffer(KEYS.attachment(hash));
    return bytes && decodeData(bytes);
  }
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return value instanceof Object && value.constructor === Object;
}
