import type { Control } from "../control.js";
import type { ModelSource } from "../record/engine.js";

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
