import type { Response } from "undici";
import { LingrankError } from "../errors.js";
import { askedWait, type HttpRequest, httpRequest, isBusy, type Service, TransientError } from "../net/http.js";
import { expandPath } from "../store/folders.js";
import type { HubName } from "./names.js";
import { hubEndpoint, hubToken, isOffline, stallMilliseconds } from "./settings.js";

const RETRY_DELAYS_MS = [250, 1000, 3000];

/** One GET about `repository`, whose successful reply goes to `read`. Every failure becomes a message for the user. */
export async function hubRequest<T>(
  repository: HubName,
  url: string,
  { signal, headers }: HttpRequest,
  read: (response: Response) => Promise<T>,
): Promise<T> {
  if (isOffline()) {
    throw new LingrankError(
      "network",
      `The cache lacks files of ${repository.name}, and HF_HUB_OFFLINE forbids downloading them. Unset it for one run.`,
    );
  }
  const { origin, host } = new URL(url);
  const token = origin === new URL(hubEndpoint()).origin ? await hubToken() : null;
  const hub: Service = {
    stallMs: stallMilliseconds(),
    refusal: (response) => refusal(repository, response, token !== null),
    unreachable: (reason) =>
      interrupted(
        `The connection to ${host} failed (${reason}) while fetching ${repository.name}. ` +
          "Check the network and HTTPS_PROXY, then run the same command again: downloads resume.",
      ),
  };
  const identity = token ? { authorization: `Bearer ${token}` } : undefined;
  return httpRequest(hub, url, { signal, headers: { ...identity, ...headers } }, read);
}

export const interrupted = (message: string, askedMs?: number) =>
  new TransientError("network", message, RETRY_DELAYS_MS, askedMs);

export function gatedError({ kind, name }: HubName): LingrankError {
  const page = `${hubEndpoint()}/${kind === "dataset" ? "datasets/" : ""}${name}`;
  return new LingrankError(
    "gated",
    `${name} is gated, or this hub does not serve it. Check the name, accept the terms at ${page}, ` +
      "and set HF_TOKEN to a token of that account that may read gated repositories (or run `hf auth login`).",
  );
}

function refusal(repository: HubName, response: Response, hasToken: boolean): LingrankError {
  const { status, headers, url } = response;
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
  if (!isBusy(response)) return new LingrankError("service", message);
  const advice = status === 429 && !hasToken ? " With HF_TOKEN set, the hub allows more requests." : "";
  return interrupted(`${message} Try again later: downloads resume.${advice}`, askedWait(response));
}
