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

/** How long a cached model waits to hear whether its branch has moved. */
const PATIENCE_MS = 1500;

export async function openHub(hubName: HubName, control: Control): Promise<Repository> {
  const cache = new HubCache(hubName);
  const { commit, reachable } = await resolveCommit(hubName, cache, control);
  const snapshot = cache.snapshot(commit);
  let listing = await cache.readListing(commit);
  if (!listing && reachable) {
    listing = await fetchListing(hubName, commit, control.signal).catch((error) => {
      if (error instanceof LingrankError && error.code !== "bad-input" && existsSync(snapshot)) return null;
      throw error;
    });
  }
  if (listing) return new HubRepository(hubName, commit, listing, cache, control);
  // Older versions of huggingface_hub keep no listing, so what they downloaded is all there is to go by.
  return localRepository({ name: hubName.name, revision: commit }, snapshot, await walk(snapshot));
}

async function resolveCommit(hubName: HubName, cache: HubCache, { signal, onProgress }: Control) {
  if (COMMIT.test(hubName.revision)) return { commit: hubName.revision, reachable: true };
  const cached = await cache.readRef(hubName.revision);
  if (!cached || !existsSync(cache.snapshot(cached))) {
    return { commit: await withRetries(() => fetchCommit(hubName, signal), signal), reachable: true };
  }
  if (isOffline()) return { commit: cached, reachable: false };
  const timeout = AbortSignal.timeout(PATIENCE_MS);
  try {
    return {
      commit: await fetchCommit(hubName, signal ? AbortSignal.any([signal, timeout]) : timeout),
      reachable: true,
    };
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof LingrankError ? error.code === "bad-option" : !timeout.aborted) throw error;
    const message = `Could not ask the hub about ${hubName.name}; using the cached commit ${cached.slice(0, 7)}.`;
    onProgress?.({ type: "notice", message });
    return { commit: cached, reachable: false };
  }
}
