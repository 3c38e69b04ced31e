import { existsSync } from "node:fs";
import type { Control } from "../control.js";
import { LingrankError } from "../errors.js";
import { fetchCommit, fetchListing } from "./api.js";
import { localRepository } from "./folder-repository.js";
import { HubCache } from "./hub-cache.js";
import { HubRepository } from "./hub-repository.js";
import { COMMIT, type HubName } from "./names.js";
import { withRetries } from "./request.js";
import { isOffline } from "./settings.js";
import type { Repository } from "./types.js";
import { walk } from "./walk.js";

/** How long a cached model waits to hear whether its branch has moved, and which files it has. */
const PATIENCE_MS = { commit: 1500, listing: 4000 };

export async function openHub(hubName: HubName, control: Control): Promise<Repository> {
  const cache = new HubCache(hubName);
  const { commit, reachable } = await resolveCommit(hubName, cache, control);
  const snapshot = cache.snapshot(commit);
  let listing = await cache.readListing(commit);
  if (!listing && reachable) {
    const ask = (signal?: AbortSignal) => fetchListing(hubName, commit, signal);
    listing = await (existsSync(snapshot) ? askBriefly(ask, PATIENCE_MS.listing, control) : ask(control.signal));
  }
  if (listing) return new HubRepository(hubName, commit, listing, cache, control);
  // Older versions of huggingface_hub keep no listing, so what they downloaded is all there is to go by.
  return localRepository({ name: hubName.name, revision: commit }, snapshot, await walk(snapshot));
}

async function resolveCommit(hubName: HubName, cache: HubCache, control: Control) {
  if (COMMIT.test(hubName.revision)) return { commit: hubName.revision, reachable: true };
  const ask = (signal?: AbortSignal) => fetchCommit(hubName, signal);
  const cached = await cache.readRef(hubName.revision);
  if (!cached || !existsSync(cache.snapshot(cached))) {
    return { commit: await withRetries(() => ask(control.signal), control.signal), reachable: true };
  }
  const commit = await askBriefly(ask, PATIENCE_MS.commit, control);
  if (!commit && !isOffline()) {
    const message = `Could not ask the hub about ${hubName.name}; using the cached commit ${cached.slice(0, 7)}.`;
    control.onProgress?.({ type: "notice", message });
  }
  return { commit: commit ?? cached, reachable: commit !== null };
}

/** For a question that the cache can answer too: null if the hub does not, or not in time. */
async function askBriefly<T>(
  ask: (signal: AbortSignal) => Promise<T>,
  milliseconds: number,
  { signal }: Control,
): Promise<T | null> {
  const timeout = AbortSignal.timeout(milliseconds);
  try {
    return await ask(signal ? AbortSignal.any([signal, timeout]) : timeout);
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof LingrankError ? error.code.startsWith("bad-") : !timeout.aborted) throw error;
    return null;
  }
}
