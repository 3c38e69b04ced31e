import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { LingrankError } from "../errors.js";
import type { Control } from "../options.js";
import type { ModelSource } from "../record/engine.js";
import { contentHash } from "../store/content-hash.js";
import { explainDiskError, fileSize, requireSpace } from "../store/disk.js";
import { modelFolder, revisionFolder } from "../store/folders.js";
import { withLock } from "../store/lock.js";
import { flushAndRename, publishFile } from "../store/publish.js";
import { fileUrl, type ListedFile, type Listing } from "./api.js";
import { download } from "./download.js";
import { sizesOf } from "./folder-repository.js";
import type { HubCache } from "./hub-cache.js";
import type { HubName } from "./names.js";
import { downloadRange, type FileSpan, readFileRange } from "./range.js";
import type { Repository } from "./repository.js";

const REPORT_EVERY_MS = 100;

export class HubRepository implements Repository {
  readonly source: ModelSource;
  readonly files: ReadonlyMap<string, number>;
  #remembered: Promise<void> | undefined;

  constructor(
    private readonly hubName: HubName,
    private readonly commit: string,
    private readonly listing: Listing,
    private readonly cache: HubCache,
    private readonly control: Control,
  ) {
    this.source = { name: hubName.name, revision: commit };
    this.files = sizesOf(Object.entries(listing));
  }

  has(path: string): boolean {
    return this.files.has(path);
  }

  async fetch(path: string, control?: Control): Promise<string> {
    return (await this.fetchAll([path], control))[0]!;
  }

  async fetchAll(paths: readonly string[], control = this.control): Promise<string[]> {
    const { signal, onProgress } = control;
    signal?.throwIfAborted();
    const absent: string[] = [];
    for (const path of new Set(paths)) if (!(await this.#isStored(path))) absent.push(path);
    const label = `${this.source.name} ${absent.length === 1 ? absent[0] : `(${absent.length} files)`}`;
    if (absent.length > 0) {
      await requireSpace(this.#pointer(""), await this.missingBytes(absent), label);
      // So that `lingrank cache` lists a model whose download never finished.
      if (this.hubName.kind === "model") modelFolder(this.source.name);
    }

    const total = absent.reduce((sum, path) => sum + this.#listed(path).size, 0);
    let [before, reportedAt] = [0, 0];
    const report = (bytes: number) => {
      if (before + bytes < total && Date.now() - reportedAt < REPORT_EVERY_MS) return;
      reportedAt = Date.now();
      onProgress?.({ type: "progress", phase: "download", label, done: before + bytes, total });
    };
    for (const path of absent) {
      await this.#store(path, report, control);
      before += this.#listed(path).size;
    }

    await this.#remember();
    return paths.map((path) => this.#pointer(path));
  }

  async missingBytes(paths: readonly string[]): Promise<number> {
    let missing = 0;
    for (const path of new Set(paths)) {
      const file = this.#listed(path);
      if ((await this.#isStored(path)) || (await this.#hasBlob(file))) continue;
      missing += Math.max(0, file.size - ((await fileSize(this.cache.partial(file))) ?? 0));
    }
    return missing;
  }

  async readRange(path: string, range: FileSpan, control = this.control): Promise<Buffer> {
    if ((await this.missingBytes([path])) === 0) return readFileRange(await this.fetch(path, control), range);
    // Kept, because every worker asks again, and a part of a split model may never be downloaded.
    const kept = join(revisionFolder(this.source), "ranges", contentHash([path, range]));
    if ((await fileSize(kept)) !== range.length) {
      const [url, { size }] = [fileUrl(this.hubName, this.commit, path), this.#listed(path)];
      const bytes = await downloadRange({ repository: this.hubName, url, size }, range, control);
      await publishFile(kept, (temporary) => writeFile(temporary, bytes));
    }
    await this.#remember();
    return readFile(kept);
  }

  /** Not before something has arrived: a ref to nothing would hide the last good one. A read-only cache is fine. */
  #remember(): Promise<void> {
    this.#remembered ??= mkdir(this.#pointer(""), { recursive: true })
      .then(() => this.cache.remember(this.hubName.revision, this.commit, this.listing))
      .catch(() => {});
    return this.#remembered;
  }

  async #store(path: string, onBytes: (done: number) => void, { signal, onProgress }: Control): Promise<void> {
    const file = this.#listed(path);
    const partial = this.cache.partial(file);
    const store = async () => {
      if (await this.#isStored(path)) return onBytes(file.size);
      if (!(await this.#hasBlob(file))) {
        const [label, url] = [`${path} of ${this.source.name}`, fileUrl(this.hubName, this.commit, path)];
        await download({ repository: this.hubName, label, url, file, partial, signal, onProgress, onBytes });
        await flushAndRename(partial, this.cache.blob(file));
      }
      await this.cache.link(file, this.#pointer(path));
    };
    const onWait = async () => onBytes((await fileSize(partial)) ?? 0);
    await withLock(this.cache.lock(file), store, { signal, onWait }).catch((error) => {
      throw explainDiskError(error, this.#pointer(path));
    });
  }

  #listed(path: string): ListedFile {
    if (this.files.has(path)) return this.listing[path]!;
    throw new LingrankError("not-found", `${this.source.name} has no file ${path} at commit ${this.commit}.`);
  }

  #pointer(path: string): string {
    return this.cache.snapshot(this.commit, path);
  }

  async #isStored(path: string): Promise<boolean> {
    return this.#listed(path).size === (await fileSize(this.#pointer(path)));
  }

  async #hasBlob(file: ListedFile): Promise<boolean> {
    return file.size === (await fileSize(this.cache.blob(file)));
  }
}
