import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { LingrankError } from "../errors.js";
import type { Control } from "../options.js";
import type { ModelSource } from "../record/engine.js";
import { fetchCommit, fetchListing } from "./api.js";
import { localRepository, openFolder, walk } from "./folder-repository.js";
import { HubCache } from "./hub-cache.js";
import { HubRepository } from "./hub-repository.js";
import { COMMIT, findFolder, type HubName, parseHubName, type RepositoryKind } from "./names.js";
import { withRetries } from "./request.js";
import { isOffline } from "./settings.js";

/** A model or data set on the hub, or a local folder, pinned to its contents. */
export interface Repository {
  source: ModelSource;
  /** Sizes in bytes, by path. Paths use `/` on every system. */
  files: ReadonlyMap<string, number>;
  /** The local path of one of `files`, downloaded if need be. */
  fetch(path: string, control?: Control): Promise<string>;
  /** The same for several, such as a checkpoint's shards: one check of the free space, and one progress total. */
  fetchAll(paths: readonly string[], control?: Control): Promise<string[]>;
  /** How much fetching `paths` would download. */
  missingBytes(paths: readonly string[]): Promise<number>;
}

type OpenOptions = Control & { kind?: RepositoryKind };

/** Opens a folder or, where there is none at that path, `owner/name` or `owner/name@revision` on the hub. */
export async function openRepository(name: string, options: OpenOptions = {}): Promise<Repository> {
  const { kind = "model" } = options;
  const folder = await findFolder(name);
  return folder ? openFolder(folder, kind, options) : openHub(parseHubName(name, kind), options);
}

/** Opens exactly the contents that `source` names, or fails. Needs no network for what is cached. */
export async function reopenRepository(source: ModelSource, options: OpenOptions = {}): Promise<Repository> {
  const repository = isAbsolute(source.name)
    ? await openRepository(source.name, options)
    : await openHub(parseHubName(`${source.name}@${source.revision}`, options.kind ?? "model"), options);
  const found = repository.source.revision;
  if (found === source.revision) return repository;
  throw new LingrankError(
    "bad-input",
    `${source.name} is not what this run started with: its contents are ${found}, not ${source.revision}.`,
  );
}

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
