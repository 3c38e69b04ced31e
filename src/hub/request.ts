import { isAbsolute } from "node:path";
import type { Response } from "undici";
import { LingrankError } from "../errors.js";
import { askedWait, type HttpRequest, httpRequest, isBusy, type Service, TransientError } from "../net/http.js";
import { expandPath } from "../store/folders.js";
import type { HubName } from "./names.js";
import { type HubToken, hubEndpoint, hubToken, isOffline, stallMilliseconds } from "./settings.js";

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
  const { host } = new URL(url);
  const token = isFromHub(url) ? await hubToken() : null;
  const attempt = (refusal: Service["refusal"], identity?: Record<string, string>) => {
    const unreachable = (reason: string) =>
      interrupted(
        `The connection to ${host} failed (${reason}) while fetching ${repository.name}. ` +
          "Check the network and HTTPS_PROXY, then run the same command again: downloads resume.",
      );
    const hub = { stallMs: stallMilliseconds(), refusal, unreachable };
    return httpRequest(hub, url, { signal, headers: { ...identity, ...headers } }, read);
  };
  if (!token) return attempt((response) => refusal(repository, response, null));

  let rejection: string | undefined;
  try {
    const refuse = (response: Response) => {
      if (response.status === 401 && isFromHub(response.url)) rejection = explanation(response, token);
      return refusal(repository, response, token);
    };
    return await attempt(refuse, { authorization: `Bearer ${token.value}` });
  } catch (error) {
    if (rejection === undefined) throw error;
  }
  // A token that has expired must not keep anyone from a public repository.
  return attempt((response) => {
    const error = refusal(repository, response, null);
    if (response.status !== 401 && error.code !== "gated") return error;
    const renewal = isAbsolute(token.origin) ? "Run `hf auth login` again" : `Set ${token.origin} to a new one`;
    return new LingrankError(
      error.code,
      `${host} did not accept the token in ${token.origin}, and does not serve ${repository.name} without one.` +
        `${rejection} It may have expired. ${renewal}, and check the repository's name.`,
    );
  });
}

const isFromHub = (url: string) => new URL(url).origin === new URL(hubEndpoint()).origin;

/** The hub's own words, as a sentence to append. A proxy may echo the token. */
function explanation({ headers }: Response, token: HubToken | null): string {
  const said = headers.get("x-error-message");
  return said ? ` It says: "${token ? said.replaceAll(token.value, "[token]") : said}".` : "";
}

export const interrupted = (message: string, askedMs?: number) =>
  new TransientError("network", message, RETRY_DELAYS_MS, askedMs);

export function gatedError({ kind, name }: HubName, said = ""): LingrankError {
  const page = `${hubEndpoint()}/${kind === "dataset" ? "datasets/" : ""}${name}`;
  return new LingrankError(
    "gated",
    `${name} is gated, or this hub does not serve it. Check the name, accept the terms at ${page}, ` +
      "and set HF_TOKEN to a token of that account that may read gated repositories (or run `hf auth login`)." +
      said,
  );
}

function refusal(repository: HubName, response: Response, token: HubToken | null): LingrankError {
  const { status, headers, url } = response;
  const { name, revision, kind } = repository;
  const reason = headers.get("x-error-code");
  const { host, pathname } = new URL(url);
  const said = explanation(response, token);
  // A fine-grained token that may not read gated repositories gets no code, only the words.
  if (reason === "GatedRepo" || (status === 403 && /\bgated\b/.test(said))) return gatedError(repository, said);
  if (reason === "RevisionNotFound") {
    return new LingrankError("not-found", `${name} has no branch, tag or commit "${revision}".`);
  }
  // The hub answers 401 for a repository that does not exist, so as not to reveal private ones.
  if (reason !== "EntryNotFound" && isFromHub(url) && (status === 401 || status === 404)) {
    const access = token ? "check that your token may read it" : "set HF_TOKEN";
    return new LingrankError(
      "not-found",
      `${host} has no ${kind === "dataset" ? "data set" : "model"} ${name}, and there is no folder ${expandPath(name)}. ` +
        `Check the spelling; if it is private, ${access}.`,
    );
  }
  const answer = `${host} answered ${status} for ${pathname}`;
  if (isBusy(response)) {
    const advice = status === 429 && !token ? "; with HF_TOKEN set, the hub allows more requests" : "";
    return interrupted(`${answer}${advice}.${said} Try again later: downloads resume.`, askedWait(response));
  }
  if (status < 401 || status > 403) return new LingrankError("service", `${answer}.${said}`);
  const blocked = ` A proxy, firewall or mirror may be refusing it: check HTTPS_PROXY, HF_ENDPOINT and access to ${host}.`;
  return new LingrankError("network", `${answer}.${said || blocked}`);
}
