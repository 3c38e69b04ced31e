import { setTimeout as sleep } from "node:timers/promises";
import type { buildConnector, Response } from "undici";
import { LingrankError } from "../errors.js";
import { errorCode } from "../store/disk.js";
import { expandPath } from "../store/folders.js";
import { VERSION } from "../version.js";
import type { HubName } from "./names.js";
import { hubEndpoint, hubToken, isOffline, stallMilliseconds } from "./settings.js";

const RETRY_DELAYS_MS = [250, 1000, 3000];
const LONGEST_WAIT_MS = 60_000;

/** A network failure that another try may cure. */
export class TransientError extends LingrankError {
  constructor(
    message: string,
    readonly retryAfterMs = 0,
  ) {
    super("network", message);
  }
}

interface RequestOptions {
  signal?: AbortSignal;
  headers?: Record<string, string>;
}

/** One GET about `repository`, whose successful reply goes to `read`. Every failure becomes a message for the user. */
export async function request<T>(
  repository: HubName,
  url: string,
  { signal, headers }: RequestOptions,
  read: (response: Response) => Promise<T>,
): Promise<T> {
  if (isOffline()) {
    throw new LingrankError(
      "network",
      `The cache lacks files of ${repository.name}, and HF_HUB_OFFLINE forbids downloading them. Unset it for one run.`,
    );
  }
  const { origin, host } = new URL(url);
  // fetch itself drops the token from a redirect to another origin.
  const token = origin === new URL(hubEndpoint()).origin ? await hubToken() : null;
  const { EnvHttpProxyAgent, fetch } = await import("undici");
  // A socket that is still connecting would otherwise keep the process alive after the request is given up.
  const finished = new AbortController();
  const socket = { signal: finished.signal } as buildConnector.BuildOptions;
  const timeouts = { headersTimeout: stallMilliseconds(), bodyTimeout: stallMilliseconds() };
  const dispatcher = new EnvHttpProxyAgent({ connect: socket, proxyTls: socket, proxyTunnel: false, ...timeouts });
  try {
    const identity = { "user-agent": `lingrank/${VERSION}`, ...(token && { authorization: `Bearer ${token}` }) };
    const response = await fetch(url, { signal, dispatcher, headers: { ...identity, ...headers } });
    if (!response.ok) throw refusal(repository, response, token !== null);
    return await read(response);
  } catch (error) {
    signal?.throwIfAborted();
    // fetch reports every network failure as a TypeError with a cause.
    if (!(error instanceof TypeError && error.cause instanceof Error)) throw error;
    throw new TransientError(
      `The connection to ${host} failed (${errorCode(error.cause) || error.cause.message}) while fetching ` +
        `${repository.name}. Check the network and HTTPS_PROXY, then run the same command again: downloads resume.`,
    );
  } finally {
    await dispatcher.destroy();
    finished.abort();
  }
}

/** Repeats `attempt` after transient failures. The count starts again whenever `progress` has reached a new high. */
export async function withRetries<T>(attempt: () => Promise<T>, signal?: AbortSignal, progress = () => 0): Promise<T> {
  let furthest = progress();
  for (let failures = 0; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      if (progress() > furthest) [furthest, failures] = [progress(), 0];
      const delay = RETRY_DELAYS_MS[failures];
      if (!(error instanceof TransientError) || delay === undefined) throw error;
      await sleep(Math.max(delay, error.retryAfterMs), null, { signal }).catch(() => signal?.throwIfAborted());
    }
  }
}

export function gatedError({ kind, name }: HubName): LingrankError {
  const page = `${hubEndpoint()}/${kind === "dataset" ? "datasets/" : ""}${name}`;
  return new LingrankError(
    "gated",
    `${name} is gated, or this hub does not serve it. Check the name, accept the terms at ${page}, ` +
      "and set HF_TOKEN to a token of that account that may read gated repositories (or run `hf auth login`).",
  );
}

function refusal(repository: HubName, { status, headers, url }: Response, hasToken: boolean): LingrankError {
  const { name, revision, kind } = repository;
  const reason = headers.get("x-error-code");
  const { host, pathname } = new URL(url);
  if (reason === "GatedRepo" || status === 403) return gatedError(repository);
  if (reason === "RevisionNotFound") {
    return new LingrankError("not-found", `${name} has no branch, tag or commit "${revision}".`);
  }
  // The hub answers 401 for a repository that does not exist, so as not to reveal private ones.
  if (reason !== "EntryNotFound" && (status === 401 || status === 404)) {
    const access = hasToken ? "check that your token is valid and may read it" : "set HF_TOKEN";
    return new LingrankError(
      "not-found",
      `${host} has no ${kind === "dataset" ? "data set" : "model"} ${name}, and there is no folder ${expandPath(name)}. ` +
        `Check the spelling; if it is private, ${access}.`,
    );
  }
  const message = `${host} answered ${status} for ${pathname}.`;
  if (status < 500 && status !== 408 && status !== 429) return new LingrankError("service", message);
  const retryAfterMs = Math.min(1000 * Number(headers.get("retry-after")) || 0, LONGEST_WAIT_MS);
  return new TransientError(`${message} Try again later: downloads resume.`, retryAfterMs);
}
