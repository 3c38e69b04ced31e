import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { LingrankError } from "../errors.js";
import { withRetries } from "../net/http.js";
import type { Control } from "../options.js";
import type { ModelSource } from "../record/engine.js";
import { fetchCommit, fetchListing } from "./api.js";
import { localRepository, openFolder, walk } from "./folder-repository.js";
import { chooseGguf, openLocalGguf } from "./gguf-repository.js";
import { HubCache } from "./hub-cache.js";
import { HubRepository } from "./hub-repository.js";
import { COMMIT, findFolder, type HubName, parseHubName, parseModelName, type RepositoryKind } from "./names.js";
import { OLLAMA, openOllama } from "./ollama.js";
import type { FileSpan } from "./range.js";
import { isOffline } from "./settings.js";

/** A model or data set on the hub, or a local folder, pinned to its contents. */
export interface Repository {
  source: ModelSource;
  /** Sizes in bytes, by path. Paths use `/` on every system. */
  files: ReadonlyMap<string, number>;
  /**
   * For a file whose absence changes a result. Where only the files on disk are known, which may be part of a download,
   * it fails rather than guess.
   */
  has(path: string): boolean;
  /** The local path of one of `files`, downloaded if need be. */
  fetch(path: string, control?: Control): Promise<string>;
  /** The same for several, such as a checkpoint's shards: one check of the free space, and one progress total. */
  fetchAll(paths: readonly string[], control?: Control): Promise<string[]>;
  /** How much fetching `paths` would download. */
  missingBytes(paths: readonly string[]): Promise<number>;
  /** A few bytes of one of `files`, without downloading the rest. */
  readRange(path: string, range: FileSpan, control?: Control): Promise<Buffer>;
  /** Where it is one GGUF model: its files, in order. */
  ggufParts?: readonly string[];
}

type OpenOptions = Control & { kind?: RepositoryKind };

/**
 * Opens a folder or, where there is none at that path, `owner/name` or `owner/name@revision` on the hub.
 * A model may also be a GGUF file, `owner/name:Q4_K_M` or `ollama:name`.
 */
export async function openRepository(name: string, options: OpenOptions = {}): Promise<Repository> {
  const { kind = "model" } = options;
  if (kind === "model" && name.startsWith(OLLAMA)) return openOllama(name);
  const gguf = kind === "model" && name && (await openLocalGguf(name, options));
  if (gguf) return gguf;
  const folder = await findFolder(name);
  return folder ? openFolder(folder, kind, options) : openOnHub(name, options);
}

async function openOnHub(name: string, options: OpenOptions): Promise<Repository> {
  if (options.kind === "dataset") return openHub(parseHubName(name, "dataset"), options);
  const { tag, ...hubName } = parseModelName(name);
  return chooseGguf(await openHub(hubName, options), tag);
}

/** Opens exactly the contents that `source` names, or fails. Needs no network for what is cached. */
export async function reopenRepository(source: ModelSource, options: OpenOptions = {}): Promise<Repository> {
  const repository =
    isAbsolute(source.name) || source.name.startsWith(OLLAMA)
      ? await openRepository(source.name, options)
      : await openOnHub(`${source.name}@${source.revision}`, options);
  const found = repository.source.revision;
  if (found === source.revision) return repository;
  throw new LingrankError(
    "bad-input",
    `${source.name} is not what this run started with: its contents are ${found}, not ${source.revision}.`,
  );
}

/** How long a cached model waits to hear whether its branch has moved. */
const PATIENCE_MS = 1500;

async function openHub(hubName: HubName, control: Control): Promise<Repository> {
  const cache = new HubCache(hubName);
  const commit = await resolveCommit(hubName, cache, control);
  const ask = (signal?: AbortSignal) => fetchListing(hubName, commit, signal);
  const listing =
    (await cache.readListing(commit)) ??
    (await (existsSync(cache.snapshot(commit))
      ? askOnce(ask, control)
      : withRetries(() => ask(control.signal), control)));
  return listing
    ? new HubRepository(hubName, commit, listing, cache, control)
    : openSnapshot(hubName.name, commit, cache);
}

/** Older versions of huggingface_hub keep no listing: only what they downloaded, and marks for what they found absent. */
async function openSnapshot(name: string, commit: string, cache: HubCache): Promise<Repository> {
  const folder = cache.snapshot(commit);
  const files = await walk(folder);
  function has(path: string): boolean {
    if (files.has(path) || cache.isKnownAbsent(commit, path)) return files.has(path);
    throw new LingrankError(
      "network",
      `The cache may hold only part of ${name}: it lacks ${path}, and the hub cannot be asked whether there is one. ` +
        `Run once with access to the hub and without HF_HUB_OFFLINE or, if the download is whole, name its folder: ${folder}`,
    );
  }
  return { ...localRepository({ name, revision: commit }, folder, files), has };
}

async function resolveCommit(hubName: HubName, cache: HubCache, control: Control): Promise<string> {
  if (COMMIT.test(hubName.revision)) return hubName.revision;
  const ask = (signal?: AbortSignal) => fetchCommit(hubName, signal);
  const cached = await cache.readRef(hubName.revision);
  if (!cached || !existsSync(cache.snapshot(cached))) {
    return withRetries(() => ask(control.signal), control);
  }
  const commit = await askOnce(ask, control, AbortSignal.timeout(PATIENCE_MS));
  if (!commit && !isOffline()) {
    const message = `Could not ask the hub about ${hubName.name}; using the cached commit ${cached.slice(0, 7)}.`;
    control.onProgress?.({ type: "notice", message });
  }
  return commit ?? cached;
}

/** For a question that the cache may answer too: null if the hub does not, or not before `timeout`. */
async function askOnce<T>(
  ask: (signal: AbortSignal) => Promise<T>,
  { signal }: Control,
  timeout?: AbortSignal,
): Promise<T | null> {
  try {
    return await ask(AbortSignal.any([signal, timeout].filter((one) => one !== undefined)));
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof LingrankError ? error.code.startsWith("bad-") : !timeout?.aborted) throw error;
    return null;
  }
}

/** A model's repository. Some borrow weights, a configuration or a tokenizer from a second one. */
export interface PinnedModel {
  repository: Repository;
  /** Opens the second one. `source` names both, with their revisions joined by `+`. */
  borrow(name: string, revision?: string | null): Promise<{ lender: Repository; source: ModelSource }>;
}

/** Given the `source` of an earlier call, both repositories are opened with exactly the same contents. */
export async function openPinned(model: string | ModelSource, control: Control): Promise<PinnedModel> {
  const [own, borrowed] = typeof model === "string" ? [] : model.revision.split("+");
  const repository = await (typeof model === "string"
    ? openRepository(model, control)
    : reopenRepository({ name: model.name, revision: own! }, control));
  return {
    repository,
    async borrow(name, revision) {
      const folder = await findFolder(name);
      const lender = await (borrowed
        ? reopenRepository({ name: folder ?? name, revision: borrowed }, control)
        : openRepository(folder ?? (revision ? `${name}@${revision}` : name), control));
      const { source } = repository;
      return { lender, source: { name: source.name, revision: `${source.revision}+${lender.source.revision}` } };
    },
  };
}
