// The one way to an outside HTTP service: through the user's proxy, with retries and within its rate limit.

import { setTimeout as sleep } from "node:timers/promises";
import type { buildConnector, Response } from "undici";
import { type ErrorCode, errorCode, LingrankError } from "../errors.js";
import type { Control } from "../options.js";
import { formatDuration } from "../present/format.js";
import { VERSION } from "../version.js";

const MINUTE_MS = 60_000;
/** The hub counts requests in windows of five minutes. */
const LONGEST_WAIT_MS = 5 * MINUTE_MS + 1000;

/** A failure that another try may cure. */
export class TransientError extends LingrankError {
  constructor(
    code: ErrorCode,
    message: string,
    /** The wait before each further try. */
    readonly delaysMs: readonly number[],
    /** The wait that the service asked for, which replaces them. */
    readonly askedMs?: number,
  ) {
    super(code, message);
  }
}

/** What is particular to one service. */
export interface Service {
  /** How long it may stay silent. */
  stallMs: number;
  /** For a reply that is no success. */
  refusal(response: Response): LingrankError | Promise<LingrankError>;
  unreachable(reason: string): TransientError;
}

export interface HttpRequest {
  signal?: AbortSignal;
  headers?: Record<string, string>;
  /** Makes it a POST. */
  json?: unknown;
  /** `manual` makes a redirect a refusal. */
  redirect?: "follow" | "manual";
}

/** One try, whose successful reply goes to `read`. A redirect to another origin gets no `authorization`. */
export async function httpRequest<T>(
  service: Service,
  url: string,
  { signal, headers, json, redirect }: HttpRequest,
  read: (response: Response) => Promise<T>,
): Promise<T> {
  const { EnvHttpProxyAgent, fetch } = await import("undici");
  // A socket that is still connecting would otherwise keep the process alive after the request is given up.
  const finished = new AbortController();
  const socket = { signal: finished.signal } as buildConnector.BuildOptions;
  const timeouts = { headersTimeout: service.stallMs, bodyTimeout: service.stallMs };
  const dispatcher = new EnvHttpProxyAgent({ connect: socket, proxyTls: socket, proxyTunnel: false, ...timeouts });
  const post = json === undefined ? undefined : { method: "POST", body: JSON.stringify(json) };
  const usual = { "user-agent": `lingrank/${VERSION}`, ...(post && { "content-type": "application/json" }) };
  try {
    const response = await fetch(url, { signal, dispatcher, redirect, headers: { ...usual, ...headers }, ...post });
    if (!response.ok) throw await service.refusal(response);
    return await read(response);
  } catch (error) {
    signal?.throwIfAborted();
    // fetch reports every network failure as a TypeError with a cause.
    if (!(error instanceof TypeError && error.cause instanceof Error)) throw error;
    throw service.unreachable(errorCode(error.cause) || error.cause.message);
  } finally {
    await dispatcher.destroy();
    finished.abort();
  }
}

/** Undefined for a reply that is not JSON. */
export async function readJson(response: Response): Promise<unknown> {
  const text = await response.text();
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const isBusy = ({ status }: Response): boolean => status === 408 || status === 429 || status >= 500;

/** The wait that `Retry-After` asks for or, on a 429, the IETF's `RateLimit` header if it says that nothing remains. */
export function askedWait({ status, headers }: Response): number | undefined {
  const after = headers.get("retry-after") ?? "";
  const reset =
    status === 429 ? /;\s*r\s*=\s*0\s*;\s*t\s*=\s*(\d+)/.exec(headers.get("ratelimit") ?? "")?.[1] : undefined;
  const waits = [
    /^\d+$/.test(after) ? 1000 * Number(after) : Date.parse(after) - Date.now(),
    1000 * (Number(reset) + 1),
  ];
  const wait = waits.find((milliseconds) => milliseconds >= 0);
  return wait && Math.min(wait, LONGEST_WAIT_MS);
}

/** Repeats `attempt` after transient failures. The count starts again whenever `progress` has reached a new high. */
export async function withRetries<T>(attempt: () => Promise<T>, control: Control, progress = () => 0): Promise<T> {
  let furthest = progress();
  for (let failures = 0; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      if (progress() > furthest) [furthest, failures] = [progress(), 0];
      if (!(error instanceof TransientError) || failures >= error.delaysMs.length) throw error;
      const wait = error.askedMs ?? error.delaysMs[failures]!;
      const [cause] = error.message.split(/(?<=\.) /);
      if (wait >= 1000)
        control.onProgress?.({ type: "notice", message: `${cause} Trying again in ${formatDuration(wait / 1000)}.` });
      await pause(wait, control.signal);
    }
  }
}

export async function pause(milliseconds: number, signal: AbortSignal | undefined): Promise<void> {
  await sleep(milliseconds, null, { signal }).catch(() => signal?.throwIfAborted());
}

/** Keeps what is sent in any one minute under a service's limit. */
export class RateLimit {
  #calls: { time: number; amount: number }[] = [];

  constructor(private readonly perMinute: number) {}

  /** Books a call and returns how many milliseconds it has to wait. */
  book(amount: number, now: number): number {
    let time = now;
    this.#calls = this.#calls.filter((call) => call.time + MINUTE_MS > now);
    while (this.#calls.reduce((sum, call) => sum + call.amount, amount) > this.perMinute) {
      time = this.#calls.shift()!.time + MINUTE_MS;
    }
    this.#calls.push({ time, amount });
    return time - now;
  }
}
