import { isAbsolute } from "node:path";
import type { Control } from "../control.js";
import { LingrankError } from "../errors.js";
import type { ModelSource } from "../record/engine.js";
import { openFolder } from "./folder-repository.js";
import { findFolder, parseHubName, type RepositoryKind } from "./names.js";
import { openHub } from "./open-hub.js";
import type { Repository } from "./types.js";

export type { Repository };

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
