// https://docs.cohere.com/reference/embed

import type { Response } from "undici";
import { z } from "zod";
import { LingrankError } from "../../errors.js";
import type { Backend, UnitResult } from "../../jobs/handler.js";
import {
  askedWait,
  httpRequest,
  isBusy,
  pause,
  RateLimit,
  readJson,
  type Service,
  TransientError,
  withRetries,
} from "../../net/http.js";
import type { Control } from "../../options.js";

export const TEXTS_PER_CALL = 96;
export const TEXTS_PER_MINUTE = 2000;
/** The vector depends on it. Both sides get the same one, since neither is a query for the other. */
export const INPUT_TYPE = "search_document";

const STALL_MS = 300_000;
/** Together they outlast a limit that is counted per minute. */
const BUSY_DELAYS_MS = [1, 2, 4, 8, 16, 32, 60].map((seconds) => 1000 * seconds);
const UNREACHABLE_DELAYS_MS = BUSY_DELAYS_MS.slice(0, 3);
const KEPT = "Vectors received so far are in the cache.";

const replySchema = z.object({
  embeddings: z.object({ float: z.array(z.array(z.number())) }),
  meta: z
    .object({ billed_units: z.object({ input_tokens: z.number() }) })
    .optional()
    .catch(undefined),
});

export interface CohereVectors extends UnitResult {
  /** One per text, at unit length. */
  values: Float32Array[];
}

/** Makes one call at a time, and none after a failure. `tokens` are those that were billed. */
export function cohereBackend(model: string, control: Control): Backend<string[], CohereVectors> {
  const key = apiKey();
  const url = `${(process.env.CO_API_URL || "https://api.cohere.com").replace(/\/+$/, "")}/v2/embed`;
  if (!/^https?:\/\/[^@]+$/.test(url) || !URL.canParse(url)) {
    throw new LingrankError("bad-option", "CO_API_URL must be an http:// or https:// address with no password in it.");
  }
  const service: Service = {
    stallMs: STALL_MS,
    refusal: (response) => refusal(response, key),
    unreachable: (reason) =>
      new TransientError("service", `Cohere could not be reached (${reason}). ${KEPT}`, UNREACHABLE_DELAYS_MS),
  };
  const limit = new RateLimit(TEXTS_PER_MINUTE);

  async function embed(texts: string[]): Promise<CohereVectors> {
    const { signal } = control;
    await pause(limit.book(texts.length, performance.now()), signal);
    const json = { model, texts, input_type: INPUT_TYPE, embedding_types: ["float"], truncate: "END" };
    const request = { signal, json, headers: { authorization: `Bearer ${key}` } };
    const reply = replySchema.safeParse(
      await withRetries(() => httpRequest(service, url, request, readJson), control),
    ).data;
    const values = reply?.embeddings.float.map(normalised) ?? [];
    const isUsable = (vector: Float32Array) => vector.length === values[0]!.length && Number.isFinite(vector[0]);
    if (values.length === texts.length && values.every(isUsable)) {
      return { values, tokens: reply?.meta?.billed_units.input_tokens ?? 0 };
    }
    throw new LingrankError(
      "service",
      `Cohere's reply does not hold one usable vector for each of the ${texts.length} texts sent.`,
    );
  }

  let last: Promise<unknown> = Promise.resolve();
  return {
    concurrency: () => 1,
    isStaged: () => false,
    ready: async () => {},
    run(texts) {
      const call = last.then(() => embed(texts));
      last = call;
      return call;
    },
    close: async () => {},
  };
}

function apiKey(): string {
  const key = process.env.CO_API_KEY?.trim() ?? "";
  if (key === "")
    throw new LingrankError("bad-option", "Cohere needs an API key in CO_API_KEY. `--pairs open` needs none.");
  if (!/[^!-~]/.test(key)) return key;
  throw new LingrankError("bad-option", "CO_API_KEY holds a space or another character that no key has.");
}

async function refusal(response: Response, key: string): Promise<LingrankError> {
  const { status } = response;
  const said = z.object({ message: z.string() }).safeParse(await readJson(response)).data?.message;
  // A service or a proxy may echo the key.
  const answer = `Cohere answered ${status}${said ? ` (${said.replaceAll(key, "[key]")})` : ""}.`;
  const message = `${answer}${status === 401 || status === 498 ? " Check CO_API_KEY." : ""} ${KEPT}`;
  return isBusy(response)
    ? new TransientError("service", message, BUSY_DELAYS_MS, askedWait(response))
    : new LingrankError("service", message);
}

function normalised(values: number[]): Float32Array {
  const length = Math.hypot(...values);
  return Float32Array.from(values, (value) => value / length);
}
