// What all paid services share: the key, the address, calls side by side, and what a refusal means.

import type { Response } from "undici";
import { z } from "zod";
import { LingrankError } from "../errors.js";
import type { Control } from "../options.js";
import { shortened } from "../present/format.js";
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
} from "./http.js";

/** As long as OpenAI's own client waits for a model that reasons. */
const STALL_MS = 600_000;
/** Together they outlast a limit that is counted per minute. */
const BUSY_DELAYS_MS = [1, 2, 4, 8, 16, 32, 60].map((seconds) => 1000 * seconds);
const UNREACHABLE_DELAYS_MS = BUSY_DELAYS_MS.slice(0, 3);
const MOST_CALLS = 8;
/** A server may fail on one text every time. When it fails on this many in a row, it is down. */
const OUTAGE_CALLS = 3;

/** What a service may turn down while it goes on with other work. */
export type Refused = "language" | "text" | "length" | "setting";

export class RefusedError extends LingrankError {
  constructor(
    readonly refused: Refused,
    message: string,
  ) {
    super("service", message);
  }
}

/** What is particular to one paid service. */
export interface Api {
  name: string;
  /** What a call brings, to say that it is not lost: "Vectors". */
  goods: string;
  address: { variable: string; usual: string; forKey?(key: string): string | undefined };
  key: { variable: string; header: string; prefix?: string; isOptional?: boolean; advice?: string };
  /** Default: `callsAtOnce()`. */
  mostCalls?: number;
  /** A published limit on the sum of the calls' `amount`. */
  perMinute?: number;
  /** What an error means, where its status alone does not tell. `said` is its whole body. */
  diagnose(status: number, said: string): Refused | "key" | "quota" | "busy" | undefined;
}

interface ApiCall<Reply> {
  path: string;
  json: unknown;
  amount?: number;
  /** Undefined for a body that lacks what is `expected`. */
  read(body: unknown): Reply | undefined;
  expected: string;
}

function callsAtOnce(): number {
  const most = process.env.LINGRANK_CALLS?.trim() || String(MOST_CALLS);
  if (/^[1-9]\d{0,2}$/.test(most)) return Number(most);
  throw new LingrankError("bad-option", "LINGRANK_CALLS must be a whole number from 1 to 999.");
}

/** Without a closing slash. It holds no secret, or is refused unquoted. */
export function addressOf({ variable, usual }: Api["address"]): string {
  const address = (process.env[variable]?.trim() || usual).replace(/\/+$/, "");
  if (/^https?:\/\/[^@?#]+$/.test(address) && URL.canParse(address)) return address;
  throw new LingrankError(
    "bad-option",
    `${variable} must be an http:// or https:// address with no password in it, and no query.`,
  );
}

function keyOf({ name, key: { variable, isOptional, advice = "" } }: Api): string {
  const key = process.env[variable]?.trim() ?? "";
  if (key === "" && !isOptional)
    throw new LingrankError("bad-option", `${name} needs an API key in ${variable}. ${advice}`.trim());
  if (!/[^!-~]/.test(key)) return key;
  throw new LingrankError("bad-option", `${variable} holds a space or another character that no key has.`);
}

/** Another program's words, fit to be shown and stored. A service or a proxy may echo a key. */
export function withoutKeys(text: string, keys: readonly string[]): string {
  // Servers that need no key are given such as "x".
  const hidden = keys.reduce((rest, key) => (key.length > 4 ? rest.replaceAll(key, "[key]") : rest), text);
  return shortened(hidden.replace(/\s+/g, " ").trim(), 400);
}

const wordsSchema = z.union([
  z.object({ message: z.string() }).transform(({ message }) => message),
  z.object({ error: z.object({ message: z.string() }) }).transform(({ error }) => error.message),
  z.object({ error: z.string() }).transform(({ error }) => error),
  z.object({ detail: z.string() }).transform(({ detail }) => detail),
]);

/**
 * Calls one service. The first call goes alone, so that a wrong key costs one. More go side by side while the service
 * keeps up, and half as many whenever it is busy.
 */
export class ApiClient {
  readonly #mostCalls: number;
  readonly #key: string;
  readonly #address: string;
  readonly #kept: string;
  readonly #limit: RateLimit | undefined;
  #width = 1;
  #answered = 0;
  #failedInARow = 0;

  constructor(
    private readonly api: Api,
    private readonly control: Control,
  ) {
    this.#key = keyOf(api);
    this.#address = addressOf({ ...api.address, usual: api.address.forKey?.(this.#key) ?? api.address.usual });
    this.#kept = `${api.goods} received so far are in the cache.`;
    this.#limit = api.perMinute ? new RateLimit(api.perMinute) : undefined;
    this.#mostCalls = api.mostCalls ?? callsAtOnce();
  }

  /** How many calls may be under way just now. */
  readonly concurrency = (): number => Math.floor(this.#width);

  /** `seconds` are those of the try that succeeded. */
  async post<Reply>({ path, json, amount = 1, read, expected }: ApiCall<Reply>) {
    const { name, key, address } = this.api;
    const { signal } = this.control;
    // Under a rate limit, a call keeps its place for as long as others get through.
    let progress = 0;
    let status = 0;
    const advice = process.env[address.variable] ? ` Check ${address.variable}.` : "";
    const service: Service = {
      stallMs: STALL_MS,
      refusal: (response) => {
        status = response.status;
        if (status === 429) progress = this.#answered;
        return this.#refusal(response);
      },
      unreachable: (reason) =>
        new TransientError(
          "service",
          `${name} could not be reached (${reason}).${advice} ${this.#kept}`,
          UNREACHABLE_DELAYS_MS,
        ),
    };
    const headers = this.#key ? { [key.header]: (key.prefix ?? "") + this.#key } : {};
    // Only this header is taken off at a redirect to another origin.
    const redirect = key.header === "authorization" ? "follow" : "manual";
    const attempt = async () => {
      status = 0;
      const started = performance.now();
      const request = { signal, headers, redirect, json } as const;
      const body = await httpRequest(service, this.#address + path, request, readJson);
      const reply = read(body);
      if (reply !== undefined) return { reply, seconds: (performance.now() - started) / 1000 };
      throw new LingrankError("service", `${name}'s reply does not hold ${expected}${this.#words(body)}.${advice}`);
    };
    if (this.#limit) await pause(this.#limit.book(amount, performance.now()), signal);
    const result = await withRetries(attempt, this.control, () => progress).catch((error) => {
      const isOwnFault = error instanceof TransientError && status === 500 && ++this.#failedInARow < OUTAGE_CALLS;
      throw isOwnFault ? new RefusedError("text", error.message.replace(` ${this.#kept}`, "")) : error;
    });
    this.#failedInARow = 0;
    this.#answered++;
    this.#width = Math.min(this.#mostCalls, this.#width + 1 / this.#width);
    return result;
  }

  async #refusal(response: Response): Promise<LingrankError> {
    const { name, key, address, diagnose } = this.api;
    const { status } = response;
    const body = await readJson(response);
    const answer = `${name} answered ${status}${this.#words(body)}.`;
    const usual = isBusy(response) ? "busy" : status === 401 ? "key" : status === 413 ? "length" : undefined;
    const cause = diagnose(status, JSON.stringify(body ?? "")) ?? usual;
    const failure = (advice: string) => new LingrankError("service", `${answer} ${advice}${this.#kept}`);
    switch (cause) {
      case "busy":
        this.#width = Math.max(1, this.#width / 2);
        return new TransientError("service", `${answer} ${this.#kept}`, BUSY_DELAYS_MS, askedWait(response));
      case "key":
        return failure(`Check ${key.variable}. `);
      case "quota":
        return failure("The account's quota is spent: raise it, or wait until it is renewed. ");
      case undefined:
        return failure(status === 404 && process.env[address.variable] ? `Check ${address.variable}. ` : "");
      default:
        return new RefusedError(cause, answer);
    }
  }

  #words(body: unknown): string {
    const said = wordsSchema.safeParse(Array.isArray(body) ? body[0] : body).data;
    return said ? ` (${withoutKeys(said, [this.#key])})` : "";
  }
}
